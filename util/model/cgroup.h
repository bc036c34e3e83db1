/* SPDX-License-Identifier: GPL-2.0-only */
/* What the path of a cgroup says about who runs a process. */
#ifndef SEGVMON_MODEL_CGROUP_H
#define SEGVMON_MODEL_CGROUP_H

/* Each is empty if the path does not say. */
struct cgroup_names {
	char unit[256]; /* systemd's: the innermost service or scope */
	char container_id[65];
	char pod_uid[37];
};

/* Takes NULL. */
void cgroup_names__init(struct cgroup_names *names, const char *path);

#endif
