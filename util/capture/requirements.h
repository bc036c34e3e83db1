/* SPDX-License-Identifier: GPL-2.0-only */
/* What recording needs of the machine, each with a sentence for when it is missing. */
#ifndef SEGVMON_CAPTURE_REQUIREMENTS_H
#define SEGVMON_CAPTURE_REQUIREMENTS_H

#include "base/buffer.h"
#include "base/capabilities.h"

struct requirement {
	const char *name;
	/* Writes what it found or, returning false, what is wrong and the remedy. */
	bool (*check)(struct buffer *finding);
};

/* Ends with an empty one. */
extern const struct requirement requirements[];

/* Says what is missing, if anything. */
int requirements__check(void);
/* For a failure that the checks did not foresee. */
void explain_load_error(int err);
void explain_ring_error(int err);

#endif
