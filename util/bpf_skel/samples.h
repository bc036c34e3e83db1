/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The wire: what the BPF programs send to the recorder. None of it reaches a file, so it can
 * change freely. record/assembly/ reads it.
 */
#ifndef SEGVMON_SAMPLES_H
#define SEGVMON_SAMPLES_H

#ifndef __bpf__
#include <linux/types.h>
#include <stdbool.h>
#endif

#include "../arch/wire.h"
#include "../model/codes.h"

#define CODE_BYTES	 16
#define FAULT_RING	 64
#define CHANGE_RING	 128
#define CALL_STACK_ALIGN 64ULL /* an aligned copy takes half the time */
#define CALL_STACK_SIZE	 (2048 + CALL_STACK_ALIGN)
#define MAX_BRANCHES	 32

/* Sections: the evidence of one crash. */

enum section_type {
	SECTION_VICTIM = 1,
	SECTION_SIGNAL,
	SECTION_FAULTS, /* of the signal before it */
	SECTION_BRANCHES, /* likewise */
	SECTION_MEMORY,
	SECTION_MAPPING,
	SECTION_BUILD_ID, /* of the mapping before it */
	SECTION_CHANGES,
	SECTION_CALL_STACK,
	SECTION_CGROUP, /* one for each hierarchy */
	SECTION_SENDER,
	SECTION_WAIT, /* of the signal before it */
	SECTION_OPERAND, /* memory that a register points to */
	/* The context: context-samples.h. */
	SECTION_THREAD_LIST,
	SECTION_THREAD,
	SECTION_SURROUNDINGS,
	SECTION_DIRECTORY,
	SECTION_ARGUMENTS,
	SECTION_STREAM,
	SECTION_OUTPUT,
	SECTION_POINTEES,
	SECTION_ENVIRONMENT, /* its whole size in a word, and some of it; never stored */
	SECTION_HEAP, /* struct heap_roots */
	SECTION_FREE, /* struct free_entry */
	SECTION_CHASE, /* struct chase_roots */
	SECTION_GUARDED, /* struct guard_record */
};

/* Whose evidence a section is. */
enum scope {
	SCOPE_VICTIM,
	SCOPE_PARENT, /* the process that the victim was forked from */
	SCOPE_SIBLING, /* a thread of the victim that sent a signal */
	SCOPE_OUTSIDER, /* another process that did */
	SCOPE_OTHER_THREAD, /* a thread of the victim that did not crash */
	SCOPE_DEEP_STACK, /* the victim, beyond --stack-size */
	SCOPE_SCRIPT, /* the interpreted frames of any thread of the victim */
	SCOPE_GOROUTINES, /* those of the victim that are on no thread */
	SCOPE_SOURCE, /* the text of a script, which the recorder blanks */
	SCOPE_WIDE_SOURCE, /* the same, with two bytes to a character */
	NR_SCOPES,
};

struct section {
	__u16 type;
	__u16 scope;
	__u32 size; /* of what follows, less the padding to 8 bytes */
};

/* In the kernel's order; arch/ names them. */
struct regs {
	__u64 r[NR_REGS];
};

enum victim_flag {
	VICTIM_THREAD_OLD = 1 << 0, /* it ran before it was watched */
	VICTIM_PROCESS_OLD = 1 << 1,
	VICTIM_FORKED = 1 << 2, /* and has not run exec since */
	VICTIM_NO_HISTORY = 1 << 3, /* the thread got no storage */
	VICTIM_NO_CHANGES = 1 << 4, /* the process got none */
	VICTIM_MAPS_WALKED = 1 << 5, /* the walk reached the end and nothing was shed */
	VICTIM_MAPS_THINNED = 1 << 6, /* far-off data mappings were left out */
	VICTIM_COMPAT = 1 << 7, /* a 32-bit process */
	VICTIM_CERTAIN = 1 << 8, /* a crash, whatever the open handlers turn out to be */
	VICTIM_HUNG = 1 << 9, /* killed after a long stay in a handler */
	VICTIM_RUNS_SKIPPED = 1 << 10, /* the kernel skipped a hook, perhaps for this process */
	VICTIM_EXECED = 1 << 11, /* it ran exec; the last signal has signo 0 */
	VICTIM_ENDED_BY_OTHER = 1 << 12, /* with its process; signo is 0 if by no signal */
	VICTIM_THREAD_ALONE = 1 << 13, /* seccomp killed it, and its process lives on */
	VICTIM_OOM_KILLED = 1 << 14,
	VICTIM_MAPS_SKIPPED = 1 << 15, /* so was far-off code, which the recorder knows of */
	VICTIM_UNDUMPABLE = 1 << 16,
};

#define VICTIM_SYMPTOM_SHIFT 24 /* the flags from here up are an enum symptom */

/* Who sent a signal. All zeros is nobody. */
struct sender_id {
	__u64 tai;
	__u32 pid, tid, ns_tid, uid;
	__s32 signo;
	__u32 call;
	char comm[COMM_LEN];
};

/* How a process has been told to end. */
struct stop_requests {
	struct sender_id asker; /* of the first SIGTERM that it blocked or handled */
	struct sender_id killer; /* of the SIGTERM or SIGKILL that ends it */
};

/* The cgroup's limit that an OOM kill was for. All zeros if none was reached. */
struct memory_limit {
	__u64 bytes;
	__u64 levels_up; /* from the victim's own cgroup */
};

struct victim {
	__u64 start_time; /* with pid, a handle that is never reused */
	__u64 thread_since; /* where the fault history begins */
	__u64 process_since; /* where the map history begins */
	__u64 thread_pointer;
	__u64 exit_futex; /* where the kernel wakes those who join it */
	__u64 blocked; /* the signal mask at death */
	__u64 environment; /* where it begins, near the top of the first stack */
	struct memory_limit limit; /* with VICTIM_OOM_KILLED */
	struct resource_limit rlimit;
	struct stop_requests stop; /* with the symptoms of a hang */
	struct goroutine goroutine;
	__u32 pid, tid, ns_pid, ns_tid;
	__u32 uid;
	__u32 parent_pid; /* with VICTIM_FORKED, who forked it */
	__u32 nr_threads;
	__u32 nr_changes; /* since process_since; the ring holds the last ones */
	__u32 flags;
	__u32 shed, context_shed; /* sections that found no room */
	__u32 reserved;
	__s32 exit_status; /* as wait() gives it */
	__u32 local_pid; /* in the recorder's pid namespace, or 0 */
	char process_comm[COMM_LEN];
	char comm[COMM_LEN];
};

/* The last signal of any number that went to a handler. */
struct prior_signal {
	__u64 tai, ip, sp;
	__u32 signo, flags;
};

/* A delivery, or with signo 0 the thread's exit or exec. */
struct signal {
	__u64 tai;
	__u64 info[2]; /* siginfo's union: an address, or a pid and a uid */
	__u64 trap_details[NR_WIRE_TRAP_DETAILS]; /* raw, and often stale */
	__u64 altstack, altstack_size;
	struct regs regs;
	struct prior_signal prior;
	__s32 signo, code;
	__u32 cpu, flags;
	__u32 nr_faults; /* since thread_since */
	__u8 code_len;
	__u8 send_call; /* enum call, with SIGNAL_FROM_SELF */
	__u16 reserved;
	__u8 code_bytes[CODE_BYTES];
};

struct fault {
	__u64 tai, address, ip;
	__u32 seq; /* counts this thread's faults from 0 */
	__u16 cpu, err;
};

struct branch {
	__u64 from, to, flags;
};

struct memory_head {
	__u64 address;
	__u64 is_undumpable; /* its mapping is marked MADV_DONTDUMP */
	/* the bytes follow */
};

struct mapping {
	__u64 start, end, offset;
	struct file_id file;
	__u32 flags;
	__u32 reserved;
	/* the path follows: its components, last first, each ending in NUL */
};

struct seen_build_id {
	__u64 size; /* in the file, which may be more than there is room for */
	__u8 bytes[32];
};

/* Whether the sender supplies the whole siginfo, and so can forge its code. */
static inline bool call_queues_siginfo(enum call call)
{
	return call == CALL_SIGQUEUE || call == CALL_TGSIGQUEUE || call == CALL_PIDFD_SEND;
}

static inline bool call_sends_signal(enum call call)
{
	return call == CALL_KILL || call == CALL_TKILL || call == CALL_TGKILL ||
	       call_queues_siginfo(call);
}

static inline bool call_unmaps(enum call call)
{
	return call == CALL_MUNMAP || call == CALL_MREMAP || call == CALL_BRK || call == CALL_SHMDT;
}

/* Packed so that the ring fits in 8 KiB, the most that task storage can hold. */
struct change {
	__u64 tai, start, ip;
	__u32 pages;
	__u32 tid, ns_tid;
	__u16 cpu;
	__u8 call : 4;
	__u8 was_file : 1; /* these describe the first mapping in the range */
	__u8 was_written : 1;
	__u8 spans : 1; /* the range goes on past that mapping */
	__u8 maybe : 1; /* an mremap, which may have grown in place */
	__u8 prot : 4;
	__u8 old_prot : 4;
	char comm[COMM_LEN];
};

struct call_stack {
	__u64 tai; /* equal to its change's */
	struct regs regs;
	__u32 size;
	__u32 pid;
	__u8 bytes[CALL_STACK_SIZE]; /* the first size, from the stack pointer rounded down */
};

struct sender {
	struct sender_id id;
	struct regs regs;
};

/* Samples: what travels through the rings. */

enum ring_kind {
	RING_CRASH, /* each sample wakes the reader */
	RING_EVIDENCE, /* a crash's stacks and mappings, which must not crowd out the next */
	RING_BULK,
	RING_CONTEXT, /* the other threads, the last words and the like, which are worth least */
	NR_RINGS,
};

enum sample_type {
	SAMPLE_DOORBELL, /* no payload: only wakes the reader */
	SAMPLE_CRASH, /* sections: the victim and its signals; comes last */
	SAMPLE_EVIDENCE, /* one section */
	SAMPLE_LASTING, /* one section that stays with the process */
	SAMPLE_CONTEXT, /* one section, for the crash of its process */
	SAMPLE_MODULE,
	SAMPLE_EVENT,
	SAMPLE_FAULTS, /* union batch_entry[] */
};

struct sample {
	__u64 tai;
	__u64 start_time;
	__u32 pid, tid;
	__u16 type, cpu;
	__u32 size; /* of the payload */
};

struct module_sample {
	__u64 root; /* equal for processes with the same root directory */
	__u64 removed; /* the time of the change that unmaps it, or 0 */
	__u32 local_pid;
	__u32 old; /* mapped before the recording began */
	struct mapping mapping;
};

/* One of the stream that `script` prints. */
struct event_sample {
	union {
		struct {
			__u64 address, ip, err, seq;
		} fault;
		struct {
			__u64 signo, code, address, ip;
		} signal;
		struct {
			__u64 start, length, prot, call;
		} change; /* EVENT_MAP, EVENT_UNMAP and EVENT_PROTECT */
		struct {
			__u64 parent_pid, parent_tid, parent_start_time, local_pid;
		} fork; /* EVENT_INHERIT_MISS too, with no start time */
		struct {
			__u64 unused[3], local_pid;
		} exec;
		struct {
			__u64 wait_status, process_ended, capture_may_follow;
			__u32 parent_pid, grandparent_pid;
		} exit;
		struct {
			__u64 duration, preempted, from_cpu, exiting;
		} off_cpu;
		struct {
			__u64 id, unused[2], exiting;
		} tracepoint;
		struct {
			__u64 crashes, faults, other, unused;
		} lost;
		struct {
			__u64 tai_before, tai_after, unused[2];
		} clock;
	};
	char comm[COMM_LEN];
	__u32 type;
	__u32 reserved;
};

union batch_entry {
	struct fault fault;
	struct { /* whose faults follow */
		__u64 zero;
		__u32 pid, tid;
		char comm[COMM_LEN];
	} thread;
};

#endif
