/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The other threads of a process that crashes. The crashed thread calls the roll, which is
 * exact for sleepers and stale for the rest. So each thread then pushes its own snapshot,
 * as it is told to die; the crashed one does that for those that will not be told soon.
 */
#ifndef SEGVMON_BPF_SKEL_THREADS_BPF_H
#define SEGVMON_BPF_SKEL_THREADS_BPF_H

#include "go.bpf.h"
#include "handlers.bpf.h"
#include "scripts.bpf.h"

#define ROLL_BATCH	 (PAYLOAD_MAX / sizeof(struct roll_entry))
#define MAX_STUCK	 8
#define STEPS_PER_THREAD 24 /* pages of its stack to try */

/* Bytes of stack, in each process: for threads that look new, and for look-alikes. */
#define NOVEL_BUDGET  (2 * 1024 * 1024U)
#define REPEAT_BUDGET (256 * 1024U)
#define SHAPE_WORDS   128
#define NR_SHAPES     4096

/* The shapes of stack that dying threads have had lately. A collision costs a needless stack. */
u64 shapes[NR_SHAPES];

static __always_inline enum run_state run_state_of(struct task_struct *task)
{
	u32 state = read_u32(task, __state);

	if (read_u32(task, flags) & PF_EXITING)
		return STATE_EXITING;
	if (state & TASK_INTERRUPTIBLE)
		return STATE_SLEEPING;
	if (state & (TASK_STOPPED | TASK_TRACED))
		return STATE_STOPPED;
	return state & (TASK_UNINTERRUPTIBLE | TASK_RTLOCK_WAIT | TASK_FROZEN) ?
		       STATE_UNINTERRUPTIBLE :
		       STATE_RUNNING;
}

/* Like user_regs(), for a task that the verifier takes for a number. */
static __always_inline struct pt_regs *regs_of(struct task_struct *task)
{
	struct task_struct *current = bpf_get_current_task_btf();
	u64 offset = address_of(user_regs(current)) - read_word(current, stack);

	return read_pointer(task, stack) + offset;
}

__noinline int describe_thread(struct roll_entry *entry, u64 task_address)
{
	struct task_struct *task = (void *)task_address;

	if (!entry)
		return 0;
	entry->exit_futex = read_word(task, clear_child_tid);
	entry->tid = read_u32(task, pid);
	entry->ns_tid = ns_id(task);
	entry->state = run_state_of(task);
	entry->syscall = entry->state == STATE_RUNNING ? -1 : arch_syscall_of(regs_of(task));
	BPF_CORE_READ_INTO(&entry->comm, task, comm);
	return 0;
}

/* Fills in @wait if a thread with @regs is in a futex call that can sleep; else zeroes it. */
__noinline int describe_wait(struct futex_wait *wait, struct regs *regs)
{
	struct syscall call;
	u32 command;

	if (!wait || !regs)
		return 0;
	*wait = (struct futex_wait){};
	arch_read_saved_syscall(&call, regs);
	command = call.arg[1] & FUTEX_CMD_MASK;
	if (call.nr != __NR_futex || !(FUTEX_WAITING_COMMANDS >> (command & 31) & 1))
		return 0;
	wait->address = call.arg[0];
	wait->command = command;
	wait->value = call.arg[2];
	wait->flags = call.arg[3] ? WAIT_HAS_TIMEOUT : 0;
	if (config.stack_size &&
	    !bpf_probe_read_user(wait->words, sizeof(wait->words), (void *)wait->address))
		wait->flags |= WAIT_HAS_WORDS;
	return 0;
}

static __always_inline void roll__begin(struct roll *roll, bool lives_on)
{
	struct signal_struct *signal = BPF_CORE_READ(bpf_get_current_task_btf(), signal);

	roll->head = roll->node = (u64)&signal->thread_head;
	roll->nr_written = roll->nr_batched = roll->nr_due = roll->nr_done = 0;
	roll->lives_on = lives_on;
}

static __always_inline void roll__add_due(struct roll *roll, u64 task_address)
{
	u64 nr = roll->nr_due;

	opaque(nr);
	if (nr >= MAX_DUE)
		return;
	roll->due[nr] = task_address;
	roll->nr_due = nr + 1;
}

/* Adds the next thread to the batch in @out. Returns false after the last. */
__noinline int roll__step(struct roll *roll, struct outbox *out)
{
	struct roll_entry *entry;
	struct task_struct *task;
	struct list_head *node;
	u64 nr;

	if (!roll || !out)
		return false;
	node = (void *)roll->node;
	roll->node = read_word(node, next);
	nr = roll->nr_batched;
	opaque(nr);
	if (!roll->node || roll->node == roll->head || nr >= ROLL_BATCH)
		return false;
	task = (void *)roll->node - bpf_core_field_offset(struct task_struct, thread_node);
	if (bpf_core_field_exists(task->ioac.wchar))
		roll->nr_written += read_word(task, ioac.wchar);
	if ((u64)task == bpf_get_current_task())
		return true;
	entry = (struct roll_entry *)out->payload + nr;
	describe_thread(entry, (u64)task);
	roll->nr_batched++;
	if (roll->lives_on ? entry->state != STATE_RUNNING && entry->state != STATE_EXITING :
			     entry->state == STATE_UNINTERRUPTIBLE && roll->nr_due < MAX_STUCK)
		roll__add_due(roll, (u64)task);
	return true;
}

struct thread_loop {
	void *ctx;
	struct scratch *s;
};

static long roll_step(u32 i, struct thread_loop *loop)
{
	struct roll *roll = &loop->s->roll;
	bool more = roll__step(roll, &loop->s->out) && i < MAX_ROLL;

	if (roll->nr_batched == ROLL_BATCH || (roll->nr_batched && !more)) {
		push_evidence(loop->ctx, &loop->s->out, SECTION_ROLL,
			      roll->nr_batched * sizeof(struct roll_entry));
		roll->nr_batched = 0;
	}
	return stop_if(!more);
}

struct shape_scan {
	const u64 *stack;
	u64 code_start, code_size;
	u64 *shape;
};

static long shape_step(u32 i, struct shape_scan *scan)
{
	u64 word;

	if (bpf_probe_read_user(&word, sizeof(word), scan->stack + i))
		return 1;
	word &= CODE_MASK;
	if (word - scan->code_start < scan->code_size)
		*scan->shape = (*scan->shape ^ word) * GOLDEN_RATIO;
	return 0;
}

/* Whether another thread has been at this ip, this deep, by the same calls in the program. */
__noinline int looks_familiar(struct roll *roll, u64 ip, u64 sp, u64 depth)
{
	struct task_struct *task = bpf_get_current_task_btf();
	u64 start = task->mm->start_code, nr = depth / sizeof(u64), slot;
	struct shape_scan scan = { (void *)sp, start, task->mm->end_code - start, NULL };

	if (!roll)
		return false;
	roll->shape = ((task->group_leader->start_time ^ ip) * GOLDEN_RATIO ^ depth) * GOLDEN_RATIO;
	scan.shape = &roll->shape;
	bpf_loop(nr < SHAPE_WORDS ? nr : SHAPE_WORDS, shape_step, &scan, 0);
	slot = (roll->shape >> 32) % NR_SHAPES;
	return __sync_lock_test_and_set(&shapes[slot], roll->shape) == roll->shape;
}

/* How much of its stack a thread may have copied, which this takes off the process's budget. */
__noinline u32 allot_stack(struct roll *roll, struct snapshot *snapshot)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct process_state *process = storage_find(&processes, task->group_leader);
	u64 sp, top, size;

	if (!snapshot || !process || !config.stack_size)
		return 0;
	sp = snapshot->regs.r[REG_SP];
	/* A thread's control block is at the top of its stack. */
	top = snapshot->thread_pointer > sp ? snapshot->thread_pointer : task->mm->start_stack;
	size = top + RED_ZONE - sp < config.stack_size ? top + RED_ZONE - sp : config.stack_size;
	if (!looks_familiar(roll, snapshot->regs.r[REG_IP], sp, top - sp))
		return __sync_fetch_and_add(&process->novel_stacks, size) < NOVEL_BUDGET ? size : 0;
	if (process->repeated_stacks >= REPEAT_BUDGET)
		return 0;
	__sync_fetch_and_add(&process->repeated_stacks, size);
	return size;
}

/* Writes the next thread that is due as out->payload. Returns false if none is. */
__noinline int write_snapshot(struct outbox *out, struct roll *roll)
{
	struct snapshot *snapshot;
	struct task_struct *task;
	u64 nr;

	if (!out || !roll)
		return false;
	nr = roll->nr_done++;
	opaque(nr);
	if (nr >= MAX_DUE || nr >= roll->nr_due)
		return false;
	task = (void *)roll->due[nr];
	snapshot = (void *)out->payload;
	describe_thread(&snapshot->entry, (u64)task);
	snapshot->thread_pointer = arch_thread_pointer(task);
	arch_read_regs(&snapshot->regs, regs_of(task));
	arch_recall_syscall(&snapshot->regs);
	snapshot->entry.syscall = (s32)snapshot->regs.r[REG_SYSCALL];
	if ((u64)task == bpf_get_current_task())
		snapshot->entry.state = arch_was_waiting(&snapshot->regs) ? STATE_SLEEPING :
									    STATE_RUNNING;
	describe_wait(&snapshot->wait, &snapshot->regs);
	out->sample.tid = snapshot->entry.tid;
	return true;
}

static long snapshot_step(u32 i, struct thread_loop *loop)
{
	struct scratch *s = loop->s;
	struct snapshot *snapshot = (void *)s->out.payload;
	int size = copy_next_piece(&s->out, &s->plan);

	if (size > 0)
		push_evidence(loop->ctx, &s->out, SECTION_MEMORY, sizeof(struct memory) + size);
	if (size >= 0)
		return 0;
	if (!write_snapshot(&s->out, &s->roll))
		return 1;
	plan_begin(&s->plan);
	size = (int)allot_stack(&s->roll, snapshot);
	if (size)
		plan_stack(&s->plan, &s->walk, snapshot->regs.r[REG_SP], RED_ZONE, size);
	push_evidence(loop->ctx, &s->out, SECTION_SNAPSHOT, sizeof(struct snapshot));
	return 0;
}

static __always_inline void push_due_snapshots(void *ctx, struct scratch *s)
{
	struct thread_loop loop = { ctx, s };

	s->out.section.scope = SCOPE_OTHER_THREAD;
	plan_begin(&s->plan);
	bpf_loop(s->roll.nr_due * (STEPS_PER_THREAD + config.stack_size / PIECE_BYTES),
		 snapshot_step, &loop, 0);
	push_due_scripts(ctx, s, OTHER_SCRIPT_BUDGET);
}

/* Lists every other thread. Unless the process @lives_on, most will push their own snapshots. */
static __always_inline void push_roll(void *ctx, struct scratch *s, bool lives_on)
{
	struct thread_loop loop = { ctx, s };

	s->out.section.scope = SCOPE_OTHER_THREAD;
	roll__begin(&s->roll, lives_on);
	bpf_loop(MAX_ROLL + 1, roll_step, &loop, 0);
	push_due_snapshots(ctx, s);
}

/* Whether the thread that last took a signal at a new place may still be in its handler. */
__noinline int suspect_is_in_handler(void)
{
	struct task_struct *task = bpf_get_current_task_btf(), *other;
	struct suspect *suspect = storage_find(&suspects, task->group_leader);
	u64 sp;

	if (!suspect || suspect->tid == task->pid)
		return false;
	other = (void *)suspect->task;
	if (BPF_CORE_READ(other, pid) != suspect->tid || BPF_CORE_READ(other, tgid) != task->tgid)
		return false;
	sp = arch_sp_of(regs_of(other));
	return may_be_inside(&suspect->signal, sp) && is_under_frame(&suspect->signal, sp);
}

static __always_inline bool has_mark_of_crash(const struct process_state *process)
{
	return process->dying || process->reported || process->handed_off || process->killer_tid;
}

/* The current thread is going down, and is not captured. If that may be for a crash, it reports. */
static __noinline void report_own_end(void *ctx, u32 user)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct process_state *process = storage_find(&processes, task->group_leader);
	struct scratch *s __scratch = NULL;

	/* The suspect comes first: once it has gone, it has marked the process. */
	if (!process ||
	    !(suspect_is_in_handler() || has_mark_of_crash(process) || go_may_be_panicking(task)))
		return;
	s = scratch_claim(user);
	if (!s) {
		count_loss(LOST_EVIDENCE, 1);
		return;
	}
	begin_evidence(&s->out, task, SCOPE_OTHER_THREAD, RING_CONTEXT);
	s->roll.nr_due = s->roll.nr_done = 0;
	roll__add_due(&s->roll, bpf_get_current_task());
	push_due_snapshots(ctx, s);
}

#endif
