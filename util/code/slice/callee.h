/* SPDX-License-Identifier: GPL-2.0-only */
/* What a compiler knew of a function when it called it, worked out again. */
#ifndef SEGVMON_CODE_SLICE_CALLEE_H
#define SEGVMON_CODE_SLICE_CALLEE_H

#include "code/slice/flow.h"

struct callee {
	u64 written; /* a bit for each register; gcc keeps values in the others across the call */
	bool returns;
};

/* Of a direct call's target. Valid as long as @flow. */
const struct callee *flow__callee(struct flow *flow, u64 target);
/* The symbol that a call leads to, also through the PLT; or NULL. For the caller to free. */
char *flow__callee_name(const struct flow *flow, const struct effect *call);

#endif
