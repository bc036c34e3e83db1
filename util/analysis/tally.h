/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up a recording: its crashes, its handled signals by site, and what it lost. */
#ifndef SEGVMON_ANALYSIS_TALLY_H
#define SEGVMON_ANALYSIS_TALLY_H

#include "analysis/filter.h"
#include "model/handled.h"
#include "model/record.h"

struct site_total {
	struct handled_site site; /* count is the sum of its records */
	u64 fatal; /* those of them that turned out to be part of a crash */
	struct module module; /* path is owned, and NULL if there is none */
	s32 tai_offset;
};

/* All zeros is empty. */
struct tally {
	u64 crashes, faults, damaged;
	struct counters losses;
	struct hashmap sites;
};

void tally__exit(struct tally *tally);
/* Takes a record of counters or of handled signals, and ignores others. False if malformed. */
bool tally__add(struct tally *tally, const struct record *record);
/* Takes a crash's own signals off the handled counts. */
void tally__discount(struct tally *tally, const struct incident *incident);

struct site_totals {
	VEC(const struct site_total *) list; /* most frequent first */
	u64 count;
};

/* The sites that pass @filter. The caller frees the list. */
struct site_totals tally__sites(const struct tally *tally, const struct filter *filter);

static inline u64 site_total__handled(const struct site_total *total)
{
	return total->site.count - min(total->fatal, total->site.count);
}

#endif
