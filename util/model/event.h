/* SPDX-License-Identifier: GPL-2.0-only */
/* One entry of the timeline. bpf_skel/samples.h lists the types and their arguments. */
#ifndef SEGVMON_MODEL_EVENT_H
#define SEGVMON_MODEL_EVENT_H

#include "model/section.h"

struct event {
	u64 tai;
	u64 arg[EVENT_ARGS];
	u32 pid, tid;
	u16 type, cpu;
	u32 size; /* of data */
	char comm[COMM_LEN];
	const void *data; /* not owned */
};

/* In a section, an event is its fields before `data`, then the data, padded to 8 bytes. */
void event__encode(const struct event *event, struct buffer *to);
bool event__decode(struct event *event, struct cursor *from);

struct event event__of_fault(const struct fault *fault, u32 pid, u32 tid, const char *comm);
struct fault event__to_fault(const struct event *event);
struct event event__of_change(const struct change *change, u32 pid);

/* Of a fault or a signal; else 0. */
static inline u64 event__ip(const struct event *event)
{
	return event->type == EVENT_FAULT  ? event->arg[1] :
	       event->type == EVENT_SIGNAL ? event->arg[3] :
					     0;
}

/* As `script` prints it; NULL for a type that it does not. */
const char *event_type__name(u16 type);
/* The system call's name. */
const char *call__name(u64 call);

static inline bool call__unmaps(u64 call)
{
	return call >= CALL_MMAP && call <= CALL_SHMDT;
}

static inline u64 change__end(const struct change *change)
{
	return change->start + change->pages * PAGE_BYTES;
}

static inline bool change__covers(const struct change *change, u64 address)
{
	return address >= change->start && address < change__end(change);
}

static inline u64 page_of(u64 address)
{
	return address & ~(PAGE_BYTES - 1);
}

struct prot_text {
	char s[4];
};

/* r-x */
struct prot_text prot_text(u64 prot);

#endif
