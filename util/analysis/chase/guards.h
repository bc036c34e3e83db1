/* SPDX-License-Identifier: GPL-2.0-only */
/* What the guards of a chase have caught. */
#ifndef SEGVMON_ANALYSIS_CHASE_GUARDS_H
#define SEGVMON_ANALYSIS_CHASE_GUARDS_H

#include "analysis/fault/facts.h"

enum misuse_kind {
	MISUSE_NONE,
	MISUSE_BOUNDS, /* the crashing access is outside the block */
	MISUSE_MARGIN, /* an earlier write was */
	MISUSE_FREED,
	MISUSE_FREED_TWICE,
	MISUSE_UNSET, /* the bad pointer is a word of the block that nothing has written */
};

struct misuse {
	enum misuse_kind kind;
	const struct guarded_block *block;
	s64 offset; /* from the block's start */
	bool writes; /* or reads only in order to */
	bool is_doubtful; /* it may come of the alignment that the guards gave the block */
};

struct misuse misuse__find(const struct facts *f);

#endif
