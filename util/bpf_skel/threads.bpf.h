/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The other threads of a process that crashes. The crashed thread lists them, which is
 * exact for sleepers and stale for the rest. So each thread then pushes its own state,
 * as it is told to die. The crashed one does that for those that will not be told soon, and
 * for those that may be in a deadlock, which must not find the ring full.
 */
#ifndef SEGVMON_BPF_SKEL_THREADS_BPF_H
#define SEGVMON_BPF_SKEL_THREADS_BPF_H

#include "exits.bpf.h"
#include "handlers.bpf.h"
#include "scripts.bpf.h"

#define LIST_BATCH	 (PAYLOAD_MAX / sizeof(struct thread_entry))
#define MAX_STUCK	 8
#define STEPS_PER_THREAD 24 /* pages of its stack to try */

/* Bytes of stack, in each process: for threads that look new, and for look-alikes. */
#define NOVEL_BUDGET  (2 * 1024 * 1024U)
#define REPEAT_BUDGET (256 * 1024U)
#define SHAPE_WORDS   128
#define NR_SHAPES     4096

/* The shapes of stack that dying threads have had lately. A collision costs a needless stack. */
u64 shapes[NR_SHAPES];

__noinline int describe_thread(struct thread_entry *entry, u64 task_address)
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

static __always_inline void thread_list__begin(struct thread_list *list, bool lives_on)
{
	struct signal_struct *signal = BPF_CORE_READ(bpf_get_current_task_btf(), signal);

	list->head = list->node = (u64)&signal->thread_head;
	list->nr_written = list->nr_batched = list->nr_due = list->nr_done = 0;
	list->lives_on = lives_on;
}

static __always_inline void thread_list__add_due(struct thread_list *list, u64 task_address)
{
	u64 nr = list->nr_due;

	opaque(nr);
	if (nr >= MAX_DUE)
		return;
	list->due[nr] = task_address;
	list->nr_due = nr + 1;
}

/* The next thread, or NULL after the last. */
static __always_inline struct task_struct *thread_list__next(struct thread_list *list)
{
	list->node = read_word((struct list_head *)list->node, next);
	if (!list->node || list->node == list->head)
		return NULL;
	return (void *)list->node - bpf_core_field_offset(struct task_struct, thread_node);
}

__noinline int holders__have(struct holders *holders, u32 ns_tid)
{
	for (u32 i = 0; holders && i < MAX_HOLDERS; i++) {
		if (i >= READ_ONCE(holders->nr))
			break;
		if (holders->ns_tids[i] == ns_tid)
			return true;
	}
	return false;
}

static __always_inline bool is_due(struct thread_list *list, const struct thread_entry *entry)
{
	if (list->lives_on)
		return entry->state != STATE_RUNNING && entry->state != STATE_EXITING;
	return (entry->state == STATE_UNINTERRUPTIBLE && list->nr_due < MAX_STUCK) ||
	       (list->holders.nr && holders__have(&list->holders, entry->ns_tid));
}

/* Adds the next thread to the batch in @out. Returns false after the last. */
__noinline int thread_list__step(struct thread_list *list, struct outbox *out)
{
	struct thread_entry *entry;
	struct task_struct *task;
	u64 nr;

	if (!list || !out)
		return false;
	task = thread_list__next(list);
	nr = list->nr_batched;
	opaque(nr);
	if (!task || nr >= LIST_BATCH)
		return false;
	if (bpf_core_field_exists(task->ioac.wchar))
		list->nr_written += read_word(task, ioac.wchar);
	if ((u64)task == bpf_get_current_task())
		return true;
	entry = (struct thread_entry *)out->payload + nr;
	describe_thread(entry, (u64)task);
	list->nr_batched++;
	if (is_due(list, entry))
		thread_list__add_due(list, (u64)task);
	return true;
}

static long list_step(u32 i, struct capture_loop *loop)
{
	struct thread_list *list = &loop->s->list;
	bool more = thread_list__step(list, &loop->s->out) && i < MAX_LISTED;

	if (list->nr_batched == LIST_BATCH || (list->nr_batched && !more)) {
		push_evidence(loop->ctx, &loop->s->out, SECTION_THREAD_LIST,
			      list->nr_batched * sizeof(struct thread_entry));
		list->nr_batched = 0;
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
__noinline int looks_familiar(struct thread_list *list, u64 ip, u64 sp, u64 depth)
{
	struct task_struct *task = bpf_get_current_task_btf();
	u64 start = task->mm->start_code, nr = depth / sizeof(u64), slot;
	struct shape_scan scan = { (void *)sp, start, task->mm->end_code - start, NULL };

	if (!list)
		return false;
	list->shape = ((task->group_leader->start_time ^ ip) * GOLDEN_RATIO ^ depth) * GOLDEN_RATIO;
	scan.shape = &list->shape;
	bpf_loop(nr < SHAPE_WORDS ? nr : SHAPE_WORDS, shape_step, &scan, 0);
	slot = (list->shape >> 32) % NR_SHAPES;
	return __sync_lock_test_and_set(&shapes[slot], list->shape) == list->shape;
}

/* How much of its stack a thread may have copied, which this takes off the process's budget. */
__noinline u32 allot_stack(struct thread_list *list, struct thread_sample *sampled)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct process_state *process = storage_find(&processes, task->group_leader);
	u64 sp, top, size;

	if (!sampled || !process || !config.stack_size)
		return 0;
	sp = sampled->regs.r[REG_SP];
	/* A thread's control block is at the top of its stack. */
	top = sampled->thread_pointer > sp ? sampled->thread_pointer : task->mm->start_stack;
	size = top + RED_ZONE - sp < config.stack_size ? top + RED_ZONE - sp : config.stack_size;
	if (!looks_familiar(list, sampled->regs.r[REG_IP], sp, top - sp))
		return __sync_fetch_and_add(&process->novel_stacks, size) < NOVEL_BUDGET ? size : 0;
	if (process->repeated_stacks >= REPEAT_BUDGET)
		return 0;
	__sync_fetch_and_add(&process->repeated_stacks, size);
	return size;
}

/* Writes the next thread that is due as out->payload. Returns false if none is. */
__noinline int write_thread(struct outbox *out, struct thread_list *list)
{
	struct thread_sample *sampled;
	struct task_struct *task;
	u64 nr;

	if (!out || !list)
		return false;
	nr = list->nr_done++;
	opaque(nr);
	if (nr >= MAX_DUE || nr >= list->nr_due)
		return false;
	task = (void *)list->due[nr];
	sampled = (void *)out->payload;
	describe_thread(&sampled->entry, (u64)task);
	sampled->thread_pointer = arch_thread_pointer(task);
	arch_read_regs(&sampled->regs, regs_of(task));
	arch_recall_syscall(&sampled->regs);
	sampled->entry.syscall = (s32)sampled->regs.r[REG_SYSCALL];
	if ((u64)task == bpf_get_current_task())
		sampled->entry.state = arch_was_waiting(&sampled->regs) ? STATE_SLEEPING :
									  STATE_RUNNING;
	describe_wait(&sampled->wait, &sampled->regs);
	out->sample.tid = sampled->entry.tid;
	return true;
}

static long thread_step(u32 i, struct capture_loop *loop)
{
	struct scratch *s = loop->s;
	struct thread_sample *sampled = (void *)s->out.payload;
	int size = copy_next_piece(&s->out, &s->plan);

	if (size > 0)
		push_evidence(loop->ctx, &s->out, SECTION_MEMORY,
			      sizeof(struct memory_head) + size);
	if (size >= 0)
		return 0;
	if (!write_thread(&s->out, &s->list))
		return 1;
	plan_begin(&s->plan);
	size = (int)allot_stack(&s->list, sampled);
	if (size)
		plan_stack(&s->plan, &s->walk, sampled->regs.r[REG_SP], RED_ZONE, size);
	push_evidence(loop->ctx, &s->out, SECTION_THREAD, sizeof(struct thread_sample));
	return 0;
}

static __always_inline void push_due_threads(void *ctx, struct scratch *s)
{
	struct capture_loop loop = { ctx, s };

	s->out.section.scope = SCOPE_OTHER_THREAD;
	plan_begin(&s->plan);
	bpf_loop(s->list.nr_due * (STEPS_PER_THREAD + config.stack_size / PIECE_BYTES), thread_step,
		 &loop, 0);
}

/* Lists every other thread. Unless the process @lives_on, most will push their own states. */
static __always_inline void push_thread_list(void *ctx, struct scratch *s, bool lives_on)
{
	struct capture_loop loop = { ctx, s };

	s->out.section.scope = SCOPE_OTHER_THREAD;
	thread_list__begin(&s->list, lives_on);
	bpf_loop(MAX_LISTED + 1, list_step, &loop, 0);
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

/* Whether the current thread, which is going down and is not captured, may be so for a crash. */
static __always_inline bool may_die_of_crash(void)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct process_state *process = storage_find(&processes, task->group_leader);

	/* The suspect comes first: once it has gone, it has marked the process. */
	return process &&
	       (suspect_is_in_handler() || has_mark_of_crash(process) || may_be_giving_up(task));
}

#endif
