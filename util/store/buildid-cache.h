/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps copies of crashed processes' binaries, where perf also finds them. Copying
 * goes in slices, so that a large file never holds up the rings. A failure costs
 * names later, not the recording: it is a warning.
 */
#ifndef SEGVMON_STORE_BUILDID_CACHE_H
#define SEGVMON_STORE_BUILDID_CACHE_H

#include "model/module.h"

struct cache_job {
	struct module_info info;
	int from, to;
	u64 done, size, mtime;
	bool publish;
};

struct buildid_cache {
	char *path; /* NULL when there is to be no cache */
	int dir; /* -1 until first needed */
	u64 limit;
	bool warned;
	VEC(struct cache_job) jobs;
};

void buildid_cache__init(struct buildid_cache *cache, const char *path, u64 limit);
/* Finishes the copies. */
void buildid_cache__exit(struct buildid_cache *cache);
/* Starts to copy @fd. With @publish, it also becomes the file for its build id. */
void buildid_cache__add(struct buildid_cache *cache, const struct module_info *info, int fd,
			bool publish);
/* Copies a slice. Returns whether there is more to do. */
bool buildid_cache__work(struct buildid_cache *cache);

#endif
