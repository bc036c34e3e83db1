/* SPDX-License-Identifier: GPL-2.0-only */
/* What `report`, `script` and `export` share: the walk over the crashes. */
#ifndef SEGVMON_READ_READING_H
#define SEGVMON_READ_READING_H

#include "analysis/tally.h"
#include "read/descriptors.h"
#include "read/history.h"
#include "ui/page.h"
#include "ui/progress.h"

struct reading {
	struct sentences paths;
	struct filter filter;
	u64 only_crash; /* its number, or 0 */
	u64 history; /* how many faults to list, or 0 for those in the bundle */
	bool verbose;

	struct descriptors descriptors;
	struct input input;
	struct analyzer analyzer;
	struct history extender;
	struct tally tally;
	struct progress progress;
};

/* Returns whether there is anything to read. */
bool reading__open(struct reading *reading, bool may_stream);
/* Closes the binaries if descriptors are scarce. If it returns true, all names are invalid. */
bool reading__spare_descriptors(struct reading *reading);
/* Returns the exit status, given that of the subcommand's own work. */
int reading__close(struct reading *reading, int status);

enum depth {
	DEPTH_OUTCOME, /* only that it is a crash */
	DEPTH_CAUSE,
	DEPTH_HISTORY, /* and its faults, extended or cut to reading->history */
};

/* Returns 0 to go on. */
typedef int crash_fn(void *arg, struct incident *incident);

/*
 * Calls @visit, if not NULL, for each crash that passes the filter, in order of time,
 * and fills in the tally afresh. Returns what stopped it, or 0.
 */
int reading__for_each_crash(struct reading *reading, enum depth depth, crash_fn *visit, void *arg);
/* Says so, and returns 1, if --crash named one that is not there. */
int reading__check_crash_found(const struct reading *reading);

enum rendering {
	RENDER_TEXT,
	RENDER_LONG_TEXT, /* with every fault in the timeline */
	RENDER_JSON,
};

/* Details an explained incident, and appends it to the page. */
void render_crash(struct page *page, struct incident *incident, struct analyzer *analyzer,
		  enum rendering how);
/* The exit status after a write to stdout gave @err. A closed pipe is no failure. */
int output_status(int err);

#endif
