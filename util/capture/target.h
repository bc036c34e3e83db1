/* SPDX-License-Identifier: GPL-2.0-only */
/* Whom to watch. */
#ifndef SEGVMON_CAPTURE_TARGET_H
#define SEGVMON_CAPTURE_TARGET_H

#include "base/proc.h"
#include "bpf_skel/shared.h"

struct target {
	struct pids pids; /* -p, or the command */
	const char *cgroup, *user;
	u64 cgroup_id;
	u32 uid;
};

/*
 * Looks up the user and the cgroup, and turns thread ids into their processes'. Returns 0, or
 * logs the error and returns a negative errno.
 */
int target__resolve(struct target *target);
enum target_kind target__kind(const struct target *target);
/* Appends the target's processes and all their descendants to @family. */
void target__list_family(const struct target *target, struct pids *family);

/* Where cgroup v2 is mounted, for the caller to free; or NULL. */
char *cgroup2_mount(void);

#endif
