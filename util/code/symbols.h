/* SPDX-License-Identifier: GPL-2.0-only */
/* Names the addresses of a process, keeping the binaries open from one crash to the next. */
#ifndef SEGVMON_CODE_SYMBOLS_H
#define SEGVMON_CODE_SYMBOLS_H

#include "code/image.h"
#include "model/frame.h"
#include "model/snapshot.h"

struct symbols {
	struct supplier supplier;
	struct hashmap images; /* by identity */
};

/* A module's binary, and where it lay. */
struct placed_image {
	struct image *image;
	u64 bias;
};

/* A process as it was at one moment. */
struct view {
	struct symbols *symbols;
	const struct snapshot *snapshot;
	const struct space *space; /* the crash's own, or that of a process that sent it a signal */
	u64 tai;
};

void symbols__exit(struct symbols *symbols);
/* Closes everything if many files are open. All names given so far then become invalid. */
void symbols__trim(struct symbols *symbols);
/* Looks again for what was missing: the recorder may have copied it since. */
void symbols__retry_missing(struct symbols *symbols);
/* False if the module's binary is not at hand. If there is a module, the image is always set. */
bool symbols__place(struct symbols *symbols, const struct module *module,
		    struct placed_image *placed);
/* Fills in the offset and function of a frame whose ip, module and after_call are set. */
void symbols__name(struct symbols *symbols, struct frame *frame);
/*
 * Copies a named stack to @full, with files and lines, and a frame for each inlined call; but not
 * in the modules that @skip picks, unless that is NULL.
 */
void symbols__add_source(struct symbols *symbols, const struct stack *stack,
			 bool (*skip)(const struct module *module), struct stack *full);

/* The module at @address; or if nothing is mapped there, the last that was. Or NULL. */
const struct module *view__module(const struct view *view, u64 address);
/* That of the program. Its name is NULL if it is not known. */
const struct package *view__package(const struct view *view);
bool view__is_code(const struct view *view, u64 address);
/* Sets the module too. */
void view__name(const struct view *view, struct frame *frame);
/* Reads code, from copied memory or from its binary. Returns how many bytes it got. */
size_t view__read_code(const struct view *view, u64 address, void *to, size_t size);
/* The same for data that never changes, which may lie in any segment of a binary. */
size_t view__read_constant(const struct view *view, u64 address, void *to, size_t size);
/* Whether the instruction before @address is known to be a call. */
bool view__follows_call(const struct view *view, u64 address);
/* Whether the code at @address is known to be what a signal's handler returns to. */
bool view__is_sigreturn(const struct view *view, u64 address);

#endif
