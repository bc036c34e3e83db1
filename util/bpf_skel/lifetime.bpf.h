/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows targets through fork, exec and exit. */
#ifndef SEGVMON_LIFETIME_BPF_H
#define SEGVMON_LIFETIME_BPF_H

#include "changes.bpf.h"
#include "endings.bpf.h"

static __always_inline bool start_thread(struct task_struct *task, u64 now)
{
	/* on_switch() cannot make the state. */
	if (config.off_cpu_ns)
		thread_get(task);
	return begin_history(task, now, true);
}

static __always_inline bool start_process(struct task_struct *task, u64 now, u32 parent_pid,
					  u64 parent_start_time)
{
	struct process_state *process = storage_create(&processes, task);

	if (!process)
		return false;
	*process = (struct process_state){
		.since = now,
		.parent_start_time = parent_start_time,
		.parent_pid = parent_pid,
		.flags = PROCESS_YOUNG | (parent_pid ? PROCESS_FORKED : 0),
	};
	return true;
}

/* A crash handler's child may kill it before it has got as far as to wait. */
static __always_inline void mark_contexts_as_forked(struct task_struct *task)
{
	struct handler_state *state = storage_find(&handlers, task);

	for (u32 slot = 0; state && slot < MAX_OPEN; slot++)
		state->slots[slot].signal.flags |= SIGNAL_THEN_FORKED;
}

static __always_inline void note_fork(void *ctx, struct task_struct *child)
{
	struct task_struct *parent = bpf_get_current_task_btf();
	struct process_state *process;
	u64 now, parent_start_time;
	bool is_process, followed;
	u32 pid;

	is_process = child->pid == child->tgid;
	process = is_process || config.stream ? NULL :
						storage_find(&processes, parent->group_leader);
	if (process && threads_can_wait(process))
		return;
	if (is_process && !is_stranger(parent))
		mark_contexts_as_forked(parent);
	/* CLONE_INTO_CGROUP can start a target from outside. */
	if (!is_target(config.target == TARGET_TASKS ? parent : child))
		return;
	now = bpf_ktime_get_tai_ns();
	parent_start_time = parent->group_leader->start_time;
	followed = !is_process || start_process(child, now, parent->tgid, parent_start_time);
	followed &= start_thread(child, now);
	pid = local_pid(child);
	if (is_process || config.stream)
		push_event(ctx, child, EVENT_FORK,
			   .fork = { parent->tgid, parent->pid, parent_start_time, pid });
	if (!followed) {
		count_loss(LOST_STORAGE, 1);
		push_event(ctx, child, EVENT_INHERIT_MISS,
			   .fork = { parent->tgid, parent->pid, .local_pid = pid });
		ring_doorbell(ctx);
	}
	throttle_this_cpu();
}

/* Notes the mapping that @walk has found as the loader's. Only glibc's is no more than a loader. */
__noinline int note_loader(struct walk *walk)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct process_state *process = storage_find(&processes, task);
	const u64 glibc_name = 0x78756e696c2d646c; /* "ld-linux" */
	struct dentry *dentry;

	if (!walk || !walk->found.file || !process)
		return 0;
	dentry = read_pointer((struct file *)walk->found.file, f_path.dentry);
	if (word_at(read_pointer(dentry, d_name.name)) != glibc_name)
		return 0;
	process->loader = walk->found.mapping.start;
	process->loader_size = walk->found.mapping.end - walk->found.mapping.start;
	return 0;
}

/* All that is mapped yet is the program, and its loader if it has one: then it starts there. */
static __always_inline void push_first_modules(void *ctx, struct task_struct *task,
					       struct scratch *s)
{
	u64 start = task->mm->start_code, end = task->mm->end_code, ip = arch_ip(user_regs(task));

	walk_begin(&s->walk, start, end);
	push_modules(ctx, &s->out, &s->walk, &s->path, 0);
	walk_begin(&s->walk, ip, ip + 1);
	if (ip - start >= end - start)
		push_modules(ctx, &s->out, &s->walk, &s->path, 0);
	/* The loader may have been run as the program. */
	if (s->walk.nr_taken || walk_step(&s->walk) > 0)
		note_loader(&s->walk);
}

static __always_inline void note_exec(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct scratch *s __scratch = NULL;
	struct change_ring *ring;
	bool followed;
	u64 now;

	/* A second thread that runs exec becomes the leader, without the leader's storage. */
	if (is_stranger(task) || (!storage_find(&threads, task) && !is_target(task)))
		return;
	now = bpf_ktime_get_tai_ns();
	followed = start_process(task, now, 0, 0);
	bpf_task_storage_delete(&threads, task);
	if (!followed || !start_thread(task, now)) {
		count_loss(LOST_STORAGE, 1);
		push_event(ctx, task, EVENT_INHERIT_MISS,
			   .fork = { task->tgid, task->pid, .local_pid = local_pid(task) });
	}
	ring = storage_find(&change_rings, task);
	if (ring)
		ring->nr = ring->nr_stacks = 0;
	bpf_task_storage_delete(&handlers, task);
	bpf_task_storage_delete(&suspects, task);
	bpf_task_storage_delete(&go_faults, task);
	if (!matches_filter(task))
		return;
	push_event(ctx, task, EVENT_EXEC, .exec = { .local_pid = local_pid(task) });
	s = scratch_claim(SCRATCH_EXEC);
	if (!s) {
		count_loss(LOST_EVENT, 1);
		return;
	}
	push_first_modules(ctx, task, s);
	throttle_this_cpu();
}

static __always_inline bool is_missed_oom_kill(struct task_struct *task,
					       const struct process_state *process)
{
	return process->killer_tid && !task->mm && is_oom_victim(task);
}

static __always_inline void note_exit(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct process_state *process;
	bool last;

	last = !task->signal->live.counter;
	if ((!last && !config.stream) || is_stranger(task))
		return;
	/* Not is_target(): the recorder must forget one that has ceased to match, too. */
	process = storage_find(&processes, task->group_leader);
	if (!process || (process->flags & PROCESS_IGNORED))
		return;
	/* The thread that a crash was handed to had left already, or the OOM killer was late. */
	if (last && !process->reported &&
	    ((process->handed_off && !process->handoff_tid) || is_missed_oom_kill(task, process))) {
		process->reported = 1;
		count_loss(LOST_CRASH, 1);
	}
	if (last && process->is_asked_child && task->exit_code != SIGKILL)
		count_asked_child(task, -1);
	push_event(ctx, task, EVENT_EXIT,
		   .exit = { .wait_status = task->exit_code,
			     .process_ended = last,
			     .capture_may_follow = capture_may_follow(task),
			     .parent_pid = task->real_parent->tgid,
			     .grandparent_pid = task->real_parent->real_parent->tgid });
}

#endif
