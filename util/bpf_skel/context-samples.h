/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The wire structs for a crash's context: the other threads, the process's surroundings
 * and its last words. They travel in a ring of their own, so they crowd out no other evidence.
 */
#ifndef SEGVMON_BPF_SKEL_CONTEXT_SAMPLES_H
#define SEGVMON_BPF_SKEL_CONTEXT_SAMPLES_H

#include "samples.h"

#define MAX_ARGUMENT_BYTES  4096
#define LAST_WORDS_BYTES    4096
#define TERMINAL_RING_BYTES 4096

/* A SECTION_THREAD_LIST has one of these for each thread that the crashed one found. */
struct thread_entry {
	__u64 exit_futex;
	__u32 tid, ns_tid;
	__s32 syscall;
	__u32 state; /* enum run_state */
	char comm[COMM_LEN];
};

/* Another thread in full. Its stack follows, in sections of SCOPE_OTHER_THREAD. */
struct thread_sample {
	struct thread_entry entry;
	__u64 thread_pointer;
	struct regs regs;
	struct futex_wait wait;
};

struct surroundings {
	__u64 uptime, rss;
	__u32 parent_pid, parent_local_pid;
	char parent_comm[COMM_LEN];
	char hostname[HOSTNAME_LEN];
};

struct arguments {
	__u64 size; /* of all of them */
	/* the first bytes follow */
};

/* A SECTION_POINTEES is a series of these. The bytes follow each, padded to a multiple of 8. */
struct piece {
	__u64 address, size;
};

/* What the process's standard error, or its standard output, is. Its SECTION_OUTPUTs follow. */
struct stream_head {
	__u64 nr_written; /* by the process, to any file; ~0 if unknown */
	__u64 position; /* in a file; of a pipe, the count of its buffers */
	__u64 ino; /* these two are of a file */
	__u32 dev;
	__u16 kind; /* enum stream_kind */
	__u8 fd;
	__u8 init_fds; /* a bit for each standard stream of its pid 1 that is this pipe too */
	/* a file's path follows, as a mapping's does */
};

struct terminal_ring {
	/* How many bytes had ever gone into it, before and after the copy. */
	__u64 head, head_after;
	__u8 bytes[TERMINAL_RING_BYTES];
};

/* A SECTION_OUTPUT's scope says where in the kernel its bytes were. Oldest first. */
enum output_place {
	OUTPUT_TERMINAL_RING,
	OUTPUT_EARLIER_BUFFER,
	OUTPUT_LAST_BUFFER,
	OUTPUT_LONE_BUFFER, /* the last, with some before it that were not copied */
};

#endif
