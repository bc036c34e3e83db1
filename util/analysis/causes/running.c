// SPDX-License-Identifier: GPL-2.0-only
/* A process that hangs, whether or not it has been killed for that; and one that only runs. */
#include <signal.h>

#include "analysis/causes/phrases.h"
#include "base/text.h"
#include "model/signals.h"
#include "model/terms.h"
#include "runtimes/frames.h"

/* Of these signals only the sender's name is kept, and no stack. */
static const struct signal_sender *sender_of(const struct facts *f, int signo)
{
	vec__for_each_reverse(sender, &f->snapshot->senders) {
		if (sender->signo == signo)
			return sender;
	}
	return NULL;
}

enum support rule_hang(const struct facts *f, struct finding *finding)
{
	const struct signal_sender *killer = sender_of(f, f->signal->signo);

	if (!f->snapshot->nr_ended)
		return f->waits->deadlock.nr ? SUPPORT_DECISIVE : SUPPORT_NONE;
	if (!symptom__is_of_hang(f->snapshot->context.symptom) ||
	    !(f->signal->flags & SIGNAL_AT_DEATH) ||
	    (f->signal->signo != SIGKILL && f->signal->signo != SIGTERM))
		return SUPPORT_NONE;
	if (killer)
		finding->culprit = culprit__of_sender(killer);
	return SUPPORT_DECISIVE;
}

enum support rule_none(const struct facts *f, struct finding *finding __maybe_unused)
{
	return f->snapshot->nr_ended ? SUPPORT_NONE : SUPPORT_DECISIVE;
}

static void describe_kill(struct buffer *to, const struct facts *f)
{
	const struct signal_sender *killer = sender_of(f, f->signal->signo),
				   *asker = sender_of(f, SIGTERM);

	if (killer)
		buffer__printf(to, "%s[%u] ended it", killer->comm, killer->pid);
	else
		buffer__puts(to, "It was ended");
	buffer__printf(to, " with %s", signal_text(f->signal->signo).s);
	if (!asker || !killer || asker == killer)
		return;
	buffer__printf(to, ", %s after ", duration_text(killer->tai - asker->tai).s);
	if (asker->pid == killer->pid)
		buffer__puts(to, "asking it to stop with SIGTERM");
	else
		buffer__printf(to, "%s[%u] had asked it to stop with SIGTERM", asker->comm,
			       asker->pid);
}

/* "main[12] was running in spin" */
static void describe_laggard(struct buffer *to, const struct facts *f)
{
	const struct process *process = &f->snapshot->process;
	const struct frame *own = stack__own_frame(f->stack);
	char *call __free = syscall__name(facts__abi(f), f->thread->syscall);

	buffer__puts(to, thread_text(f->thread->tid, thread__name(f->thread), process->pid,
				     process->comm)
				 .s);
	if (f->thread->state == STATE_RUNNING || !call)
		buffer__puts(to, " was still running");
	else
		buffer__printf(to, " was %s in %s%s",
			       f->thread->state == STATE_UNINTERRUPTIBLE ? "stuck" : "waiting",
			       call, own && own->function ? "," : "");
	if (own && own->function)
		buffer__printf(to, " in %.200s", own->function);
}

void word_hang(struct wording *w)
{
	const struct facts *f = w->f;
	char *cycle __free = waits__describe_deadlock(f->waits);
	struct buffer kill __buffer = {}, laggard __buffer = {};

	if (f->snapshot->nr_ended) {
		buffer__putc(&kill, ' ');
		describe_kill(&kill, f);
		buffer__putc(&kill, '.');
	}
	if (f->waits->deadlock.nr) {
		conclude(w, "Deadlock: %s.%s", cycle, buffer__string(&kill));
		add_evidence(w, "None of those waits has a timeout.");
	} else if (f->snapshot->process.flags & PROCESS_ABRIDGED) {
		conclude(w, "Hang: what its threads were doing was left out.%s",
			 buffer__string(&kill));
	} else {
		describe_laggard(&laggard, f);
		conclude(w, "Hang: it did not stop when asked, and %s.%s", buffer__string(&laggard),
			 buffer__string(&kill));
		add_evidence(w, "It blocks or handles SIGTERM, and no deadlock was found. It may "
				"also have needed longer to stop than it was given.");
	}
}

void word_none(struct wording *w)
{
	size_t nr_in[STATE_EXITING + 1] = {};
	struct buffer states __buffer = {};

	vec__for_each(thread, &w->f->snapshot->threads)
		nr_in[thread->state <= STATE_EXITING ? thread->state : 0]++;
	for (int state = STATE_RUNNING; state <= STATE_EXITING; state++) {
		if (nr_in[state])
			buffer__printf(&states, ", %zu %s", nr_in[state], run_state_names[state]);
	}
	conclude(w, "No deadlock was found: %s%s.",
		 count_text(w->f->snapshot->threads.nr, "thread", "threads").s,
		 buffer__string(&states));
	add_evidence(w, "Only waits for glibc's mutexes and for the end of a thread are followed; "
			"the stacks show any other.");
}
