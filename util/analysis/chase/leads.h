/* SPDX-License-Identifier: GPL-2.0-only */
/* Which word of memory a crash shows to be damaged, and what the next runs should try. */
#ifndef SEGVMON_ANALYSIS_CHASE_LEADS_H
#define SEGVMON_ANALYSIS_CHASE_LEADS_H

#include "analysis/analysis.h"
#include "model/lead.h"

enum word_role {
	WORD_OF_PROGRAM, /* the bad value was loaded from it, or is found there */
	WORD_OF_FRAME, /* a return address or a canary, which no source line may write */
	WORD_OF_ALLOCATOR,
};

struct damaged_word {
	u64 address; /* 0 if none is known */
	enum word_role role;
};

struct damaged_word damaged_word__find(const struct analysis *analysis);
/* Fills in @plan, which is zeroed. Returns whether the evidence points at damaged memory. */
bool leads__find(struct lead plan[MAX_LEADS], const struct analysis *analysis);

#endif
