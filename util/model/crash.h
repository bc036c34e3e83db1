/* SPDX-License-Identifier: GPL-2.0-only */
/* A bundle, decoded: the evidence about one death, with no verdict in it. */
#ifndef SEGVMON_MODEL_CRASH_H
#define SEGVMON_MODEL_CRASH_H

#include "model/event.h"
#include "model/host.h"
#include "model/space.h"

struct delivery {
	struct signal signal;
	VEC(struct fault) faults; /* oldest first */
	VEC(struct branch) branches; /* newest first, as the CPU gave them */
};

struct map_change {
	struct change change;
	bool inherited; /* made by an ancestor before the fork */
	bool has_stack;
	u32 pid;
	struct regs regs;
	struct region stack;
};

struct jit_symbol {
	u64 start, size;
	const char *name;
};

/* Where a crash happened, as far as the recorder can tell without unwinding. */
struct crash_site {
	u64 id;
	u32 brief; /* past the site's rate: most evidence was left out */
	u32 reserved;
};

struct crash {
	struct host host;
	struct victim victim;
	/* The handlers that may be open, outermost first; then the signal or exit that ended it. */
	VEC(struct delivery) deliveries;
	struct space spaces[NR_SCOPES];
	struct sender senders[NR_SCOPES]; /* signo is 0 where there is none */
	VEC(struct map_change) changes; /* oldest first */
	VEC(struct event) events; /* off-CPU spans and tracepoints */
	VEC(struct jit_symbol) jit_symbols;
	VEC(struct cursor) tracepoint_formats;
	struct crash_site site;
	const char *exe;
	char *cgroup;
	bool clock_stepped; /* earlier times have been moved onto the new clock */
};

/*
 * Points into @data, which must outlive @crash. Returns NULL, or in words what is
 * wrong with the bundle. Either way, call crash__exit().
 */
const char *crash__decode(struct crash *crash, const void *data, size_t size);
void crash__exit(struct crash *crash);

static inline const struct delivery *crash__death(const struct crash *crash)
{
	return vec__last(&crash->deliveries);
}

static inline const struct space *crash__space(const struct crash *crash)
{
	return &crash->spaces[SCOPE_VICTIM];
}

/* Whether it takes an unwinder to tell if this is a crash, or which signal began it. */
static inline bool crash__is_undecided(const struct crash *crash)
{
	return crash->deliveries.nr > 1 || !(crash->victim.flags & VICTIM_CERTAIN);
}

/* How many different faults the deliveries hold. */
size_t crash__count_faults(const struct crash *crash);
/* The time of the earliest thing in it. */
u64 crash__first_tai(const struct crash *crash);

#endif
