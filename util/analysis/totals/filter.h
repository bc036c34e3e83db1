/* SPDX-License-Identifier: GPL-2.0-only */
/* Which crashes and events the user wants. All zeros lets everything through. */
#ifndef SEGVMON_ANALYSIS_TOTALS_FILTER_H
#define SEGVMON_ANALYSIS_TOTALS_FILTER_H

#include "analysis/report/head.h"
#include "analysis/totals/id-list.h"
#include "base/proc.h"
#include "base/strings.h"

struct time_bound {
	u64 ns; /* 0 for none */
	bool is_utc; /* and not TAI */
};

struct filter {
	struct pids pids, tids;
	struct strings comms;
	u64 signals, causes; /* a bit for each */
	struct id_list ids; /* signatures or fingerprints */
	struct time_bound from, to;
};

void filter__exit(struct filter *filter);
/*
 * "START,END", where either may be left out, and each is as for parse_time(), TAI seconds or
 * TAI nanoseconds. A date as END takes in the whole day or minute that it names.
 */
bool filter__parse_time(struct filter *filter, const char *text, u64 now);
bool filter__parse_since(struct filter *filter, const char *text, u64 now);

/* Whether its span of time has any of that from @first to @last. */
bool filter__overlaps(const struct filter *filter, u64 first, u64 last, s32 tai_offset);
bool filter__has_signal(const struct filter *filter, int signo);
/* An id of 0, or a NULL name, is not known and matches nothing. */
bool filter__has_task(const struct filter *filter, u32 pid, u32 tid, const char *comm);
/* All but the cause and the ids. */
bool filter__has_victim(const struct filter *filter, const struct report_head *head);
bool filter__has_cause(const struct filter *filter, enum cause_id cause);
/* Whether a crash must be explained to tell if it passes. */
bool filter__needs_verdict(const struct filter *filter);
/* Whether it asks anything that filter__has_victim() checks. */
bool filter__chooses_victims(const struct filter *filter);

#endif
