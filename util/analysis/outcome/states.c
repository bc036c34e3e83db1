// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/outcome/states.h"
#include "base/text.h"

/* Longer than a handler that only mends something and goes on would take. */
#define LINGERING (10 * NSEC_PER_MSEC)

/* A routine signal is one that the process had survived at that place before. */
enum state {
	ENDED,
	NOT_KILLED, /* by a signal of its own */
	OUT_OF_HANDLER,
	IN_HANDLER,
	IN_OWN_HANDLER, /* and not in a Go panic */
	LEFT_BY_ITSELF,
	/* Any thread may happen to be passing through a handler when its process ends. */
	BYSTANDER,
	ROUTINE_BYSTANDER,
	NEW_BYSTANDER,
	RARE_BYSTANDER,
	/* These are final. */
	CRASHED,
	HANDLED,
	UNDECIDED,
};

static const struct delivery *first_signal(const struct thread_end *end)
{
	return end->at[end->nr - 1];
}

static bool took_fatal_signal(const struct thread_end *end)
{
	return (end->thread->flags & THREAD_CRASHED) && end->at[0]->signo;
}

static bool is_in_handler(const struct thread_end *end)
{
	return end->nr > 1;
}

static bool may_be_in_handler(const struct thread_end *end)
{
	return end->nr_doubtful;
}

static bool began_panic(const struct thread_end *end)
{
	return first_signal(end)->flags & SIGNAL_BEGAN_PANIC;
}

static bool was_ended_by_other(const struct thread_end *end)
{
	return end->thread->flags & THREAD_ENDED_BY_OTHER;
}

static bool is_routine(const struct thread_end *end)
{
	return first_signal(end)->flags & SIGNAL_SITE_SEEN;
}

/* As by SIGTERM, whose own handler exits. */
static bool is_routine_interrupted(const struct thread_end *end)
{
	return is_routine(end) && end->at[0]->prior.tai > end->at[1]->tai;
}

/* Where the signal is common, a handler that is still running may have lacked a CPU. */
static bool may_have_lacked_cpu(const struct thread_end *end)
{
	return end->at[0]->syscall < 0 &&
	       first_signal(end)->prior.signo == first_signal(end)->signo;
}

/* A handler that mends a fault and goes on makes only these calls. */
static bool has_lingered(const struct thread_end *end)
{
	const struct delivery *last = end->at[0], *signal = first_signal(end);
	char *call __free = syscall__name(end->arch->audit_arch, last->syscall);

	if (call && is_any_of(call, LIST("mprotect", "pkey_mprotect", "mmap", "munmap", "madvise",
					 "rt_sigprocmask")))
		return false;
	return last->syscall >= 0 || (signal->flags & SIGNAL_THEN_FORKED) ||
	       last->tai - signal->tai > LINGERING;
}

/* clang-format off */
static const struct {
	bool (*holds)(const struct thread_end *end);
	enum state if_so, if_not;
} transitions[CRASHED] = {
	[ENDED]		    = { took_fatal_signal,	CRASHED,	   NOT_KILLED },
	[NOT_KILLED]	    = { is_in_handler,		IN_HANDLER,	   OUT_OF_HANDLER },
	[OUT_OF_HANDLER]    = { may_be_in_handler,	UNDECIDED,	   HANDLED },
	[IN_HANDLER]	    = { began_panic,		CRASHED,	   IN_OWN_HANDLER },
	[IN_OWN_HANDLER]    = { was_ended_by_other,	BYSTANDER,	   LEFT_BY_ITSELF },
	[LEFT_BY_ITSELF]    = { is_routine_interrupted,	UNDECIDED,	   CRASHED },
	[BYSTANDER]	    = { is_routine,		ROUTINE_BYSTANDER, NEW_BYSTANDER },
	[ROUTINE_BYSTANDER] = { has_lingered,		UNDECIDED,	   HANDLED },
	[NEW_BYSTANDER]	    = { may_have_lacked_cpu,	UNDECIDED,	   RARE_BYSTANDER },
	[RARE_BYSTANDER]    = { has_lingered,		CRASHED,	   UNDECIDED },
};
/* clang-format on */

enum outcome thread_end__judge(const struct thread_end *end)
{
	enum state state = ENDED;

	while (state < CRASHED)
		state = transitions[state].holds(end) ? transitions[state].if_so :
							transitions[state].if_not;
	if (state == CRASHED)
		return end->at[0]->signo ? OUTCOME_KILLED : OUTCOME_EXITED;
	return state == HANDLED ? OUTCOME_HANDLED : OUTCOME_UNDECIDED;
}
