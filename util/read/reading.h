/* SPDX-License-Identifier: GPL-2.0-only */
/* What `report`, `script` and `export` share: the walk over the crashes. */
#ifndef SEGVMON_READ_READING_H
#define SEGVMON_READ_READING_H

#include "analysis/totals/groups.h"
#include "analysis/totals/tally.h"
#include "format/tracepoints.h"
#include "read/analyzer.h"
#include "read/fault-stream.h"
#include "render/page.h"

/* Where segvmon.service keeps its recordings, and its binaries. */
#define SERVICE_DIR   "/var/lib/segvmon"
#define SERVICE_CACHE "/var/cache/segvmon"

struct reading {
	struct strings paths;
	struct filter filter;
	u64 only_crash; /* its number, or 0 */
	bool only_last;
	u64 history; /* how many faults to list, or 0 for those in the record */
	bool verbose;
	bool is_grouped;
	enum group_key group_by;

	struct input input;
	struct analyzer analyzer;
	struct formats formats;
	struct fault_stream stream;
	struct hashmap passed_over; /* by site and by program: the last whole records */
	struct tally tally;
};

/* Fails if there is nothing to read. */
int reading__open(struct reading *reading, bool may_stream);
/* Returns the exit status, given that of the subcommand's own work. */
int reading__close(struct reading *reading, int status);

/* Gets the crash with the number @id. Returns 0 to go on. */
typedef int crash_fn(void *arg, struct crash *crash, u64 id);

/*
 * Calls @visit, if not NULL, for each crash that passes the filter, in order of time,
 * and fills in the tally afresh. Returns what stopped it, or 0.
 */
int reading__for_each_crash(struct reading *reading, enum depth depth, crash_fn *visit, void *arg);
/* Explains the crash of the input's @entry again, with its @record in @data. False if it fails. */
bool reading__revisit(struct reading *reading, size_t entry, struct buffer *data,
		      struct record *record, struct crash *crash);
/* Whether @ids has the signature or the fingerprint of a crash that is being visited. */
bool reading__is_among(struct reading *reading, struct crash *crash, const struct id_list *ids);
/* Counts a crash that is being visited. */
void reading__add_to_group(struct reading *reading, struct groups *groups, struct crash *crash,
			   u64 id);
/* Says so, and returns 1, if --crash named one that is not there. */
int reading__check_crash_found(const struct reading *reading);

/* How @page would have a crash, as text or as JSON. */
struct rendering rendering_for(const struct page *page, bool json, u64 id);
/* Appends a crash that has been visited to @to. If it cannot, it counts as damaged. */
void reading__render(struct reading *reading, struct crash *crash, struct rendering how,
		     struct buffer *to);

/* The exit status after a write to stdout gave @err. A closed pipe is no failure. */
int output_status(int err);

#endif
