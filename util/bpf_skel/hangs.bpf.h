/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells which kills may end a hang: those of a process that was asked to stop a while before, and
 * those that find a mutex's holder waiting too. The first thread to be told judges for all. It
 * holds the lock that the others need in order to die, so they are all still as they were.
 */
#ifndef SEGVMON_BPF_SKEL_HANGS_BPF_H
#define SEGVMON_BPF_SKEL_HANGS_BPF_H

#include "threads.bpf.h"

/* A kill that comes sooner gave it no chance, and one that comes later is another matter. */
#define LEAST_GRACE (250 * NSEC_PER_MSEC)
#define MOST_GRACE  (3600 * NSEC_PER_SEC)

static __always_inline int group_fatal_signal(struct task_struct *task)
{
	return task->signal->flags & SIGNAL_GROUP_EXIT ? task->signal->group_exit_code & 0x7f : 0;
}

/* A process that waits for a child that will not stop is not itself the one that hangs. */
static __always_inline void count_asked_child(struct task_struct *child, int step)
{
	struct process_state *parent = storage_find(&processes, child->real_parent->group_leader);

	if (parent)
		__sync_fetch_and_add(&parent->nr_asked_children, step);
}

/* @sender has just sent SIGTERM or SIGKILL. */
static __always_inline void note_stop_request(struct task_struct *victim,
					      struct process_state *process,
					      const struct sender_id *sender)
{
	u64 blocked = victim->blocked.sig[0] | victim->real_blocked.sig[0];
	struct sender_id *asker = &process->stop.asker;
	bool has_handler;

	process->stop.killer = *sender;
	process->has_killer = victim->signal->flags & SIGNAL_GROUP_EXIT;
	if (process->has_killer || sender->signo != SIGTERM)
		return;
	if (!process->is_asked_child)
		count_asked_child(victim, 1);
	process->is_asked_child = true;
	has_handler = handler_of(victim, SIGTERM) > SIG_IGN;
	if (sender->pid == victim->tgid) {
		/* A namespace's init has tried to die of it, as node does, and may not. */
		if (!has_handler && (victim->signal->flags & SIGNAL_UNKILLABLE))
			asker->tai = 0;
	} else if ((has_handler || (blocked & SIGBIT(SIGTERM))) &&
		   sender->tai - asker->tai > MOST_GRACE) {
		*asker = *sender;
	}
}

static __always_inline void holders__add(struct holders *holders, u32 ns_tid)
{
	u64 nr;

	if (holders__have(holders, ns_tid))
		return;
	nr = holders->nr;
	opaque(nr);
	if (nr >= MAX_HOLDERS) {
		holders->one_waits = true;
		return;
	}
	holders->ns_tids[nr] = ns_tid;
	holders->nr = nr + 1;
}

/* Roughly. runtimes/glibc.c has the last word. */
static __always_inline u32 mutex_owner(const struct futex_wait *wait)
{
	u32 owner = wait->words[MUTEX_OWNER];

	if (!wait->words[MUTEX_USERS] || owner > FUTEX_TID_MASK)
		return 0;
	return wait->value == MUTEX_CONTENDED ||
			       (wait->words[MUTEX_LOCK] & FUTEX_TID_MASK) == owner ?
		       owner :
		       0;
}

/* The first round finds the holders, and the second those of them that wait. False at its end. */
__noinline int holders__step(struct thread_list *list, u32 round)
{
	struct task_struct *task = list ? thread_list__next(list) : NULL;
	struct holders *holders;
	struct futex_wait *wait;
	u32 owner;
	s32 call;

	if (!list || !task)
		return false;
	holders = &list->holders;
	wait = &holders->wait;
	call = arch_syscall_of(regs_of(task));
	if ((call != __NR_futex && call != -1) || (round && !holders__have(holders, ns_id(task))))
		return true;
	arch_read_regs(&holders->regs, regs_of(task));
	arch_recall_syscall(&holders->regs);
	describe_wait(wait, &holders->regs);
	if (wait->flags != WAIT_HAS_WORDS)
		return true;
	owner = mutex_owner(wait);
	/* A join waits on a word that holds the other's id. */
	if (round && !owner && wait->command == FUTEX_WAIT_BITSET)
		owner = wait->value;
	if (owner)
		holders__add(holders, owner);
	holders->one_waits |= round && owner;
	return true;
}

struct holder_loop {
	struct thread_list *list;
	u32 round;
};

static long holder_step(u32 i, struct holder_loop *loop)
{
	return stop_if(!holders__step(loop->list, loop->round));
}

/* Leaves the holders in @list, for the capture that may follow. */
__noinline int may_be_deadlocked(struct thread_list *list)
{
	if (!list)
		return false;
	list->holders.nr = list->holders.one_waits = 0;
	for (u32 round = 0; round < 2 && (!round || list->holders.nr); round++) {
		thread_list__begin(list, false);
		bpf_loop(MAX_LISTED, holder_step, &(struct holder_loop){ list, round }, 0);
	}
	return !!list->holders.one_waits;
}

/* The current thread has been told that its process ends by @signo. */
__noinline int symptom_of_kill(int signo)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct process_state *process = storage_find(&processes, task->group_leader);
	struct scratch *s __scratch = NULL;
	bool may_be_stuck;
	u64 grace;

	if (!process || process->kill_is_judged || has_mark_of_crash(process))
		return SYMPTOM_NONE;
	process->kill_is_judged = true;
	s = scratch_claim(SCRATCH_DELIVER);
	may_be_stuck = s && may_be_deadlocked(&s->list);
	grace = process->stop.killer.tai - process->stop.asker.tai;
	if (signo == SIGKILL && grace >= LEAST_GRACE && grace <= MOST_GRACE &&
	    process->nr_asked_children <= 0)
		return SYMPTOM_OVERDUE;
	return may_be_stuck ? SYMPTOM_CONTENDED : SYMPTOM_NONE;
}

#endif
