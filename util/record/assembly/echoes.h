/* SPDX-License-Identifier: GPL-2.0-only */
/* Knows a process that ends itself with the signal that its child has just died of. */
#ifndef SEGVMON_RECORD_ASSEMBLY_ECHOES_H
#define SEGVMON_RECORD_ASSEMBLY_ECHOES_H

#include "bpf_skel/samples.h"
#include "model/snapshot.h"

#define MAX_DEATHS 256

/* The last processes that a signal killed. All zeros is empty. */
struct deaths {
	struct death {
		u64 tai;
		u32 parent_pid, grandparent_pid;
		int signo;
	} at[MAX_DEATHS];
	size_t next;
};

/* Takes the EVENT_EXIT of a process's last thread. */
void deaths__add(struct deaths *deaths, u64 tai, const struct event_sample *event);
bool deaths__are_echoed(const struct deaths *deaths, const struct snapshot *snapshot);

#endif
