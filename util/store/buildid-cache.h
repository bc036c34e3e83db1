/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps copies of crashed processes' binaries, where perf also finds them. A thread of
 * its own does all that touches a disk, so a slow one never holds up the rings. A failure
 * costs names later, not the recording: it is a warning.
 */
#ifndef SEGVMON_STORE_BUILDID_CACHE_H
#define SEGVMON_STORE_BUILDID_CACHE_H

#include "model/module.h"

#define DEFAULT_CACHE_SIZE (4 * GiB)

struct buildid_cache;

struct cache_options {
	const char *path; /* NULL, or a limit of 0, for a cache that keeps nothing */
	u64 limit;
	const char *recording; /* the file to give way to on a full disk; or NULL */
	size_t max_waiting; /* each file that waits to be copied holds a descriptor */
};

struct cache_progress {
	u64 added, done; /* files; they are done in the order added */
	u64 bytes; /* copied */
};

struct buildid_cache *buildid_cache__new(const struct cache_options *options);
/* Never waits for a disk: copies that are not done are abandoned. */
void buildid_cache__delete(struct buildid_cache *cache);

/*
 * Has @file copied, for a crash. With @publish, it also becomes the file for its build id.
 * With no handle, only a copy that is there already is kept for longer.
 */
void buildid_cache__add(struct buildid_cache *cache, const struct module_info *info,
			struct held_file file, bool publish);
/* The same for a file that no crash needs yet. Such copies get a quarter of the cache. */
void buildid_cache__add_spare(struct buildid_cache *cache, const struct module_info *info,
			      struct held_file file);

/* An eventfd that is signalled whenever a file is done. */
int buildid_cache__event_fd(const struct buildid_cache *cache);
struct cache_progress buildid_cache__progress(struct buildid_cache *cache);

/* Has entries deleted if the recording's disk is nearly full. Call it as the recording grows. */
void buildid_cache__give_way(struct buildid_cache *cache);
/* For when it is full. Waits up to two seconds, and returns whether any room was made. */
bool buildid_cache__give_way_now(struct buildid_cache *cache);

#endif
