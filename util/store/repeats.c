// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "store/repeats.h"

void repeats__exit(struct repeats *repeats)
{
	hashmap__exit(&repeats->seen, NULL);
}

void repeats__start_file(struct repeats *repeats)
{
	repeats->part++;
}

bool repeats__check(struct repeats *repeats, const struct frame_header *header, const char *file)
{
	/* The header has the record's times in nanoseconds, its size and its checksum. */
	u64 key = hash_bytes(0, header, sizeof(*header));
	void *part, *first;

	if (header->type == RECORD_HEADER) {
		repeats->part++;
		return false;
	}
	part = (void *)(repeats->part + 1);
	first = hashmap__get(&repeats->seen, key);
	if (!first)
		hashmap__put(&repeats->seen, key, part);
	/* Twins within one part were both written by the recorder, and both count. */
	if (!first || first == part)
		return false;
	if (!repeats->warned)
		say("warning: %s repeats records that were already read; each is counted once",
		    file);
	repeats->warned = true;
	return true;
}
