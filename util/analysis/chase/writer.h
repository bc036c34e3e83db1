/* SPDX-License-Identifier: GPL-2.0-only */
/* Judges the last writer of a watched word. Most are innocent, so it takes other evidence. */
#ifndef SEGVMON_ANALYSIS_CHASE_WRITER_H
#define SEGVMON_ANALYSIS_CHASE_WRITER_H

#include "analysis/analysis.h"

enum offence {
	OFFENCE_NONE,
	OFFENCE_OVERFLOW,
	OFFENCE_STORE,
};

struct writer_verdict {
	struct stack stack; /* empty if no write was seen */
	enum offence offence;
	char *text; /* what it did, or why it is not blamed; NULL if nothing was watched */
};

void writer_verdict__init(struct writer_verdict *verdict, const struct analysis *analysis);
void writer_verdict__exit(struct writer_verdict *verdict);

#endif
