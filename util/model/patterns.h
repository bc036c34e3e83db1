/* SPDX-License-Identifier: GPL-2.0-only */
/* What a value looks like, if not like a pointer. */
#ifndef SEGVMON_MODEL_PATTERNS_H
#define SEGVMON_MODEL_PATTERNS_H

#include "base/types.h"

enum pattern_kind {
	PATTERN_NONE,
	PATTERN_POISON, /* a well-known fill */
	PATTERN_TEXT,
	PATTERN_REPEATED_BYTE,
};

struct pattern {
	enum pattern_kind kind;
	u32 poison; /* with PATTERN_POISON: its word, or for the kernel's kind, 0xdead */
};

struct pattern pattern__of(u64 value);

#endif
