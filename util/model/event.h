/* SPDX-License-Identifier: GPL-2.0-only */
/* One entry of the timeline. Its type says which member of the union holds. */
#ifndef SEGVMON_MODEL_EVENT_H
#define SEGVMON_MODEL_EVENT_H

#include "base/cursor.h"
#include "model/change.h"
#include "model/delivery.h"

struct event {
	u64 tai;
	u32 pid, tid;
	u32 cpu;
	enum event_type type;
	char comm[COMM_LEN];
	union {
		struct {
			u64 address, ip, code, seq;
			struct fault_kind kind;
		} fault;
		struct {
			u64 signo, code, address, ip;
		} signal;
		struct { /* a map, an unmap or a protect */
			u64 start, length, prot, call;
		} change;
		struct { /* of a fork or a miss, whose own ids are the child's */
			u64 pid, tid;
		} parent;
		struct {
			u64 wait_status, ends_process;
		} exit;
		struct {
			u64 duration, preempted, from_cpu;
		} off_cpu;
		struct {
			u64 id;
			struct cursor raw;
		} tracepoint;
		struct {
			u64 crashes, faults, other;
		} lost;
		struct {
			u64 before, after;
		} clock;
		const struct module *module;
	};
};

struct event event__of_fault(const struct page_fault *fault, u32 pid, u32 tid, const char *comm);
struct page_fault event__to_fault(const struct event *event);
struct event event__of_change(const struct map_change *change);

/* Of a fault or a signal; else 0. */
static inline u64 event__ip(const struct event *event)
{
	if (event->type == EVENT_FAULT)
		return event->fault.ip;
	return event->type == EVENT_SIGNAL ? event->signal.ip : 0;
}

/* As `script` prints it; NULL for a type that it does not. */
const char *event_type__name(u32 type);

#endif
