// SPDX-License-Identifier: GPL-2.0-only
#include "model/event.h"

#define STORED_SIZE offsetof(struct event, data)

void event__encode(const struct event *event, struct buffer *to)
{
	buffer__add(to, event, STORED_SIZE);
	sections__append(to, event->data, event->size);
}

bool event__decode(struct event *event, struct cursor *from)
{
	cursor__copy(from, event, STORED_SIZE);
	event->comm[COMM_LEN - 1] = '\0';
	event->data = cursor__take(from, round_up((size_t)event->size, sizeof(u64)));
	return !from->overrun;
}

struct event event__of_fault(const struct fault *fault, u32 pid, u32 tid, const char *comm)
{
	struct event event = {
		.tai = fault->tai,
		.arg = { fault->address, fault->ip, fault->err, fault->seq },
		.pid = pid,
		.tid = tid,
		.type = EVENT_FAULT,
		.cpu = fault->cpu,
	};

	memcpy(event.comm, comm, COMM_LEN - 1);
	return event;
}

struct fault event__to_fault(const struct event *event)
{
	return (struct fault){
		.tai = event->tai,
		.address = event->arg[0],
		.ip = event->arg[1],
		.err = event->arg[2],
		.seq = event->arg[3],
		.cpu = event->cpu,
	};
}

struct event event__of_change(const struct change *change, u32 pid)
{
	struct event event = {
		.tai = change->tai,
		.arg = { change->start, change->pages * PAGE_BYTES, change->prot, change->call },
		.pid = pid,
		.tid = change->tid,
		.type = call__unmaps(change->call) ? EVENT_UNMAP : EVENT_PROTECT,
		.cpu = change->cpu,
	};

	if (change->call == CALL_MMAP)
		event.type = EVENT_MAP;
	memcpy(event.comm, change->comm, COMM_LEN - 1);
	return event;
}

const char *event_type__name(u16 type)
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

const char *call__name(u64 call)
{
	static const char *const names[] = {
		[CALL_MMAP] = "mmap",
		[CALL_MUNMAP] = "munmap",
		[CALL_MREMAP] = "mremap",
		[CALL_BRK] = "brk",
		[CALL_SHMDT] = "shmdt",
		[CALL_MPROTECT] = "mprotect",
		[CALL_PKEY_MPROTECT] = "pkey_mprotect",
		[CALL_DONTFORK] = "madvise",
		[CALL_DOFORK] = "madvise",
		[CALL_GUARD] = "madvise",
		[CALL_KILL] = "kill",
		[CALL_TKILL] = "tkill",
		[CALL_TGKILL] = "tgkill",
		[CALL_SIGQUEUE] = "rt_sigqueueinfo",
		[CALL_TGSIGQUEUE] = "rt_tgsigqueueinfo",
		[CALL_PIDFD_SEND] = "pidfd_send_signal",
	};

	return call < ARRAY_SIZE(names) && names[call] ? names[call] : "unknown";
}

struct prot_text prot_text(u64 prot)
{
	return (struct prot_text){ { prot & MAPPING_READ ? 'r' : '-',
				     prot & MAPPING_WRITE ? 'w' : '-',
				     prot & MAPPING_EXEC ? 'x' : '-' } };
}
