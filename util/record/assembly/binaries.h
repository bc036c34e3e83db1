/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds handles on the programs and libraries that targets have mapped, and on the roots they
 * run in. By the time of a crash the path may name another file, and a moment later the process
 * and its container are gone. What is in a file is for a helper to find out.
 */
#ifndef SEGVMON_RECORD_ASSEMBLY_BINARIES_H
#define SEGVMON_RECORD_ASSEMBLY_BINARIES_H

#include "base/hashmap.h"
#include "record/helper/errands.h"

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
	int handle; /* -1 if it could not be had, is no ELF file, or has been let go */
	bool is_being_read;
	bool was_read; /* the next three are known */
	struct build_id build_id;
	u32 owner;
	bool in_our_root;
	u64 last_kept; /* when it was last offered to the cache */
};

struct binaries {
	struct errands *errands;
	struct hashmap files, roots;
	int our_root;
	bool has_proc; /* /proc shows our pid namespace */
	size_t nr_open, max_open, nr_being_read;
	u64 last_miss; /* when a file or a root last could not be opened */
	struct binary vdso;
};

void binaries__init(struct binaries *binaries, struct errands *errands, size_t max_open);
void binaries__exit(struct binaries *binaries);

/* Whether a file or a root has lately been out of reach. */
bool binaries__have_missed(const struct binaries *binaries);

/* These five return entries that last until the next sweep, or as long as they have refs. */
struct root *binaries__get_root(struct binaries *binaries, u64 id, u32 local_pid);
struct binary *binaries__find_open(struct binaries *binaries, const struct file_id *file);
/* The entry as it is, or a new one that is empty. */
struct binary *binaries__entry(struct binaries *binaries, const struct file_id *file,
			       const char *path);
/* Holds the very file that @map maps, and has it read. @root may be NULL, and @local_pid 0. */
struct binary *binaries__get(struct binaries *binaries, const struct vma *map, const char *path,
			     struct root *root, u32 local_pid);
/* The same for the file of @old, which has been written to, and is now @file. */
struct binary *binaries__get_again(struct binaries *binaries, const struct binary *old,
				   const struct file_id *file);

typedef void last_look_fn(void *arg, const struct binary *binary);

/*
 * Forgets what nobody has used for a second. Libraries that have been unloaded stay known,
 * but their files are closed, each after a call of @last_look.
 */
void binaries__sweep(struct binaries *binaries, last_look_fn *last_look, void *arg);

#endif
