/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a container's names and its log, in the files that the kubelet and Docker keep. */
#ifndef SEGVMON_SOURCE_CONTAINER_H
#define SEGVMON_SOURCE_CONTAINER_H

#include "model/context.h"

/* As our own cgroup namespace shows it, in the hierarchy that says most. For the caller to free. */
char *read_cgroup_of(u32 pid);
/* Whether the @cgroup is one that container__find() looks for. */
bool container__is_findable(const char *cgroup);
/*
 * Fills in those @names that it finds, and returns the path of the log, for the caller to free;
 * or NULL. @root goes before each path, and is "" for this machine.
 */
char *container__find(const char *root, const char *cgroup, struct container_names *names);

#endif
