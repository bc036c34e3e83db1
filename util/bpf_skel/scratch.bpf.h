/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The programs' working memory. A program claims a scratch and hands its parts to the
 * functions that need them; nothing in it outlives the run. Loop state lives here
 * and not on the stack, where the verifier would follow every value of it.
 */
#ifndef SEGVMON_SCRATCH_BPF_H
#define SEGVMON_SCRATCH_BPF_H

#include "mappings.bpf.h"
#include "objects.bpf.h"

#define MAX_LISTED  2048 /* threads; any beyond it still list themselves */
#define MAX_DUE	    32
#define MAX_HOLDERS 24

/* The threads that hold a mutex that another waits for, and those that they join. */
struct holders {
	u32 ns_tids[MAX_HOLDERS];
	u32 nr;
	u32 one_waits; /* as well; so there may be a cycle */
	struct regs regs; /* these two are of the thread in hand */
	struct futex_wait wait;
};

/* Goes through the threads of the current process. */
struct thread_list {
	u64 head, node; /* of the kernel's list */
	u64 nr_written; /* by those so far, to any file */
	u64 due[MAX_DUE]; /* the tasks whose snapshots are to be pushed */
	u64 shape; /* of the stack in hand */
	u32 nr_batched, nr_due, nr_done;
	u32 lives_on; /* the process does */
	struct holders holders; /* only in a hang */
};

/* Goes through the interpreted frames of the threads that are due in a list. */
struct script_walk {
	u64 salt; /* tells the process's objects from any other's */
	u32 next_due;
	u32 spent, budget; /* of the thread in hand, in bytes */
	u32 source_left; /* for the texts of scripts, which have a budget apart */
	u32 scope; /* of what is planned */
	u32 has_frames; /* it has turned out to, so this is its second walk, which copies */
	struct plan plan;
	struct object_walk objects;
};

/* Where the search for a Go panic has got to. */
struct go_search {
	struct regs regs;
	u64 frame, ip; /* a frame pointer, and a place in the function that has it */
	u64 shift; /* how far the goroutine's stack has moved since the fault */
};

struct goroutine_walk {
	u64 at; /* the runtime's slice of them, or how far the search for that has got */
	u64 array, nr, id_offset;
	u32 nr_seen, nr_parked;
};

struct scratch {
	u64 claimed;
	u64 captured; /* the task whose stages are running, or 0 */
	u32 user, stage, stages_left;
	u32 is_delivery; /* one that --block waits for */
	u32 keeps_contexts; /* after the last stage */
	struct walk walk;
	struct path_walk path;
	struct plan plan;
	struct range rest_of_stack;
	struct in_use used;
	struct thread_list list;
	struct script_walk script;
	struct go_search go;
	struct goroutine_walk goroutines;
	struct outbox out;
};

/* What most callbacks of bpf_loop() get. */
struct capture_loop {
	void *ctx;
	struct scratch *s;
};

/* Programs interrupt and preempt one another, so each has its own on each CPU. */
enum scratch_user {
	SCRATCH_DELIVER,
	SCRATCH_LOCK,
	SCRATCH_GENERATE,
	SCRATCH_UNLOCK,
	SCRATCH_EXEC,
	SCRATCH_SURVEY,
	SCRATCH_TRACEPOINT,
	SCRATCH_NESTED_TRACEPOINT,
	NR_SCRATCHES,
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, NR_SCRATCHES);
	__type(key, u32);
	__type(value, struct scratch);
} scratches SEC(".maps");

/* For the others, the kernel itself lets no second run begin on a CPU. */
static __always_inline bool is_contended(u32 user)
{
	return user == SCRATCH_SURVEY || user == SCRATCH_TRACEPOINT ||
	       user == SCRATCH_NESTED_TRACEPOINT;
}

/* NULL if an unfinished run on this CPU has it, which the caller counts as a loss. */
static __always_inline struct scratch *scratch_claim(u32 user)
{
	struct scratch *s = bpf_map_lookup_elem(&scratches, &(u32){ user });

	if (!s || READ_ONCE(s->claimed))
		return NULL;
	if (is_contended(user))
		return __sync_lock_test_and_set(&s->claimed, 1) ? NULL : s;
	s->claimed = 1;
	return s;
}

static __always_inline void scratch_release(struct scratch **s)
{
	asm volatile("" : : : "memory");
	if (*s)
		(*s)->claimed = 0;
}

#define __scratch __attribute__((cleanup(scratch_release)))

#endif
