/* SPDX-License-Identifier: GPL-2.0-only */
/* A process at one moment, with no verdict in it, whatever source, format or CPU it came from. */
#ifndef SEGVMON_MODEL_SNAPSHOT_H
#define SEGVMON_MODEL_SNAPSHOT_H

#include "model/chase.h"
#include "model/context.h"
#include "model/event.h"
#include "model/heap.h"
#include "model/metadata.h"
#include "model/invocation.h"

enum process_flag {
	PROCESS_OLD = 1 << 0, /* it ran before it was watched */
	PROCESS_IS_FORK = 1 << 1, /* and has not run exec since */
	PROCESS_COMPAT = 1 << 2, /* a 32-bit process */
	PROCESS_CHANGES_MISSING = 1 << 3, /* it got no storage for them */
	PROCESS_CHANGES_DROPPED = 1 << 4, /* it made more than are kept */
	PROCESS_MAPS_WALKED = 1 << 5, /* the walk reached the end and nothing was shed */
	PROCESS_MAPS_THINNED = 1 << 6, /* far-off data mappings were left out */
	PROCESS_CLOCK_STEPPED = 1 << 7, /* earlier times have been moved onto the new clock */
	PROCESS_ABRIDGED = 1 << 8, /* past --site-limit: most evidence was left out */
	PROCESS_RUNS_SKIPPED = 1 << 9, /* the kernel skipped a hook, perhaps for this process */
	PROCESS_OOM_KILLED = 1 << 10,
	PROCESS_MAPS_SKIPPED = 1 << 11, /* far-off code is known only if it was seen being loaded */
	PROCESS_WITHHELD = 1 << 12, /* values were left out, since they were not to be dumped */
	PROCESS_UNDUMPABLE = 1 << 13, /* none of its memory was to be */
	PROCESS_ECHOES_CHILD = 1 << 14, /* it sent itself what had just killed its child */
};

struct process {
	u64 start_time; /* with pid, a handle that is never reused */
	u64 since; /* where its history of changes begins */
	u64 location; /* its site, with --site-limit */
	u32 pid, ns_pid;
	u32 local_pid; /* in the recorder's pid namespace, or 0 */
	u32 parent_pid; /* with PROCESS_IS_FORK, who forked it */
	u32 uid;
	u32 nr_threads;
	u32 nr_changes; /* in its history; only the last ones are listed */
	u32 nr_shed; /* pieces of evidence that found no room */
	u32 flags;
	int wait_status;
	char comm[COMM_LEN];
	const char *exe; /* or NULL */
	char *cgroup; /* owned, or NULL */
};

enum thread_flag {
	THREAD_OLD = 1 << 0, /* it ran before it was watched */
	THREAD_NO_HISTORY = 1 << 1, /* it got no storage */
	THREAD_CRASHED = 1 << 2, /* for certain, whatever its open handlers turn out to be */
	THREAD_ENDED_BY_OTHER = 1 << 3, /* another thread or process ended it */
	THREAD_EXECED = 1 << 4,
	THREAD_DIED_ALONE = 1 << 5, /* its process went on */
	THREAD_HAS_STACK = 1 << 6, /* some of that is in the memory */
};

/* What is not known is zero. */
struct thread {
	u32 tid, ns_tid;
	u32 flags;
	char comm[COMM_LEN];
	u64 thread_pointer;
	u64 exit_futex; /* where the kernel wakes those who join it */
	struct goroutine goroutine;

	/* Where it is. For a thread that has deliveries, each of those says so instead. */
	enum run_state state;
	s64 syscall; /* the number of the one that it is in, or -1 */
	struct registers regs;
	struct futex_wait wait;

	/* The handlers that may be open, outermost first; then the signal or exit that ended it. */
	VEC(struct delivery) deliveries;
	u64 blocked; /* the signal mask at its end */
	u64 since; /* where its history of faults begins */
	VEC(struct event) events; /* off-CPU spans and tracepoints */
};

/* Another thread or process that sent the process a watched signal. */
struct signal_sender {
	u64 tai;
	u32 pid, tid, ns_tid, uid;
	int signo;
	enum call call;
	char comm[COMM_LEN];
	struct registers regs;
	struct space space; /* its stack; and if it is another process, its code */
};

struct jit_symbol {
	u64 start, size;
	const char *name;
};

/* An entry in the .symtab of a file that ran, which a reader's copy may have been stripped of. */
struct noted_symbol {
	u64 ino; /* these two are of its file */
	u32 dev;
	u32 is_local;
	u64 start, size;
	const char *name;
};

struct thread_invocation {
	u32 tid;
	struct invocation invocation;
};

/* It points into the bytes that it was decoded from, which must outlive it. */
struct snapshot {
	struct host host;
	struct process process;
	u64 taken; /* when, if no thread has ended; or 0 */
	/* First those that crashed, or may have, and so have deliveries; then the rest, by tid. */
	VEC(struct thread) threads;
	size_t nr_ended;
	struct space space;
	VEC(struct signal_sender) senders;
	VEC(struct map_change) changes; /* oldest first */
	VEC(struct jit_symbol) jit_symbols;
	struct tracepoint_formats formats;
	struct process_context context;
	struct last_words last_words;
	struct heap_evidence heap;
	struct chase_evidence chase;
	VEC(struct thread_invocation) invocations; /* only from format 2; innermost first */
	VEC(struct noted_symbol) noted_symbols;
};

#define snapshot__for_each_ended(pos, snapshot)           \
	for (struct thread *pos = (snapshot)->threads.at; \
	     pos && pos < (snapshot)->threads.at + (snapshot)->nr_ended; pos++)

#define snapshot__for_each_other(pos, snapshot)                                           \
	for (struct thread *pos = (snapshot)->threads.nr ?                                \
					  (snapshot)->threads.at + (snapshot)->nr_ended : \
					  NULL;                                           \
	     pos && pos < (snapshot)->threads.at + (snapshot)->threads.nr; pos++)

/* Adds a thread that is to get deliveries. There must be no other kind yet. */
struct thread *snapshot__add_ended(struct snapshot *snapshot);
void thread__exit(struct thread *thread);
void snapshot__exit(struct snapshot *snapshot);

/* NULL if it is not known. */
static inline const char *thread__name(const struct thread *thread)
{
	return *thread->comm ? thread->comm : NULL;
}

static inline const struct delivery *thread__end(const struct thread *thread)
{
	return vec__last(&thread->deliveries);
}

static inline const struct thread *snapshot__last_ended(const struct snapshot *snapshot)
{
	return &snapshot->threads.at[snapshot->nr_ended - 1];
}

/* Where the stack that @delivery interrupted was copied from. Go moves stacks. */
static inline u64 thread__sp_of(const struct thread *thread, const struct delivery *delivery)
{
	return delivery->sp + (delivery->flags & SIGNAL_BEGAN_PANIC ? thread->goroutine.shift : 0);
}

/* Whether some of its stack, mappings or history was shed, or left out by --site-limit. */
static inline bool snapshot__lost_evidence(const struct snapshot *snapshot)
{
	return snapshot->process.nr_shed || (snapshot->process.flags & PROCESS_ABRIDGED);
}

/* The same of its heap, its other threads and its interpreter's frames. */
static inline bool snapshot__lost_context(const struct snapshot *snapshot)
{
	return snapshot->context.nr_shed || (snapshot->process.flags & PROCESS_ABRIDGED);
}

/* When it ended, or was looked at. */
static inline u64 snapshot__tai(const struct snapshot *snapshot)
{
	return snapshot->nr_ended ? thread__end(snapshot->threads.at)->tai : snapshot->taken;
}

/* Whether it is a crash for certain. */
bool snapshot__is_certain(const struct snapshot *snapshot);
/* Whether it takes an unwinder to tell if this is a crash, or which signal began it. */
bool snapshot__needs_unwinding(const struct snapshot *snapshot);
/* How many different faults its deliveries hold. */
size_t snapshot__count_faults(const struct snapshot *snapshot);
/* The time of the earliest thing in it. */
u64 snapshot__first_tai(const struct snapshot *snapshot);
/* Gives the pid, registers and stack of @stack to the changes that were made at its time. */
void snapshot__join_stack(struct snapshot *snapshot, const struct map_change *stack);
/* Sorts the changes as the kernel gave them, less repeats and what a parent did after the fork. */
void snapshot__settle_changes(struct snapshot *snapshot);

#endif
