/* SPDX-License-Identifier: GPL-2.0-only */
/* What the path of a cgroup says about who runs a process. */
#ifndef SEGVMON_MODEL_CGROUP_H
#define SEGVMON_MODEL_CGROUP_H

#include "base/types.h"

#define CONTAINER_ID_SIZE 65

/* Each is empty if the path does not say. Below a container, no path can name another. */
struct cgroup_names {
	char unit[256]; /* of the machine's own systemd: the first name after the slices */
	char inner_unit[256]; /* below that, of a container's or a user's manager */
	char container_id[CONTAINER_ID_SIZE];
	char pod_uid[37];
	bool is_trusted; /* only the machine's own managers can have chosen those two */
};

/* Takes NULL. */
void cgroup_names__init(struct cgroup_names *names, const char *path);
/* For a node that is itself a container: the end of @path, if that names a pod; else all of it. */
const char *cgroup__within_node(const char *path);
/* The unit, unless it is named for one container, and so for no service; or NULL. */
const char *cgroup_names__service(const struct cgroup_names *names);
/* Whether @path says more than @other does. With cgroup v1 a process has several. */
bool cgroup__says_more(const char *path, const char *other);

#endif
