/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Signals that go to a handler. Each is counted, and its context kept for as long
 * as the thread may still be inside the handler. No hook sees a long jump, so
 * "may" is judged by the stack pointer; the reader settles it by unwinding.
 */
#ifndef SEGVMON_HANDLERS_BPF_H
#define SEGVMON_HANDLERS_BPF_H

#include "branches.bpf.h"
#include "fault-history.bpf.h"

#define SITE_PROBES  8
#define MIN_SIGFRAME 512
#define NO_REPEAT    (-1ULL) /* an ip for close_contexts() that keeps none */
/* A handler may overflow its alternate stack by this much and still count as on it. */
#define ALTSTACK_SLACK (64 * 1024ULL)
#define SAME_STACK     (1024 * 1024ULL) /* below a signal */

struct context {
	struct signal signal;
	struct fault_ring ring;
};

struct handler_state {
	u32 tid, ns_tid; /* kept here, because an exec gives the thread its leader's */
	u32 depth;
	u8 order[4]; /* each level's slot, xor the level: all zeros to begin with */
	struct context slots[MAX_OPEN];
};

DEFINE_STORAGE(handlers, struct handler_state);

/* The last signal that a process took at a new place: it may be a crash, in its handler now. */
struct suspect {
	u64 task, tid;
	struct signal signal;
};

DEFINE_STORAGE(suspects, struct suspect);

/* An open hash table in an array: a hash map's helper call costs a flood 120 ns a signal. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, MAX_SITES);
	__type(key, u32);
	__type(value, struct site_slot);
} sites SEC(".maps");

/* The slot of the open context at @level, 0 being the outermost. */
static __always_inline u64 slot_of(const struct handler_state *state, u32 level)
{
	u64 slot = state->order[level & 3] ^ level;

	opaque(slot);
	return slot < MAX_OPEN ? slot : 0;
}

/* As in the kernel: an empty stack's pointer is just past its end, perhaps at another's start. */
static __always_inline bool is_on_stack(u64 sp, u64 start, u64 size)
{
	return sp - start - 1 < size;
}

static __always_inline bool on_altstack(const struct signal *signal, u64 sp)
{
	return signal->altstack_size &&
	       sp - (signal->altstack - ALTSTACK_SLACK) < signal->altstack_size + ALTSTACK_SLACK;
}

/* The address below which the kernel wrote the signal frame. */
static __always_inline u64 frame_top(const struct signal *signal)
{
	if (signal->flags & SIGNAL_TO_ALTSTACK)
		return signal->altstack + signal->altstack_size;
	return signal->regs.r[REG_SP] - RED_ZONE;
}

static __always_inline bool may_be_inside(const struct signal *signal, u64 sp)
{
	bool below = sp < frame_top(signal) - MIN_SIGFRAME;

	if ((signal->flags & SIGNAL_TO_ALTSTACK) ||
	    is_on_stack(signal->regs.r[REG_SP], signal->altstack, signal->altstack_size))
		return below && on_altstack(signal, sp);
	return below || on_altstack(signal, sp);
}

/*
 * A handler may switch to a stack of its own. That looks like a long jump and then a fiber, unless
 * its signal is still blocked; with SA_NODEFER, only a signal that is routine tells them apart.
 */
__noinline int may_have_switched_stacks(struct signal *signal, u64 sp)
{
	struct task_struct *task = bpf_get_current_task_btf();
	u64 then, top;

	if (!signal || (signal->flags & SIGNAL_BLOCKS_ITSELF ?
				!(task->blocked.sig[0] & SIGBIT(signal->signo)) :
				signal->flags & SIGNAL_SITE_SEEN))
		return false;
	then = signal->regs.r[REG_SP];
	/* A thread's control block is at the top of its stack. */
	top = arch_thread_pointer(task) > then ? arch_thread_pointer(task) : task->mm->start_stack;
	return !on_altstack(signal, sp) && (sp > top || sp + SAME_STACK < then);
}

struct frame_search {
	u64 top, sp;
};

static long frame_search_step(u32 i, struct frame_search *search)
{
	u64 saved, address = arch_saved_sp_address(search->top, i);

	/* If it cannot be read, it may still be there. */
	if (bpf_probe_read_user(&saved, sizeof(saved), (void *)address))
		return 1;
	return stop_if(saved == search->sp);
}

/* The address in the signal frame below @top that holds @sp, or 0 if that has been overwritten. */
__noinline u64 find_saved_sp(u64 top, u64 sp)
{
	struct frame_search search = { top, sp };
	u32 steps = arch_nr_frame_sizes();
	long tried = bpf_loop(steps, frame_search_step, &search, 0);

	return tried == steps ? 0 : arch_saved_sp_address(top, tried - 1);
}

/* An address that @signal's handler runs below, or 0 if its frame has been overwritten. */
static __always_inline u64 find_frame(const struct signal *signal)
{
	if (arch_is_compat(&signal->regs))
		return frame_top(signal) - MIN_SIGFRAME;
	return find_saved_sp(frame_top(signal), signal->regs.r[REG_SP]);
}

/* Whether @signal's frame is still there, and a thread at @sp has not come back up past it. */
__noinline int is_under_frame(struct signal *signal, u64 sp)
{
	u64 frame = signal ? find_frame(signal) : 0;

	if (!frame || (sp > frame && sp <= frame_top(signal)))
		return false;
	/* A JVM's handler returns into a stub, whose large frame leaves the old one intact. */
	return !((signal->flags & SIGNAL_SITE_SEEN) && arch_frame_is_redirected(frame, signal));
}

/*
 * Drops the contexts that a thread at @sp has left, and returns how many remain.
 * One at @ip and @sp stays: its handler returned, and the signal has come again.
 */
__noinline int close_contexts(struct handler_state *state, u64 sp, u64 ip)
{
	if (!state)
		return 0;
	for (int i = 0; i < MAX_OPEN && READ_ONCE(state->depth); i++) {
		struct signal *top = &state->slots[slot_of(state, state->depth - 1)].signal;

		if (may_be_inside(top, sp) || may_have_switched_stacks(top, sp) ||
		    (top->regs.r[REG_IP] == ip && top->regs.r[REG_SP] == sp))
			break;
		state->depth--;
	}
	return (int)state->depth;
}

/*
 * Frees the innermost level of a full set. The outermost is where the trouble began,
 * so it stays, unless its frame has been overwritten: then it was left long ago.
 */
__noinline int evict_context(struct handler_state *state)
{
	u64 first, second, third;

	if (!state)
		return 0;
	first = slot_of(state, 0);
	second = slot_of(state, 1);
	third = slot_of(state, 2);
	if (!find_frame(&state->slots[first].signal)) {
		state->order[0] = second;
		second = first;
	}
	state->order[1] = third ^ 1;
	state->order[2] = second ^ 2;
	return 0;
}

/* A slot mirrors the thread's ring, so a flood copies only the one fault that is new. */
static __always_inline void copy_faults(struct context *to, const struct fault_history *history)
{
	u32 nr = history ? history->nr : 0, had = to->signal.nr_faults;

	to->signal.nr_faults = nr;
	if (!history || nr == had)
		return;
	if (nr == had + 1)
		to->ring.faults[had % FAULT_RING] = history->ring.faults[had % FAULT_RING];
	else
		bpf_probe_read_kernel(&to->ring, sizeof(to->ring), &history->ring);
}

/* Makes room for a new innermost context, and fills in all of it but the signal. */
static __always_inline struct context *open_context(struct task_struct *task,
						    const struct thread_state *thread, u64 sp)
{
	struct handler_state *state = storage_create(&handlers, task);
	u64 slot;

	if (!state) {
		count_loss(LOST_STORAGE, 1);
		return NULL;
	}
	if (!state->tid) {
		state->tid = task->pid;
		state->ns_tid = ns_id(task);
	}
	/* A flood from one place only replaces its own context. */
	if (state->depth == 1 && state->slots[slot_of(state, 0)].signal.regs.r[REG_SP] == sp)
		state->depth = 0;
	if (!state->depth || close_contexts(state, sp, NO_REPEAT) < MAX_OPEN)
		state->depth++;
	else
		evict_context(state);
	slot = slot_of(state, state->depth - 1);
	if (config.faults)
		copy_faults(&state->slots[slot], find_history(task, thread));
	if (config.lbr)
		keep_branches(task, slot);
	return &state->slots[slot];
}

static __always_inline struct site_slot *site_at(u64 tag, u32 probe)
{
	u32 index = ((tag >> 32) + probe) % MAX_SITES;

	return bpf_map_lookup_elem(&sites, &index);
}

/* Finds or claims the slot for a site of the current process. Returns the probe that has it. */
__noinline u32 find_site(u64 tag, struct prior_signal *at, int code)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct site_slot *site = NULL;
	u64 old = 1;
	u32 probe;

	for (probe = 0; probe < SITE_PROBES; probe++) {
		site = site_at(tag, probe);
		old = site ? __sync_val_compare_and_swap(&site->tag, 0, tag) : 1;
		if (!old || old == tag)
			break;
	}
	if (old || !site || !at)
		return probe;
	site->count.first_tai = at->tai;
	site->count.code = code;
	site->count.local_pid = local_pid(task);
	copy_comm(site->count.comm, task->group_leader);
	site->key.start_time = task->group_leader->start_time;
	site->key.ip = at->ip;
	site->key.signo = (s32)at->signo;
	/* Last: it tells the reader that the rest is there. */
	asm volatile("" : : : "memory");
	site->key.pid = task->tgid;
	return probe;
}

static __always_inline u64 site_tag(struct task_struct *task, u64 ip, u32 signo)
{
	u64 tag = (task->group_leader->start_time + ((u64)task->tgid << 40)) * GOLDEN_RATIO;

	return (tag ^ tag >> 32 ^ ip ^ (u64)signo << 56) * GOLDEN_RATIO | 2;
}

/* Returns whether the process has had that signal at that place before. */
static __always_inline bool count_handled(struct task_struct *task, struct prior_signal *at,
					  int code)
{
	u64 tag = site_tag(task, at->ip, at->signo);
	struct site_slot *site = site_at(tag, 0);
	bool seen = false;

	if (site && site->tag != tag)
		site = site_at(tag, find_site(tag, at, code));
	if (site && site->tag == tag) {
		seen = site->count.count;
		site->count.last_tai = at->tai;
		__sync_fetch_and_add(&site->count.count, 1);
	} else {
		__sync_fetch_and_add(&shared.handled_without_site, 1);
	}
	if (!shared.sites_dirty)
		shared.sites_dirty = 1;
	return seen;
}

/* Lets the other threads find @signal's handler, if they die before this one. */
__noinline int note_suspect(struct signal *signal)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct suspect *suspect;

	if (!signal || task->signal->nr_threads == 1)
		return 0;
	suspect = storage_create(&suspects, task->group_leader);
	if (!suspect)
		return 0;
	suspect->task = bpf_get_current_task();
	suspect->tid = task->pid;
	suspect->signal = *signal;
	return 0;
}

/* Takes the open context at @level off its count. Its crash is lost, so no reader can. */
__noinline int uncount_context(u32 level)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct handler_state *state = storage_find(&handlers, task);
	const struct signal *signal;
	u64 tag;

	if (!state || level >= state->depth)
		return 0;
	signal = &state->slots[slot_of(state, level)].signal;
	tag = site_tag(task, signal->regs.r[REG_IP], signal->signo);
	for (u32 probe = 0; probe < SITE_PROBES; probe++) {
		struct site_slot *site = site_at(tag, probe);

		if (site && site->tag == tag && site->count.count) {
			__sync_fetch_and_add(&site->count.count, -1);
			break;
		}
	}
	return 0;
}

#endif
