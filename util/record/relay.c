// SPDX-License-Identifier: GPL-2.0-only
#include "record/relay.h"
#include <fcntl.h>
#include "base/clock.h"
#include "base/proc.h"
#include "model/signals.h"

/* Between the two calls of a sender that signals us and the command in turn, as systemd does. */
#define SAME_SENDING (50 * NSEC_PER_MSEC)

u64 relay__signals(void)
{
	static const int standard[] = { SIGHUP,	 SIGINT,  SIGQUIT, SIGABRT, SIGUSR1,  SIGUSR2,
					SIGALRM, SIGTERM, SIGCONT, SIGTSTP, SIGWINCH, SIGPWR };
	u64 mask = 0;

	for (size_t i = 0; i < ARRAY_SIZE(standard); i++)
		mask |= signal_bit(standard[i]);
	for (int signo = SIGRTMIN; signo <= SIGRTMAX; signo++)
		mask |= signal_bit(signo);
	return mask;
}

void relay__start(struct relay *relay, struct skeleton *skeleton)
{
	relay->skeleton = skeleton;
	skeleton__time_signals(skeleton, relay__signals(), relay->command->pid);
}

void relay__exit(struct relay *relay)
{
	vec__exit(&relay->pending);
}

static bool command_has_it(struct relay *relay, int signo)
{
	struct signal_times *matched = &relay->matched[signo], sent;

	if (!relay->skeleton)
		return false;
	sent = skeleton__signal_times(relay->skeleton, signo);
	if (!sent.to_command || sent.to_command + SAME_SENDING < sent.to_recorder)
		return false;
	/* One to the command accounts for only one to us. */
	if (sent.to_command == matched->to_command && sent.to_recorder != matched->to_recorder)
		return false;
	*matched = sent;
	relay->shared |= signal_bit(signo);
	return true;
}

void relay__take(struct relay *relay, const struct signalfd_siginfo *info)
{
	int signo = (int)info->ssi_signo;

	relay->received |= signal_bit(signo);
	if (signo == SIGCONT)
		relay->received &= ~signal_bit(SIGTSTP);
	if (info->ssi_code == SI_KERNEL)
		relay->typed |= signal_bit(signo);
	if (command_has_it(relay, signo) || !relay->command->pid)
		return;
	/* What it tells its parent, as an X server does once it is ready, is not meant for it. */
	if ((pid_t)info->ssi_pid == relay->command->pid && signo != SIGINT && signo != SIGTERM)
		return;
	vec__push(&relay->pending, (struct pending_signal){ *info, monotonic_ns() + SAME_SENDING });
}

static void pass_on(struct relay *relay, const struct signalfd_siginfo *info)
{
	int signo = (int)info->ssi_signo;
	bool is_for_job = info->ssi_code == SI_KERNEL || signo == SIGCONT;
	pid_t pid = relay->command->pid;

	if (info->ssi_code == SI_QUEUE)
		sigqueue(pid, signo, (union sigval){ .sival_ptr = (void *)(size_t)info->ssi_ptr });
	/* Had it led the job in our place, a group of its own would have been the job. */
	else if (is_for_job && getpgid(pid) == pid)
		relay->shared |= killpg(pid, signo) ? 0 : signal_bit(signo);
	else
		kill(pid, signo);
}

u64 relay__run(struct relay *relay)
{
	while (relay->pending.nr) {
		const struct pending_signal *first = relay->pending.at;
		u64 now = monotonic_ns();

		if (now < first->due)
			return first->due - now;
		if (!command_has_it(relay, (int)first->info.ssi_signo) && relay->command->pid)
			pass_on(relay, &first->info);
		vec__remove(&relay->pending, 0);
	}
	return ~0ULL;
}

static bool is_in_foreground(void)
{
	int terminal __close = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return terminal >= 0 && tcgetpgrp(terminal) == getpgrp();
}

static void take_default_action(int signo)
{
	sigset_t set, before;

	sigemptyset(&set);
	sigaddset(&set, signo);
	raise(signo);
	sigprocmask(SIG_UNBLOCK, &set, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

static bool is_continued(const struct relay *relay)
{
	sigset_t pending;

	vec__for_each(signal, &relay->pending) {
		if (signal->info.ssi_signo == SIGCONT)
			return true;
	}
	return !sigpending(&pending) && sigismember(&pending, SIGCONT);
}

/* Whoever stops the command alone, with SIGSTOP, will continue it alone: we must stay awake. */
void relay__follow_stop(struct relay *relay)
{
	int signo = relay->command->stopped_by;

	if (!signo || is_continued(relay))
		return;
	if (!(relay->received & signal_bit(SIGTSTP)) && (signo != SIGTSTP || !is_in_foreground()))
		return;
	relay->command->stopped_by = 0;
	take_default_action(SIGTSTP);
}

bool relay__has_reached(const struct relay *relay, u32 pid, int signo)
{
	pid_t group = getpgid((pid_t)pid);

	return (relay->shared & signal_bit(signo)) &&
	       (group == getpgrp() || group == relay->command->first_pid) &&
	       !(proc_is_ours() && (proc_ignored_signals(pid) & signal_bit(signo)));
}

void relay__follow_interrupt(const struct relay *relay)
{
	if (relay->command->killed_by == SIGINT && (relay->typed & signal_bit(SIGINT)))
		take_default_action(SIGINT);
}
