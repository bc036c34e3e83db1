// SPDX-License-Identifier: GPL-2.0-only
#include "model/event.h"

struct event event__of_fault(const struct page_fault *fault, u32 pid, u32 tid, const char *comm)
{
	struct event event = {
		.tai = fault->tai,
		.pid = pid,
		.tid = tid,
		.cpu = fault->cpu,
		.type = EVENT_FAULT,
		.fault = { fault->address, fault->ip, fault->code, fault->seq, fault->kind },
	};

	memcpy(event.comm, comm, COMM_LEN - 1);
	return event;
}

struct page_fault event__to_fault(const struct event *event)
{
	return (struct page_fault){
		.tai = event->tai,
		.address = event->fault.address,
		.ip = event->fault.ip,
		.code = event->fault.code,
		.kind = event->fault.kind,
		.seq = event->fault.seq,
		.cpu = event->cpu,
	};
}

struct event event__of_change(const struct map_change *change)
{
	struct event event = {
		.tai = change->tai,
		.pid = change->pid,
		.tid = change->tid,
		.cpu = change->cpu,
		.type = call__unmaps(change->call) ? EVENT_UNMAP : EVENT_PROTECT,
		.change = { change->start, change->end - change->start, change->prot,
			    change->call },
	};

	if (change->call == CALL_MMAP)
		event.type = EVENT_MAP;
	memcpy(event.comm, change->comm, COMM_LEN - 1);
	return event;
}

const char *event_type__name(u32 type)
{
	static const char *const names[NR_EVENT_TYPES] = {
		[EVENT_FAULT] = "fault",     [EVENT_SIGNAL] = "signal",
		[EVENT_MAP] = "map",	     [EVENT_UNMAP] = "unmap",
		[EVENT_PROTECT] = "protect", [EVENT_FORK] = "fork",
		[EVENT_EXEC] = "exec",	     [EVENT_EXIT] = "exit",
		[EVENT_OFF_CPU] = "off_cpu", [EVENT_TRACEPOINT] = "tracepoint",
		[EVENT_LOST] = "lost",	     [EVENT_INHERIT_MISS] = "inherit_miss",
		[EVENT_CLOCK] = "clock",
	};

	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}
