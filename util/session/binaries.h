/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds open the programs and libraries that targets have mapped, and the roots
 * they run in. By the time of a crash the path may name another file, and a
 * moment later the process and its container are gone.
 */
#ifndef SEGVMON_SESSION_BINARIES_H
#define SEGVMON_SESSION_BINARIES_H

#include "base/hashmap.h"
#include "model/space.h"

struct pin {
	u32 refs;
	u64 last_used; /* monotonic */
};

struct root {
	struct pin pin;
	int dir; /* -1 if it could not be opened */
	int mount_ns; /* without it, the mounts below dir would fall off */
	bool is_ours;
};

struct binary {
	struct pin pin;
	struct file_id file;
	char *path;
	u32 nr_unloaded; /* the refs of modules that are mapped no longer */
	int fd; /* -1 if it could not be opened, is no ELF file, or has been let go */
	bool was_read; /* the next three are known */
	struct build_id build_id;
	u32 owner;
	bool in_our_root;
	u64 last_kept; /* when it was last offered to the cache */
};

struct binaries {
	struct hashmap files, roots;
	int our_root;
	bool has_proc; /* /proc shows our pid namespace */
	size_t nr_open, max_open;
	u64 last_miss; /* when a file or a root last could not be opened */
	struct binary vdso;
};

void binaries__init(struct binaries *binaries, size_t max_open);
void binaries__exit(struct binaries *binaries);

/* Whether a file or a root has lately been out of reach. */
bool binaries__have_missed(const struct binaries *binaries);

/* These three return entries that last until the next sweep, or as long as they have refs. */
struct root *binaries__get_root(struct binaries *binaries, u64 id, u32 local_pid);
struct binary *binaries__find_open(struct binaries *binaries, const struct file_id *file);
/* Opens the very file that @map maps, if it can. @root may be NULL, and @local_pid 0. */
struct binary *binaries__get(struct binaries *binaries, const struct vma *map, const char *path,
			     const struct root *root, u32 local_pid);

typedef void last_look_fn(void *arg, const struct binary *binary);

/*
 * Forgets what nobody has used for a second. Libraries that have been unloaded stay known,
 * but their files are closed, each after a call of @last_look.
 */
void binaries__sweep(struct binaries *binaries, last_look_fn *last_look, void *arg);
/* Whether the file is open, and still the build that it was. */
bool binary__is_intact(const struct binary *binary);

static inline bool file_id__equal(const struct file_id *a, const struct file_id *b)
{
	return file_id__same_inode(a, b) && a->size == b->size && a->mtime == b->mtime;
}

#endif
