/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The layout of format 1, which stored these structs as they are, on x86-64 only. It is frozen.
 *
 * A counters record is four 64-bit counts, with no section around them. A handled record is a host
 * section, and for each site a handled section and, if known, its module section. An event block
 * has no `machine`, and a module event's data is as in section 11 below.
 *
 * A section is a 16-bit type, a 16-bit scope, a 32-bit size, and that many bytes, padded to a
 * multiple of 8. The scope says whose evidence it is: 0 the victim, 1 its parent, 2 a thread of
 * its own that sent a signal, 3 another process that did. A reversed path is its components, last
 * first, each ending in NUL.
 *
 *  1 victim       struct v1_victim
 *  2 signal       struct v1_signal: the handlers that may be open, outermost
 *                 first; then the signal or exit that ended the thread
 *  3 faults       struct v1_fault[], of the signal before; a full ring of 64
 *                 starts at index nr_faults % 64
 *  4 branches     struct v1_branch[], of the signal before, newest first
 *  5 memory       a 64-bit address, and the bytes there
 *  6 mapping      struct v1_mapping, and a reversed path
 *  7 changes      struct v1_change[]
 *  8 call stack   struct v1_call_stack, and the stack's bytes; it belongs to
 *                 the change with the same time
 *  9 cgroup       a reversed path
 * 10 sender       struct v1_sender
 * 11 module       struct v1_module, and a path ending in NUL
 * 12 host         struct v1_host
 * 13 events       for each: struct v1_event, then its data
 * 14 JIT symbols  for each: 64-bit start and size, a name ending in NUL
 * 15 clock steps  for each: the 64-bit times before and after, oldest first
 * 16 exe          a path ending in NUL
 * 17 site         struct v1_site
 * 18 tracepoint   a 32-bit id, then the name and the tracefs format, each
 *                 ending in NUL
 * 19 handled      struct v1_handled
 */
#ifndef SEGVMON_FORMAT_FORMAT_1_H
#define SEGVMON_FORMAT_FORMAT_1_H

#include "model/codes.h"
#include "model/module.h"

#define V1_PAGE_SIZE   4096ULL
#define V1_NR_REGS     21
#define V1_FAULT_RING  64
#define V1_CHANGE_RING 128
#define V1_STACK_ALIGN 64ULL

enum v1_section_type {
	V1_VICTIM = 1,
	V1_SIGNAL,
	V1_FAULTS,
	V1_BRANCHES,
	V1_MEMORY,
	V1_MAPPING,
	V1_CHANGES,
	V1_CALL_STACK,
	V1_CGROUP,
	V1_SENDER,
	V1_MODULE,
	V1_HOST,
	V1_EVENTS,
	V1_JIT_SYMBOLS,
	V1_CLOCK_STEPS,
	V1_EXE,
	V1_SITE,
	V1_TRACEPOINT,
	V1_HANDLED,
};

enum v1_scope { V1_OF_VICTIM, V1_OF_PARENT, V1_OF_SIBLING, V1_OF_OUTSIDER, V1_NR_SCOPES };

struct v1_section {
	u16 type, scope;
	u32 size; /* of what follows, less the padding to 8 bytes */
};

enum v1_victim_flag {
	V1_THREAD_OLD = 1 << 0,
	V1_PROCESS_OLD = 1 << 1,
	V1_FORKED = 1 << 2,
	V1_NO_HISTORY = 1 << 3,
	V1_NO_CHANGES = 1 << 4,
	V1_MAPS_WALKED = 1 << 5,
	V1_MAPS_THINNED = 1 << 6,
	V1_COMPAT = 1 << 7,
	V1_CERTAIN = 1 << 8,
	V1_HUNG = 1 << 9,
};

struct v1_victim {
	u64 start_time, thread_since, process_since, thread_pointer, blocked;
	u32 pid, tid, ns_pid, ns_tid, uid, parent_pid, nr_threads, nr_changes, flags, shed;
	s32 exit_status;
	u32 local_pid;
	char process_comm[COMM_LEN], comm[COMM_LEN];
};

struct v1_signal {
	u64 tai, info[2], trap_details[3], altstack, altstack_size, regs[V1_NR_REGS];
	u64 prior_tai, prior_ip, prior_sp;
	s32 prior_signo;
	u32 prior_flags;
	s32 signo, code;
	u32 cpu, flags, nr_faults;
	u8 code_len, send_call, reserved[2], code_bytes[16];
};

struct v1_fault {
	u64 tai, address, ip;
	u32 seq;
	u16 cpu, code;
};

struct v1_branch {
	u64 from, to, flags;
};

struct v1_file {
	u64 ino, size, mtime;
	u32 dev, fs_magic;
};

struct v1_mapping {
	u64 start, end, offset;
	struct v1_file file;
	u32 flags, reserved;
};

struct v1_change {
	u64 tai, start, ip;
	u32 pages, tid, ns_tid;
	u16 cpu;
	u8 call_and_flags; /* the call, and above it the first four of enum change_flag */
	u8 prots; /* the new, and above it the old */
	char comm[COMM_LEN];
};

struct v1_call_stack {
	u64 tai, regs[V1_NR_REGS];
	u32 size, pid;
};

struct v1_sender {
	u64 tai, regs[V1_NR_REGS];
	u32 pid, tid, ns_tid, uid;
	s32 signo;
	u32 call;
	char comm[COMM_LEN];
};

struct v1_module {
	u64 start, end, offset, loaded, removed;
	struct v1_file file;
	u8 build_id_size, build_id[31];
	u32 owner, flags;
};

struct v1_host {
	u64 recording, stepped_back;
	s32 tai_offset;
	u32 flags, stack_size, reserved, cpu_features[12];
	char name[72], kernel[72], cpu[56], version[40], lbr_status[128];
};

struct v1_event {
	u64 tai, words[4];
	u32 pid, tid;
	u16 type, cpu;
	u32 size;
	char comm[COMM_LEN];
};

struct v1_site {
	u64 id;
	u32 brief, reserved;
};

struct v1_handled {
	u64 start_time, ip;
	u32 pid;
	s32 signo;
	u64 count, first_tai, last_tai;
	s32 code;
	u32 reserved;
	char comm[COMM_LEN];
};

#endif
