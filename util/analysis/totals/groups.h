/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts crashes by signature, or by some other key. All zeros is empty, and by signature. */
#ifndef SEGVMON_ANALYSIS_TOTALS_GROUPS_H
#define SEGVMON_ANALYSIS_TOTALS_GROUPS_H

#include "analysis/report/head.h"
#include "base/buffer.h"
#include "base/strings.h"
#include "base/text.h"

enum group_key {
	GROUP_SIGNATURE,
	GROUP_COMM,
	GROUP_CPU,
	GROUP_HOST,
	GROUP_CAUSE,
	GROUP_FINGERPRINT,
	NR_GROUP_KEYS,
};

struct group {
	char *key; /* as text */
	u64 count;
	u64 first_tai, last_tai, first_utc, last_utc;
	u64 first_id;
	bool first_is_running; /* that number is of a snapshot */
	bool mixed; /* its crashes have more than one signature */
	bool has_fingerprint; /* as its key, and so is one bug whatever its signatures */
	struct strings programs; /* their names, each once */
	struct hashmap program_set;
	VEC(u64) times; /* in UTC, if they are kept */
	/* Of its first crash with a whole record. */
	u64 signature;
	bool is_unsure; /* that signature is not to be shown */
	enum cause_id cause;
	u32 cpu;
	char *comm, *host, *place, *summary;
	bool has_lost_evidence;
	/* For the caller to keep one of its crashes in. */
	struct buffer record;
	u64 record_id;
};

struct groups {
	enum group_key by;
	bool keeps_times;
	struct hashmap by_key;
	VEC(struct group *) list;
	u64 total;
	u64 running; /* how many of those are snapshots */
};

void groups__exit(struct groups *groups);
/* @head has its explanation, and is of the crash with the number @id. */
struct group *groups__add(struct groups *groups, const struct report_head *head, u64 id);
/* The same where the key may be GROUP_FINGERPRINT, which no head has. */
struct group *groups__add_with_fingerprint(struct groups *groups, const struct report_head *head,
					   u64 id, u64 fingerprint);
/* The name of its program, or how many it has. */
struct text group__programs(const struct group *group);
/* "alpha, omega". For the caller to free. */
char *group__list_programs(const struct group *group);
/* Most frequent first. */
void groups__sort(struct groups *groups);
const char *group_key__name(enum group_key key);

/* Whether its example speaks for all its crashes. */
static inline bool group__is_one_bug(const struct group *group)
{
	return !group->mixed || group->has_fingerprint;
}

#endif
