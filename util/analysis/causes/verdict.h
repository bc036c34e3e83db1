/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts a diagnosis into English. */
#ifndef SEGVMON_ANALYSIS_CAUSES_VERDICT_H
#define SEGVMON_ANALYSIS_CAUSES_VERDICT_H

#include "analysis/report-head.h"
#include "base/strings.h"

struct words {
	char *summary;
	struct strings evidence;
	char *target; /* the symbol at the address, or NULL */
	const char *expression; /* the analysis's name for the bad value, or NULL */
	const char *confidence; /* NULL if there is no verdict to have any in */
	u64 signature;
};

/* @analysis has been explained. */
void words__init(struct words *words, const struct analysis *analysis,
		 const struct identity *known);
void words__exit(struct words *words);

#endif
