/* SPDX-License-Identifier: GPL-2.0-only */
/* `report --fail-on-crash`: tells the crashes that are new from those that are known. */
#ifndef SEGVMON_READ_GATE_H
#define SEGVMON_READ_GATE_H

#include "analysis/totals/groups.h"
#include "read/reading.h"

#define EXIT_NEW_CRASH 2

/* All zeros knows no crash. */
struct gate {
	struct id_list known;
	u64 nr_known, nr_new;
	bool hides_values; /* though nobody asked for that */
	struct groups fresh; /* the new ones */
	struct hashmap fingerprints; /* of those, by signature */
};

void gate__exit(struct gate *gate);
/* Adds the ids in each file of --ignore. Logs what is wrong. */
int gate__load(struct gate *gate, const struct strings *paths);
/* @crash has been examined for its cause. */
void gate__judge(struct gate *gate, struct reading *reading, struct crash *crash, u64 id);
/* Logs each new bug, and returns 0, EXIT_NEW_CRASH, or 1 if the input was cut short. */
int gate__conclude(struct gate *gate, const struct tally *tally);

#endif
