/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps a reader within its limit on open files. A binary that could not be opened
 * would pass for a missing one, and that changes names, signatures and even counts.
 */
#ifndef SEGVMON_READ_DESCRIPTORS_H
#define SEGVMON_READ_DESCRIPTORS_H

#include "base/types.h"

struct descriptors {
	int limit;
	bool ran_out; /* and this has been logged */
};

/* Raises the limit as far as it goes. Logs the error and returns false if that is too low. */
bool descriptors__init(struct descriptors *descriptors);
/*
 * Returns whether it is time to close the binaries. Call it before any are closed,
 * and at the end, since it also finds out whether an open may have failed.
 */
bool descriptors__are_scarce(struct descriptors *descriptors);

#endif
