/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes from this process, for good, all that parsing files does not need. */
#ifndef SEGVMON_SANDBOX_CONFINE_H
#define SEGVMON_SANDBOX_CONFINE_H

#include "base/types.h"

/* What could not be done. */
enum confinement_failure {
	STILL_ROOT = 1 << 0,
	NO_FILTER = 1 << 1,
};

/*
 * Afterwards it can compute, and use the descriptors that it has or is sent. If it was
 * root, it is nobody. Returns enum confinement_failure's bits.
 */
u32 confine(void);

#endif
