/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps the names of each running container, and a handle on its log. A container may be deleted
 * as soon as it has crashed, and then it is too late to look for them.
 */
#ifndef SEGVMON_RECORD_ASSEMBLY_CONTAINERS_H
#define SEGVMON_RECORD_ASSEMBLY_CONTAINERS_H

#include "record/assembly/binaries.h"

struct container {
	struct container_identity identity;
	int log; /* a handle, or -1 */
	u64 root; /* the id by which it was noticed, with this process */
	u32 local_pid;
	u32 tries_left;
	u64 due; /* of the next, by the coarse clock */
	bool is_being_read;
};

/* All zeros is empty. */
struct containers {
	struct hashmap by_root;
};

/* Only once their errands are over. */
void containers__exit(struct containers *containers);
/* For a process whose root directory is not ours, and so may be a container's. */
void containers__notice(struct containers *containers, struct binaries *binaries, u64 root,
			u32 local_pid);
/* Forgets those whose root has gone, and looks again where a log is missing or has been rotated. */
void containers__sweep(struct containers *containers, struct binaries *binaries);
/* The one that has a trusted @cgroup; or NULL. */
const struct container *containers__find(const struct containers *containers, const char *cgroup);

#endif
