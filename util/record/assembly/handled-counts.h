/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the kernel's running counts of handled signals into records. An instruction that
 * goes on raising them is written ever less often, so that a JVM costs kilobytes a week.
 */
#ifndef SEGVMON_RECORD_ASSEMBLY_HANDLED_COUNTS_H
#define SEGVMON_RECORD_ASSEMBLY_HANDLED_COUNTS_H

#include "bpf_skel/shared.h"
#include "record/assembly/session.h"

struct handled_counts {
	struct hashmap written; /* by slot: how much of its count the recording has */
	struct metadata metadata; /* of the collection in progress */
	u64 unplaced;
	u64 total;
};

void handled_counts__exit(struct handled_counts *counts);
/* Notes a slot's count. Returns true if its process has ended and the kernel can forget it. */
bool handled_counts__update(struct handled_counts *counts, struct session *session, u32 nr,
			    const struct site_slot *slot, bool force);
/* Ends a collection, with the kernel's count of those that found no free slot. */
void handled_counts__emit(struct handled_counts *counts, struct session *session, u64 unplaced);

#endif
