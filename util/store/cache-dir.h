/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The build-id cache as it is on disk: its entries, their total size, and which go first.
 * Recorders share it under a lock. The total is kept in a file, so that the entries are
 * listed only when some must go, or when that file cannot be trusted. Every call may block.
 */
#ifndef SEGVMON_STORE_CACHE_DIR_H
#define SEGVMON_STORE_CACHE_DIR_H

#include "base/vec.h"

enum entry_kind {
	ENTRY_NEEDED, /* by a crash */
	ENTRY_SPARE, /* an unloaded library, which a crash may yet need */
	NR_ENTRY_KINDS,
};

struct listed_entry {
	char *name;
	u64 last_used;
};

struct cache_dir {
	int root, entries, usage_file;
	u64 used[NR_ENTRY_KINDS]; /* bytes; valid while it is locked */
	/* As last listed, the least recently used last. */
	VEC(struct listed_entry) listed[NR_ENTRY_KINDS];
};

void cache_dir__init(struct cache_dir *dir);
void cache_dir__exit(struct cache_dir *dir);

/* Opens it, and with @create makes it if need be. Returns 0 or a negative errno. */
int cache_dir__open(struct cache_dir *dir, const char *path, bool create);
/* Also clears up after a recorder that was killed. Returns 0 or a negative errno. */
int cache_dir__lock(struct cache_dir *dir);
/* Unlocks it too. It is open only while in use, so that it may be deleted or unmounted. */
void cache_dir__close(struct cache_dir *dir);

/* The calls below need the lock. */

/* What an entry for a file of @size counts as, with its directory and link. */
u64 cache_dir__cost(u64 size);
u64 cache_dir__used(const struct cache_dir *dir);
/* Whether it has the entry. If so, that is now the last to go; a spare can become needed. */
bool cache_dir__touch(struct cache_dir *dir, const char *name, enum entry_kind kind);
/* Deletes the least recently used entry. Returns false if there is none. */
bool cache_dir__evict(struct cache_dir *dir, bool only_spares);

/* Returns a descriptor to write a new entry's file to, or a negative errno. */
int cache_dir__begin_entry(struct cache_dir *dir, const char *name, enum entry_kind kind);
/* One of these two follows. They return 0 or a negative errno, and whether a file went. */
int cache_dir__commit_entry(struct cache_dir *dir, const char *name);
bool cache_dir__remove_entry(struct cache_dir *dir, const char *name);

#endif
