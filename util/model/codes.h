/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The numbers that the BPF programs, the model and every file format agree on. They
 * stand in recordings, so one may be added but none may change.
 */
#ifndef SEGVMON_MODEL_CODES_H
#define SEGVMON_MODEL_CODES_H

#include <linux/types.h>

#define COMM_LEN     16
#define HOSTNAME_LEN 65

/* A core has only a file's name. Then ino is a hash of that, and mtime is 0 or the core's. */
#define SIZE_UNKNOWN (~0ULL)

/* What tells a file, as it is now, from any other. */
struct file_id {
	__u64 ino, size, mtime;
	__u32 dev;
	__u32 fs_magic;
};

enum mapping_flag {
	MAPPING_READ = 1 << 0, /* these three are PROT_* */
	MAPPING_WRITE = 1 << 1,
	MAPPING_EXEC = 1 << 2,
	MAPPING_SHARED = 1 << 3,
	MAPPING_FILE = 1 << 4,
	MAPPING_DELETED = 1 << 5,
	MAPPING_EXE = 1 << 6,
	MAPPING_STACK = 1 << 7,
	MAPPING_HEAP = 1 << 8,
	MAPPING_VDSO = 1 << 9,
	MAPPING_SPECIAL = 1 << 10, /* device memory, userfaultfd and the like */
	MAPPING_WRITTEN = 1 << 11, /* it has, or had, private pages */
	MAPPING_SAME_PATH = 1 << 12, /* no path follows: see the mapping before */
	MAPPING_PATH_CUT = 1 << 13,
	MAPPING_MAY_HAVE_GUARDS = 1 << 14,
	MAPPING_DONT_DUMP = 1 << 15,
};

#define MAPPING_PROT (MAPPING_READ | MAPPING_WRITE | MAPPING_EXEC)

enum signal_flag {
	SIGNAL_HAS_HANDLER = 1 << 0,
	SIGNAL_TO_ALTSTACK = 1 << 1, /* the handler switches to the alternate stack */
	SIGNAL_BLOCKS_ITSELF = 1 << 2, /* no SA_NODEFER */
	SIGNAL_FROM_SELF = 1 << 3, /* this thread sent it */
	SIGNAL_AT_DEATH = 1 << 4, /* inferred at exit, not seen delivered */
	SIGNAL_BRANCHES_WIPED = 1 << 5, /* the LBR was on, and empty */
	SIGNAL_SITE_SEEN = 1 << 6, /* the process had taken it at this instruction before */
	SIGNAL_BEGAN_PANIC = 1 << 7, /* its handler returned into the Go panic that was the end */
	SIGNAL_THEN_FORKED = 1 << 8, /* the thread forked while it may have been in the handler */
	SIGNAL_TRAP_INFERRED = 1 << 9, /* its details are worked out from the siginfo */
};

enum call {
	CALL_NONE,
	CALL_MMAP,
	CALL_MUNMAP,
	CALL_MREMAP,
	CALL_BRK,
	CALL_SHMDT,
	CALL_MPROTECT,
	CALL_PKEY_MPROTECT,
	CALL_DONTFORK,
	CALL_DOFORK,
	CALL_GUARD,
	CALL_FREE, /* no system call, but it takes memory away too */
	CALL_KILL = 16,
	CALL_TKILL,
	CALL_TGKILL,
	CALL_SIGQUEUE,
	CALL_TGSIGQUEUE,
	CALL_PIDFD_SEND,
};

enum run_state {
	STATE_RUNNING = 1,
	STATE_SLEEPING,
	STATE_UNINTERRUPTIBLE,
	STATE_STOPPED,
	STATE_EXITING,
};

#define WAIT_WORDS 5

/* The words of glibc's pthread_mutex_t, and its lock word when a thread waits for it. */
enum { MUTEX_LOCK, MUTEX_COUNT, MUTEX_OWNER, MUTEX_USERS, MUTEX_KIND };
#define MUTEX_CONTENDED 2

enum wait_flag {
	WAIT_HAS_TIMEOUT = 1 << 0,
	WAIT_HAS_WORDS = 1 << 1,
};

/* A futex call that can sleep. All zeros is none. */
struct futex_wait {
	__u64 address;
	__u32 command, value, flags;
	__u32 words[WAIT_WORDS]; /* what is at the address: all that matters of a mutex */
};

/* The goroutine that a thread of a Go program was working for. What is not known is zero. */
struct goroutine {
	__u64 sp, ip; /* where the thread left its stack, if it is on another */
	/* These two go with SIGNAL_BEGAN_PANIC. */
	__u64 shift; /* how far its stack has been moved since */
	__u64 panicker; /* a place in the function that the handler made the fault call */
	/* These two are for a runtime that is giving up. */
	__u64 panic; /* the goroutine's newest */
	__u64 all; /* the runtime's slice of goroutines */
};

/* Why a process that took no fatal signal of its own has been captured. Analysis decides. */
enum symptom {
	SYMPTOM_NONE,
	SYMPTOM_RUST_STATUS, /* it exited as Rust does after a panic */
	SYMPTOM_GO_EXIT, /* Go's runtime, and not the program, exited */
	SYMPTOM_SANITIZER_EXIT, /* it failed by an exit that was not libc's */
	SYMPTOM_CONTENDED, /* it was killed while the holder of an awaited mutex waited too */
	SYMPTOM_OVERDUE, /* it was killed after it had been asked to stop */
};

static inline int symptom__is_of_hang(enum symptom symptom)
{
	return symptom == SYMPTOM_CONTENDED || symptom == SYMPTOM_OVERDUE;
}

enum resource {
	RESOURCE_NONE,
	RESOURCE_CPU, /* in seconds */
	RESOURCE_REAL_TIME, /* in microseconds */
	RESOURCE_FILE_SIZE,
};

/* The rlimit that a signal was for. */
struct resource_limit {
	__u64 resource, value;
};

/* In place of how far above its own a cgroup is: the memory controller is on cgroup v1. */
#define IN_OTHER_HIERARCHY 0xffffU

enum stream_kind {
	STREAM_OTHER = 1,
	STREAM_FILE,
	STREAM_TERMINAL,
	STREAM_PIPE,
	STREAM_SOCKET,
	STREAM_CONTAINER_LOG, /* where a pipe led */
};

enum free_flag {
	FREE_BY_REALLOC = 1 << 0,
	FREE_REUSED = 1 << 1, /* the block has been handed out again */
	FREE_FIRST_OF_TWO = 1 << 2, /* it was freed again while it was free */
	FREE_LINK_WRITTEN = 1 << 3, /* it was handed out again with a bad link, the check word */
};

enum free_log_flag {
	FREE_LOG_KEPT = 1 << 0,
	FREE_LOG_OTHER_ALLOCATOR = 1 << 1, /* than glibc's */
	FREE_LOG_BYPASSED = 1 << 2, /* the program has a free() of its own */
};

enum heap_walk_flag {
	HEAP_WALK_FROM_START = 1 << 0, /* of a heap, to the damage; so it took no stale header */
	HEAP_WALK_ARENA_BUSY = 1 << 1, /* a thread may have been changing the damaged heap */
	HEAP_WALK_AT_TOP = 1 << 2, /* the word is the size of the heap's unused top */
	HEAP_WALK_WHOLE = 1 << 3, /* it went through the heap, and found no damage */
};

#define HEAP_THREADS 2 /* the crashed one, and the first */

/* Where the allocator's data seemed to be. What was not found is 0. */
struct heap_roots {
	__u64 tcaches[HEAP_THREADS], arenas[HEAP_THREADS];
	__u64 log_flags;
	__u64 last_freed; /* by the crashed thread, with --heap */
	/* From a walk of the chunks: the last whose header is sound, and the word that is not. */
	__u64 sound_chunk, damaged_word, walk_flags;
	__u64 earlier_chunk; /* the one before the sound one */
};

enum event_type {
	EVENT_FAULT = 1,
	EVENT_SIGNAL,
	EVENT_MAP,
	EVENT_UNMAP,
	EVENT_PROTECT,
	EVENT_FORK,
	EVENT_EXEC,
	EVENT_EXIT,
	EVENT_OFF_CPU,
	EVENT_TRACEPOINT,
	EVENT_LOST,
	EVENT_INHERIT_MISS,
	EVENT_CLOCK,
	EVENT_MODULE,
	NR_EVENT_TYPES,
};

#endif
