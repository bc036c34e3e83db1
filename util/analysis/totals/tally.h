/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up a recording: its crashes, its handled signals by site, and what it lost. */
#ifndef SEGVMON_ANALYSIS_TOTALS_TALLY_H
#define SEGVMON_ANALYSIS_TOTALS_TALLY_H

#include "analysis/totals/filter.h"

struct site_total {
	struct handled_site site; /* count is the sum of its records; the module's path is owned */
	u64 unhandled; /* those of them that were part of a crash, or may have been */
	s32 tai_offset;
};

/* All zeros is empty. */
struct tally {
	u64 crashes, faults, damaged;
	u64 running; /* snapshots, which are numbered among the crashes */
	u64 cut_short; /* recordings that their recorder did not finish */
	u64 cut_cores;
	struct counters losses;
	struct hashmap sites;
	VEC(struct handled_site) undecided; /* each with a count of 1, and no module */
};

void tally__exit(struct tally *tally);
void tally__add(struct tally *tally, const struct metadata *metadata);
/* Takes the signals that a process is not known to have survived off the handled counts. */
void tally__discount(struct tally *tally, const struct report_head *head);
void tally__add_undecided(struct tally *tally, const struct report_head *head);
/* The module of a site, or NULL. */
const struct module *tally__module_of(const struct tally *tally, const struct signal_site *site);

struct site_totals {
	VEC(const struct site_total *) list; /* most frequent first */
	u64 count;
};

/* The sites that pass @filter. The caller frees the list. */
struct site_totals tally__sites(const struct tally *tally, const struct filter *filter);

static inline u64 site_total__handled(const struct site_total *total)
{
	return total->site.count - min(total->unhandled, total->site.count);
}

#endif
