/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs every rule, and ranks the findings. */
#ifndef SEGVMON_ANALYSIS_CAUSES_DIAGNOSE_H
#define SEGVMON_ANALYSIS_CAUSES_DIAGNOSE_H

#include "analysis/causes/finding.h"

/* What may point to the hardware. */
struct hardware_hints {
	int flipped_bit; /* -1, or the one bit in which the address differs from... */
	u64 mended; /* ...the instruction's own, or a valid one that the thread holds */
	bool moved; /* to another CPU just before the fault */
};

struct diagnosis {
	struct finding cause;
	struct finding symptom; /* what the cause would be if the heap had not been copied */
	VEC(struct finding) others; /* those that are also true, and those that were outweighed */
	struct hardware_hints hints;
};

void diagnosis__init(struct diagnosis *diagnosis, const struct facts *facts);
void diagnosis__exit(struct diagnosis *diagnosis);

#endif
