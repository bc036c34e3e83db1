/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of the BPF programs, and the state that they share with the recorder. */
#ifndef SEGVMON_BPF_SKEL_SHARED_H
#define SEGVMON_BPF_SKEL_SHARED_H

#include "../runtimes/object-map.h"
#include "samples.h"

#define MAX_SITES	8192
#define BATCH_ENTRIES	127
#define MAX_TRACEPOINTS 64

/* Shared memory, one for each CPU. */
struct cpu_state {
	__u64 written, consumed; /* bytes of the bulk ring, for --block */
	__u64 owner[3]; /* ids and comm in the batch's last thread entry */
	__u32 nr_entries, nr_faults;
	__u64 is_adding;
	struct sample sample;
	union batch_entry batch[BATCH_ENTRIES];
} __attribute__((aligned(64)));

enum loss {
	LOST_CRASH,
	LOST_FAULT,
	LOST_EVIDENCE,
	LOST_EVENT,
	LOST_STORAGE,
	NR_LOSSES,
};

/* Handled signals, counted by site. */
struct site_key {
	__u64 start_time, ip;
	__u32 pid;
	__s32 signo;
};

struct site_count {
	__u64 count, first_tai, last_tai;
	__s32 code;
	__u32 local_pid;
	char comm[COMM_LEN];
};

struct site_slot {
	__u64 tag; /* a hash of the key; 0 if the slot is free */
	struct site_key key;
	struct site_count count;
};

enum process_state_flag {
	PROCESS_IGNORED = 1 << 0, /* the recorder itself */
	PROCESS_YOUNG = 1 << 1, /* watched since its fork or exec */
	PROCESS_FORKED = 1 << 2,
	PROCESS_NO_CHANGES = 1 << 3,
	PROCESS_MISSED_FAULTS = 1 << 4, /* one of its threads once got no storage */
};

/* In the group leader's task storage. With TARGET_TASKS, having one is being a target. */
struct process_state {
	__u64 since;
	__u64 parent_start_time;
	__u64 last_sender; /* when a sender's evidence was last pushed */
	__u64 loader, loader_size; /* the code of glibc's ld.so, if its exec was seen */
	__u32 flags;
	__u32 reported;
	__u32 handoff_tid, handed_off;
	__s32 handoff_signo;
	__u32 parent_pid;
	__u32 nr_bystanders; /* threads that were ended by another, and may be in a handler */
	__u32 dying; /* one of its threads has been captured, and all are ending */
	__u32 novel_stacks, repeated_stacks; /* the bytes that the others have pushed */
	__u32 script_bytes; /* and those that all have, of interpreted frames */
	__u32 nr_records; /* crashes that it has survived */
	__u32 killer_tid; /* the kernel has sent SIGKILL, while this task ran */
	struct memory_limit limit; /* that its cgroups were at, then */
	struct stop_requests stop;
	__s32 nr_asked_children; /* that have outlived a SIGTERM, and not ended by themselves */
	__u32 exit_is_judged;
	__u8 is_asked_child, has_killer, kill_is_judged;
};

/* The programs that a capture goes through, in this order, by tail calls. */
enum stage {
	STAGE_PLAN,
	STAGE_EVIDENCE,
	STAGE_OWN_SCRIPT,
	STAGE_POINTEES,
	STAGE_THREADS,
	STAGE_OTHER_SCRIPTS,
	STAGE_CONTEXT,
	STAGE_SEND,
	NR_STAGES,
};

enum target_kind {
	TARGET_ALL,
	TARGET_TASKS,
	TARGET_USER,
	TARGET_CGROUP,
};

/* The globals that both sides use. */
struct bpf_shared {
	__u32 enabled;
	__u32 doorbell_rung, sites_dirty; /* cleared by the reader */
	__u32 files_are_missing; /* the reader has lately failed to open one */
	__u64 lost[NR_LOSSES];
	__u64 handled_without_site;
	__u64 deliveries; /* of watched signals; --block waits on it */
};

#define MAX_DYNAMIC_FIELDS 8

struct tracepoint_layout {
	__u32 id; /* a hash of the name and format, so that it means the same in any recording */
	__u16 fixed_size, nr_dynamic;
	__u16 dynamic[MAX_DYNAMIC_FIELDS]; /* offsets of the __data_loc words */
};

/* The options, read-only once loaded, so that the verifier drops what is off. */
struct bpf_config {
	__u64 signals; /* bit N-1 for signal N */
	__u64 only_when_fatal; /* those of them whose handlers are not followed */
	__u64 cgroup_id;
	__u64 block_above; /* bulk bytes in a ring at which to hold the target; 0 is never */
	__u64 off_cpu_ns;
	__u64 vm_maybe_guard; /* this kernel's VM_MAYBE_GUARD, or 0 */
	__u32 page_size, code_bits;
	__u32 word_type; /* the id of any struct of the kernel's that starts with a 64-bit number */
	__u32 target, uid;
	__u32 pidns_inum;
	__u32 stack_size, deep_stack_size, sigframe_size;
	__u32 source_size; /* of the texts of a crashed thread's scripts, in the ring */
	__u8 faults, all_faults, stream, lbr;
	struct tracepoint_layout tracepoints[MAX_TRACEPOINTS];
	struct object_map objects;
};

#endif
