// SPDX-License-Identifier: GPL-2.0-only
#include "capture/block.h"
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include "base/clock.h"
#include "base/log.h"
#include "model/signals.h"

#define OPTIONS \
	(PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXIT)
/* A thread that is killed on its way never gets its signal delivered. */
#define DELIVERY_PATIENCE (200 * NSEC_PER_MSEC)
#define BUSY_WAIT	  (100 * NSEC_PER_USEC)

static int seize(u32 tid)
{
	struct proc_stat stat;
	u64 tracer;
	int error;

	if (!ptrace(PTRACE_SEIZE, tid, 0, OPTIONS))
		return 1;
	error = errno;
	tracer = proc_status_number(tid, "TracerPid:");
	if (error == ESRCH || tracer == (u64)getpid() || !proc_stat__read(tid, &stat) ||
	    stat.state == 'Z')
		return 0;
	if (tracer)
		return fail(-EBUSY,
			    "--block cannot hold %u: process %llu is tracing it; detach that, or "
			    "leave out --block",
			    tid, tracer);
	return fail(-error, "--block cannot hold %u: %s; it needs CAP_SYS_PTRACE", tid,
		    strerror(error));
}

int block__seize(u32 pid, bool only_leader)
{
	struct pids threads = {};
	int nr = 0, result = 0;

	if (only_leader)
		return seize(pid);
	proc__list(textf("/proc/%u/task", pid).s, &threads);
	for (size_t i = 0; i < threads.list.nr && result >= 0; i++) {
		result = seize(threads.list.at[i]);
		nr += result;
	}
	vec__exit(&threads.list);
	return result < 0 ? result : nr;
}

void block__exit(struct block *block)
{
	vec__exit(&block->held);
}

void block__hold(struct block *block, pid_t tid, int status)
{
	vec__push(&block->held, (struct held_thread){ tid, status });
}

static int event_of(const struct held_thread *thread)
{
	return thread->status >> 16;
}

/* The signal to pass on: none for an event, or for the SIGCHLD with which BPF stopped it. */
static int signal_of(const struct held_thread *thread)
{
	int signo = event_of(thread) ? 0 : WSTOPSIG(thread->status);
	siginfo_t info;

	if (signo == SIGCHLD && !ptrace(PTRACE_GETSIGINFO, thread->tid, 0, &info) &&
	    info.si_code == SI_KERNEL)
		return 0;
	return signo;
}

static bool resume(const struct block *block, const struct held_thread *thread, long signo)
{
	if (block->letting_go)
		return !ptrace(PTRACE_DETACH, thread->tid, 0, signo);
	/* Job control has stopped it, and only SIGCONT may wake it. */
	if (event_of(thread) == PTRACE_EVENT_STOP && WSTOPSIG(thread->status) != SIGTRAP)
		return !ptrace(PTRACE_LISTEN, thread->tid, 0, 0);
	return !ptrace(PTRACE_CONT, thread->tid, 0, signo);
}

static void await_delivery(const struct block *block, u64 before)
{
	u64 start = monotonic_ns(), waited = 0;

	while (skeleton__deliveries(block->skeleton) == before && waited < DELIVERY_PATIENCE) {
		if (waited < BUSY_WAIT)
			sched_yield();
		else
			usleep(BUSY_WAIT / NSEC_PER_USEC);
		waited = monotonic_ns() - start;
	}
}

void block__resume(struct block *block, void (*drain)(void *arg), void *arg)
{
	bool has_room = false;

	vec__for_each(thread, &block->held) {
		int signo = signal_of(thread);
		u64 before;

		if (block->letting_go) {
			resume(block, thread, signo);
			continue;
		}
		if (!has_room)
			drain(arg);
		has_room = !(block->signals & signal_bit(signo));
		before = skeleton__deliveries(block->skeleton);
		/* One crash at a time, so that the rings need room for only one. */
		if (resume(block, thread, signo) && !has_room)
			await_delivery(block, before);
	}
	block->held.nr = 0;
}
