/* SPDX-License-Identifier: GPL-2.0-only */
/* All that there is to say about one crash, ready for the text or for JSON. */
#ifndef SEGVMON_RENDER_ACCOUNT_H
#define SEGVMON_RENDER_ACCOUNT_H

#include "analysis/details.h"
#include "format/tracepoints.h"
#include "analysis/causes/verdict.h"

struct account {
	u64 id; /* these three are the caller's to set */
	struct formats *formats;
	bool is_brief; /* good only for its fingerprint, and for a summary that is scrubbed */
	const struct analysis *analysis;
	struct details details;
	struct words words;
	struct strings gaps;
	u64 fingerprint; /* or 0 */
};

/* @analysis has been explained. @nr_faults is as for details__init(). */
void account__init(struct account *account, const struct analysis *analysis,
		   const struct identity *known, size_t nr_faults);
void account__exit(struct account *account);

#endif
