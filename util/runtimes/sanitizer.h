/* SPDX-License-Identifier: GPL-2.0-only */
/* The names and the reports of the sanitizers that gcc and clang have. */
#ifndef SEGVMON_RUNTIMES_SANITIZER_H
#define SEGVMON_RUNTIMES_SANITIZER_H

#include "model/frame.h"
#include "model/snapshot.h"

#define SANITIZER_ERROR_SIZE 40

/* It has an address, or else an offset in a module. */
struct sanitizer_frame {
	u64 address, offset;
	char module[256];
};

struct sanitizer_report {
	const char *name; /* "AddressSanitizer" */
	char *headline; /* owned, or NULL */
	bool is_after_the_fact; /* the stack of the exit does not show the bug */
	VEC(struct sanitizer_frame) frames; /* of the first stack in it */
};

/* From the last words, as far as they have it; and from the @stack of the exit. */
void sanitizer_report__init(struct sanitizer_report *report, const struct snapshot *snapshot,
			    const struct stack *stack);
void sanitizer_report__exit(struct sanitizer_report *report);

bool sanitizer__is_library(const struct module *module);
/* Whether @function is one by which checked code enters a sanitizer. */
bool sanitizer__is_entrance(const char *function);
/* Whether @text is AddressSanitizer's name for a bad access. */
bool sanitizer__is_error(const char *text);

#endif
