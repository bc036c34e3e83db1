/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the loop or the copy that has faulted began. */
#ifndef SEGVMON_ANALYSIS_FAULT_FIRST_ADDRESS_H
#define SEGVMON_ANALYSIS_FAULT_FIRST_ADDRESS_H

#include "analysis/fault/value-walk.h"

/* What @address was before a loop stepped it; lost if none does. *@step is 0 unless it is seen. */
struct sum slice__first_turn(struct slice *slice, struct sum address, u64 *step);
/* The buffer that the program has asked libc to fill. */
struct optional facts__destination(const struct facts *f);

#endif
