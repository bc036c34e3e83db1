/* SPDX-License-Identifier: GPL-2.0-only */
/* Names the files that a recording has moved aside, and bounds their number. */
#ifndef SEGVMON_STORE_ROTATION_H
#define SEGVMON_STORE_ROTATION_H

#include "base/vec.h"
#include "model/record.h"

struct rotation_rule {
	u64 size, period; /* 0 for no limit */
	bool on_signal;
	bool spare_rare; /* delete the files that hold only repeats first */
	bool warns; /* of each deletion, since nobody has asked for the limit */
	u32 max_files; /* with the current one; 0 for no limit */
};

/* The most that a file holds. Those that are worth least are deleted first. */
enum file_worth {
	WORTH_NO_CRASH,
	WORTH_CRASH,
	WORTH_RARE_CRASH,
};

struct archived_file {
	char *path;
	enum file_worth worth;
};

struct rotation {
	struct rotation_rule rule;
	char *path;
	VEC(struct archived_file) files; /* oldest first */
	u64 last_stamp;
};

static inline bool rotation__is_on(const struct rotation_rule *rule)
{
	return rule->size || rule->period || rule->on_signal;
}

/* Adopts the files that earlier runs rotated from @path. */
void rotation__init(struct rotation *rotation, const char *path, const struct rotation_rule *rule);
void rotation__exit(struct rotation *rotation);
/*
 * Renames the current file, and deletes those too many. Returns 0, or logs the error and
 * returns a negative errno.
 */
int rotation__archive(struct rotation *rotation, enum file_worth worth);

enum file_worth rotation__record_worth(const struct rotation *rotation, u8 type, u8 flags);
/* Of a file that an earlier run wrote. One that makes no sense is taken to hold a crash. */
enum file_worth rotation__file_worth(const struct rotation *rotation, const char *path);

#endif
