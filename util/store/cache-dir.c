// SPDX-License-Identifier: GPL-2.0-only
#include "store/cache-dir.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "model/module.h"
#include "store/cache-links.h"

#define USAGE_FILE   ".usage"
#define WHOLE_FILE   "elf"
#define PARTIAL_FILE "partial"
#define BLOCK	     (4 * KiB)
/* Version 1.0 could leave half a copy beside a whole one. Smaller ones are not worth a search. */
#define SEARCH_FROM (256 * KiB)

/* A file's mode tells its kind. */
#define MODE_NEEDED 0600
#define MODE_SPARE  0400

struct usage {
	u64 stamp; /* the mtime of the entries' directory; 0 while a recorder is changing it */
	u64 used[NR_ENTRY_KINDS];
};

void cache_dir__init(struct cache_dir *dir)
{
	*dir = (struct cache_dir){ .root = -1, .entries = -1, .usage_file = -1 };
}

static void forget_listing(struct cache_dir *dir)
{
	for (int kind = 0; kind < NR_ENTRY_KINDS; kind++) {
		vec__for_each(entry, &dir->listed[kind])
			free(entry->name);
		vec__exit(&dir->listed[kind]);
	}
}

void cache_dir__exit(struct cache_dir *dir)
{
	cache_dir__close(dir);
	forget_listing(dir);
}

static void make_parents(const char *path)
{
	char *copy __free = xstrdup(path);

	for (char *slash = strchr(copy + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(copy, 0700);
		*slash = '/';
	}
}

int cache_dir__open(struct cache_dir *dir, const char *path, bool create)
{
	int (*open_directory)(int, const char *) = create ? make_own_directory : open_own_directory;

	dir->root = open_own_directory(AT_FDCWD, path);
	if (dir->root == -ENOENT && create) {
		make_parents(path);
		dir->root = make_own_directory(AT_FDCWD, path);
	}
	dir->entries = open_directory(dir->root, CACHE_SUBDIR);
	return min(dir->entries, 0);
}

u64 cache_dir__cost(u64 size)
{
	return round_up(size, BLOCK) + 2 * BLOCK;
}

u64 cache_dir__used(const struct cache_dir *dir)
{
	return dir->used[ENTRY_NEEDED] + dir->used[ENTRY_SPARE];
}

static enum entry_kind kind_of(const struct stat *st)
{
	return st->st_mode & S_IWUSR ? ENTRY_NEEDED : ENTRY_SPARE;
}

static void count(struct cache_dir *dir, const struct stat *st)
{
	dir->used[kind_of(st)] += cache_dir__cost(st->st_size);
}

static void discount(struct cache_dir *dir, const struct stat *st)
{
	u64 *used = &dir->used[kind_of(st)];

	*used -= min(*used, cache_dir__cost(st->st_size));
}

static bool stat_entry(const struct cache_dir *dir, const char *name, struct stat *st)
{
	char *file __free = xasprintf("%s/" WHOLE_FILE, name);

	return !fstatat(dir->entries, file, st, AT_SYMLINK_NOFOLLOW);
}

static void remove_if_partial(int entry, const char *name, void *arg __maybe_unused)
{
	if (starts_with(name, PARTIAL_FILE))
		unlinkat(entry, name, 0);
}

/* The link first, so that it dangles at no moment. */
bool cache_dir__remove_entry(struct cache_dir *dir, const char *name)
{
	int entry __close = open_own_directory(dir->entries, name);
	bool removed;

	cache_links__remove(dir->root, name);
	removed = !unlinkat(entry, WHOLE_FILE, 0);
	for_each_name(entry, remove_if_partial, NULL);
	unlinkat(dir->entries, name, AT_REMOVEDIR);
	return removed;
}

/* Copies are made under the lock, so a partial one that we find has been abandoned. */
static void list_entry(int entries, const char *name, void *arg)
{
	struct cache_dir *dir = arg;
	struct stat st;

	if (!stat_entry(dir, name, &st)) {
		if (errno == ENOENT)
			cache_dir__remove_entry(dir, name);
		return;
	}
	if ((u64)st.st_size >= SEARCH_FROM) {
		int entry __close = open_own_directory(entries, name);

		for_each_name(entry, remove_if_partial, NULL);
	}
	count(dir, &st);
	vec__push(&dir->listed[kind_of(&st)],
		  (struct listed_entry){ xstrdup(name), stat__mtime(&st) });
}

static int by_latest_use(const void *a, const void *b)
{
	const struct listed_entry *x = a, *y = b;

	return compare(y->last_used, x->last_used);
}

static void list_entries(struct cache_dir *dir)
{
	forget_listing(dir);
	memset(dir->used, 0, sizeof(dir->used));
	for_each_name(dir->entries, list_entry, dir);
	for (int kind = 0; kind < NR_ENTRY_KINDS; kind++)
		vec__sort(&dir->listed[kind], by_latest_use);
}

static u64 stamp_of(const struct cache_dir *dir)
{
	struct stat st;

	return fstat(dir->entries, &st) ? 0 : stat__mtime(&st);
}

static void write_usage(const struct cache_dir *dir, u64 stamp)
{
	struct usage usage = { .stamp = stamp };

	memcpy(usage.used, dir->used, sizeof(usage.used));
	if (pwrite(dir->usage_file, &usage, sizeof(usage), 0) < 0)
		say_verbose("cannot note the size of the cache: %m");
}

int cache_dir__lock(struct cache_dir *dir)
{
	struct usage usage;
	bool trusted;

	if (flock(dir->entries, LOCK_EX))
		return -errno;
	/* On a full disk we must be able to evict without it. */
	dir->usage_file = openat(dir->entries, USAGE_FILE,
				 O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	trusted = !read_at(dir->usage_file, &usage, sizeof(usage), 0) && usage.stamp &&
		  usage.stamp == stamp_of(dir);
	write_usage(dir, 0);
	if (trusted) {
		memcpy(dir->used, usage.used, sizeof(dir->used));
	} else {
		list_entries(dir);
		cache_links__remove_dangling(dir->root);
	}
	return 0;
}

void cache_dir__close(struct cache_dir *dir)
{
	if (dir->usage_file >= 0)
		write_usage(dir, stamp_of(dir));
	close_at(&dir->usage_file);
	close_at(&dir->entries);
	close_at(&dir->root);
}

bool cache_dir__touch(struct cache_dir *dir, const char *name, enum entry_kind kind)
{
	int entry __close = open_own_directory(dir->entries, name);
	struct stat st;

	if (fstatat(entry, WHOLE_FILE, &st, AT_SYMLINK_NOFOLLOW) || !S_ISREG(st.st_mode))
		return false;
	if (kind == ENTRY_NEEDED && kind_of(&st) == ENTRY_SPARE &&
	    !fchmodat(entry, WHOLE_FILE, MODE_NEEDED, 0)) {
		discount(dir, &st);
		dir->used[ENTRY_NEEDED] += cache_dir__cost(st.st_size);
	}
	utimensat(entry, WHOLE_FILE, NULL, AT_SYMLINK_NOFOLLOW);
	return true;
}

static u64 oldest_use(const struct cache_dir *dir, enum entry_kind kind)
{
	return dir->listed[kind].nr ? vec__last(&dir->listed[kind])->last_used : ~0ULL;
}

/* Whatever was added or used since the listing is newer than all that is left of it. */
static bool evict_listed(struct cache_dir *dir, bool only_spares)
{
	for (;;) {
		bool spare = only_spares ||
			     oldest_use(dir, ENTRY_SPARE) < oldest_use(dir, ENTRY_NEEDED);
		enum entry_kind kind = spare ? ENTRY_SPARE : ENTRY_NEEDED;
		u64 last_used = oldest_use(dir, kind);
		char *name __free = NULL;
		struct stat st;

		if (!dir->listed[kind].nr)
			return false;
		name = dir->listed[kind].at[--dir->listed[kind].nr].name;
		if (stat_entry(dir, name, &st) && stat__mtime(&st) == last_used &&
		    cache_dir__remove_entry(dir, name)) {
			discount(dir, &st);
			return true;
		}
	}
}

bool cache_dir__evict(struct cache_dir *dir, bool only_spares)
{
	if (evict_listed(dir, only_spares))
		return true;
	list_entries(dir);
	return evict_listed(dir, only_spares);
}

int cache_dir__begin_entry(struct cache_dir *dir, const char *name, enum entry_kind kind)
{
	int entry __close = make_own_directory(dir->entries, name);
	int fd;

	if (entry < 0)
		return entry;
	unlinkat(entry, PARTIAL_FILE, 0);
	fd = openat(entry, PARTIAL_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		    kind == ENTRY_SPARE ? MODE_SPARE : MODE_NEEDED);
	return fd < 0 ? -errno : fd;
}

int cache_dir__commit_entry(struct cache_dir *dir, const char *name)
{
	int entry __close = open_own_directory(dir->entries, name);
	struct stat st;

	if (fstatat(entry, PARTIAL_FILE, &st, AT_SYMLINK_NOFOLLOW) ||
	    renameat(entry, PARTIAL_FILE, entry, WHOLE_FILE))
		return -errno;
	count(dir, &st);
	return 0;
}
