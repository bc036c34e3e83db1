/* SPDX-License-Identifier: GPL-2.0-only */
/* Knows a record that was read before, as from a copy of a recording, so that it counts once. */
#ifndef SEGVMON_STORE_REPEATS_H
#define SEGVMON_STORE_REPEATS_H

#include "base/hashmap.h"
#include "format/format.h"

/* All zeros to begin with. */
struct repeats {
	struct hashmap seen; /* from a frame header's hash to the part that first had it */
	size_t part; /* a new one starts with each file and each header record */
	bool warned;
};

void repeats__exit(struct repeats *repeats);
void repeats__start_file(struct repeats *repeats);
/* Notes the record, and returns whether to skip it. The first such is logged, with @file. */
bool repeats__check(struct repeats *repeats, const struct frame_header *header, const char *file);

#endif
