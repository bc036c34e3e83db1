/* SPDX-License-Identifier: GPL-2.0-only */
/* The last branch record: switched on with a cycles event that never samples. */
#ifndef SEGVMON_CAPTURE_LBR_H
#define SEGVMON_CAPTURE_LBR_H

#include "base/vec.h"
#include "capture/ring.h"

enum lbr_mode {
	LBR_USER,
	LBR_ALL,
	LBR_OFF,
};

/* A hybrid CPU has a PMU for each kind of core, and an event that follows a thread is on one. */
struct core_pmus {
	VEC(u32) types; /* just 0, the default, if all cores are alike */
};

/* @folder is where sysfs lists the PMUs. */
void core_pmus__list(struct core_pmus *pmus, const char *folder);

/* Events that follow threads and their descendants, so that no other task pays for the LBR. */
struct lbr_followers {
	VEC(int) fds;
	struct core_pmus pmus;
};

/* For every task on @cpu. Returns 0 or a negative errno. */
int lbr__open(struct ring **event, enum lbr_mode mode, int cpu);
/* Has BPF read this CPU's branches once. Returns 0, or -ENOENT if its driver has no way to. */
int lbr__try_snapshot(void);
#define LBR_NOT_OFFERED "this CPU or hypervisor offers none"
/* NULL if the LBR can be used on @cpu; else why not, in a few words. */
const char *lbr__probe(enum lbr_mode mode, int cpu);
/* False once another user of the PMU has pushed the event out: its branches are stale then. */
bool lbr__is_active(const struct ring *event);

/* A thread that cannot be followed has no branches, and its crash says so. */
void lbr_followers__add(struct lbr_followers *followers, enum lbr_mode mode, u32 pid);
void lbr_followers__exit(struct lbr_followers *followers);

#endif
