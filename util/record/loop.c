// SPDX-License-Identifier: GPL-2.0-only
#include "record/loop.h"
#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include "base/clock.h"
#include "base/log.h"
#include "model/signals.h"
#include "record/viewer/terminal.h"

#define TICK		  (NSEC_PER_SEC / 2)
#define SHORTEST_SLEEP	  (5 * NSEC_PER_MSEC) /* so that a stream is sorted in batches */
#define SAME_REQUEST	  (NSEC_PER_SEC / 4) /* timeout(1), for one, signals twice */
#define SAY_WAITING_AFTER NSEC_PER_SEC
#define LINGER_STEP	  (25 * NSEC_PER_MSEC) /* as long as a fork may take to leave the queue */
#define LONGEST_LINGER	  (30 * NSEC_PER_SEC) /* for descendants that may never stop */
#define LONGEST_DEATH	  (2 * NSEC_PER_SEC)

static u64 caught_signals(const struct recorder *rec)
{
	u64 mask = signal_bit(SIGINT) | signal_bit(SIGTERM) | signal_bit(SIGHUP) |
		   signal_bit(SIGUSR2) | signal_bit(SIGCHLD);

	if (rec->options->command)
		mask |= relay__signals();
	/* There the terminal is ours, and so is Ctrl-Z. */
	return recorder__is_full_screen(rec) ? mask & ~signal_bit(SIGTSTP) : mask;
}

int recorder__catch_signals(struct recorder *rec)
{
	u64 caught = caught_signals(rec);
	sigset_t set;

	sigemptyset(&set);
	for (int signo = 1; signo < NSIG; signo++) {
		if (caught & signal_bit(signo))
			sigaddset(&set, signo);
	}
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(SIGCHLD, SIG_DFL);
	/* The write's error says more. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	rec->signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	return rec->signals < 0 ? fail(-errno, "cannot catch signals: %m") : 0;
}

/* A command decides for itself what the signal means. We stop once it has. */
static void request_stop(struct recorder *rec, int signo)
{
	rec->last_stop_time = monotonic_ns();
	rec->stop_time = rec->stop_time ?: rec->last_stop_time;
	rec->stop_signal = signo;
}

static void drain(void *collector)
{
	collector__round(collector);
}

void recorder__leave_screen(struct recorder *rec)
{
	if (recorder__is_full_screen(rec) && rec->viewer.was_killed && !rec->has_left_screen)
		terminal__restore(&rec->terminal);
	rec->has_left_screen = true;
	log__hold(false);
}

/* Ctrl-C or a hangup may be what ended the viewer or its reader, and the command has had it too. */
static bool command_is_stopping(const struct recorder *rec)
{
	if (rec->stop_time && !recorder__is_full_screen(rec))
		return true;
	return rec->last_stop_time && monotonic_ns() - rec->last_stop_time < SAME_REQUEST;
}

/* A live viewer is the point of `top`: when it is over, so are we. */
static void reap_viewer(struct recorder *rec, int status)
{
	viewer__ended(&rec->viewer, status);
	if (!rec->viewer.over || !viewer__is_live(&rec->viewer) || !rec->collecting)
		return;
	recorder__leave_screen(rec);
	if (rec->workload.pid && !command_is_stopping(rec)) {
		rec->viewer_quit = true;
		kill(rec->workload.pid, SIGTERM);
	}
	request_stop(rec, rec->stop_signal ?: SIGTERM);
}

static void note_command(struct recorder *rec, int status)
{
	struct workload *command = &rec->workload;

	workload__changed(command, status, rec->options->capture.block);
	if (command->pid)
		return;
	if (rec->relay.received & signal_bit(command->killed_by))
		request_stop(rec, command->killed_by);
	rec->command_end_time = monotonic_ns();
}

static void reap(struct recorder *rec)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL)) > 0) {
		if (pid == rec->workload.pid)
			note_command(rec, status);
		if (WIFSTOPPED(status) && rec->options->capture.block)
			block__hold(&rec->capture.block, pid, status);
		if (WIFSTOPPED(status) || WIFCONTINUED(status))
			continue;
		if (pid == rec->viewer.pid)
			reap_viewer(rec, status);
		else if (pid == rec->publisher.viewer.pid)
			viewer__ended(&rec->publisher.viewer, status);
	}
}

/* Returns whether the signal was about the file, and so is not for the command. */
static bool steer_output(struct recorder *rec, const struct signalfd_siginfo *info)
{
	if (info->ssi_signo == SIGUSR2 && rotation__is_on(&rec->options->rotation)) {
		if (rec->collecting)
			output__rotate(&rec->output);
		return true;
	}
	if (info->ssi_signo != SIGHUP || !rec->collecting || !rec->output.writer)
		return false;
	if (rec->workload.pid &&
	    (info->ssi_code == SI_KERNEL || !writer__is_disturbed(&rec->writer)))
		return false;
	output__reopen(&rec->output);
	return true;
}

static void take_signal(struct recorder *rec, const struct signalfd_siginfo *info)
{
	int signo = (int)info->ssi_signo;

	if (steer_output(rec, info))
		return;
	if (signo == SIGINT || signo == SIGTERM || (signo == SIGQUIT && !rec->workload.pid))
		request_stop(rec, signo);
	else if ((signo == SIGHUP || signo == SIGQUIT) && rec->workload.pid)
		rec->last_stop_time = monotonic_ns();
	relay__take(&rec->relay, info);
}

/* Returns whether a child has news. */
static bool read_signals(struct recorder *rec)
{
	struct signalfd_siginfo info;
	bool children = false;

	while (read(rec->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			children = true;
		else
			take_signal(rec, &info);
	}
	return children;
}

void recorder__handle_signals(struct recorder *rec)
{
	bool had_command = rec->workload.pid;

	if (read_signals(rec))
		reap(rec);
	/* A signal to the group may have ended it before coming to us. */
	if (had_command && !rec->workload.pid && read_signals(rec))
		reap(rec);
	if (!output__is_jammed(&rec->output))
		block__resume(&rec->capture.block, drain, &rec->collector);
	relay__follow_stop(&rec->relay);
}

/* Only a recording that has really begun may displace the previous one. */
void recorder__commit(struct recorder *rec)
{
	if (rec->workload.channel >= 0)
		rec->exec_status = workload__read_outcome(&rec->workload);
	if (!rec->exec_status && rec->output.writer && !rec->output.err)
		rec->output.err = writer__commit(&rec->writer);
	if (!rec->exec_status && !rec->output.err)
		notifier__ready(&rec->notifier);
}

static bool has_targets_left(const struct recorder *rec)
{
	const struct session *session = &rec->collector.session;

	return target__kind(&rec->options->capture.target) != TARGET_TASKS ||
	       session->processes.nr_alive || session->queue.size;
}

static void say_waiting(struct recorder *rec, u64 since, const char *whom, const char *remedy)
{
	if (rec->said_waiting || monotonic_ns() - since < SAY_WAITING_AFTER)
		return;
	rec->said_waiting = true;
	say("waiting for %s to end%s", whom, remedy);
}

/* A shell dies of the signal at once, while the program that it ran is still shutting down. */
static bool lingers(struct recorder *rec)
{
	struct pids alive = {};
	bool found = false;

	if (!rec->options->command || rec->last_stop_time > rec->command_end_time + SAME_REQUEST ||
	    monotonic_ns() - rec->command_end_time > LONGEST_LINGER)
		return false;
	if (monotonic_ns() - rec->command_end_time < 2 * LINGER_STEP)
		return true;
	processes__list_alive(&rec->collector.session.processes, &alive);
	vec__for_each(pid, &alive.list)
		found = found || relay__has_reached(&rec->relay, *pid, rec->stop_signal);
	vec__exit(&alive.list);
	if (found)
		say_waiting(rec, rec->command_end_time, "the command's descendants",
			    "; interrupt again to leave them");
	return found;
}

/* `timeout` kills itself together with its child, which may not have had a CPU to die on. */
static bool has_doomed_descendant(const struct recorder *rec)
{
	struct pids alive = {};
	bool found = false;

	if (monotonic_ns() - rec->command_end_time > LONGEST_DEATH || !proc_is_ours())
		return false;
	processes__list_alive(&rec->collector.session.processes, &alive);
	vec__for_each(pid, &alive.list)
		found = found || proc_is_doomed(*pid);
	vec__exit(&alive.list);
	return found;
}

static bool is_over(struct recorder *rec)
{
	if (rec->exec_status)
		return true;
	/* Even if nothing can be written: whoever started us takes our end for the command's. */
	if (rec->workload.pid)
		return false;
	if (rec->output.err)
		return true;
	if (has_doomed_descendant(rec))
		return false;
	if (rec->stop_time)
		return !lingers(rec);
	return (rec->options->command && !rec->options->follow) || !has_targets_left(rec);
}

static void watch(struct recorder *rec, int slot, int fd)
{
	rec->polled[slot] = (struct pollfd){ .fd = fd, .events = POLLIN };
}

void recorder__poll(struct recorder *rec, u64 timeout)
{
	struct buildid_cache *cache = rec->output.cache;
	u64 nr_files_done = buildid_cache__progress(cache).done;
	bool drains = rec->collecting && !output__is_jammed(&rec->output);
	eventfd_t ignored;

	viewer__pump(&rec->viewer, nr_files_done, &rec->polled[POLL_VIEWER]);
	viewer__pump(&rec->publisher.viewer, nr_files_done, &rec->polled[POLL_PUBLISHER]);
	watch(rec, POLL_SIGNALS, rec->signals);
	watch(rec, POLL_CACHE, buildid_cache__event_fd(cache));
	watch(rec, POLL_RINGS, drains ? rec->capture.rings.epoll : -1);
	watch(rec, POLL_CLOCK, drains ? rec->collector.clock.timer : -1);
	watch(rec, POLL_EXEC, workload__outcome_fd(&rec->workload));
	for (int i = 0; i < MAX_FILE_HELPERS; i++)
		watch(rec, POLL_HELPERS + i, -1);
	if (drains)
		timeout = min(timeout, errands__watch(&rec->collector.session.errands,
						      &rec->polled[POLL_HELPERS]));
	rec->polled[POLL_OUTPUT] = (struct pollfd){ output__backlog_fd(&rec->output), POLLOUT };
	poll(rec->polled, ARRAY_SIZE(rec->polled),
	     (int)(round_up(timeout, NSEC_PER_MSEC) / NSEC_PER_MSEC));
	if (rec->polled[POLL_CACHE].revents)
		eventfd_read(rec->polled[POLL_CACHE].fd, &ignored);
}

static void wait_for_work(struct recorder *rec, u64 next_tick)
{
	u64 now = monotonic_ns(),
	    sleep = min(relay__run(&rec->relay), next_tick > now ? next_tick - now : 0);
	bool is_jammed = output__is_jammed(&rec->output);

	if (!is_jammed)
		sleep = min(sleep,
			    max(session__time_to_flush(&rec->collector.session), SHORTEST_SLEEP));
	if (rec->command_end_time && (rec->stop_time || !rec->options->follow))
		sleep = min(sleep, LINGER_STEP);
	recorder__poll(rec, sleep);
	if (rec->polled[POLL_CLOCK].revents)
		clock_watch__rearm(&rec->collector.clock);
	/* Before anything slower: a new process may be about to take its files with it. */
	if (!is_jammed)
		collector__round(&rec->collector);
	/* A jam holds up a target of --block, which then could not act on a signal to stop. */
	output__flush(&rec->output, is_jammed ? rec->stop_time : 0);
	if (rec->polled[POLL_EXEC].revents)
		recorder__commit(rec);
	if (rec->polled[POLL_SIGNALS].revents || rec->capture.block.held.nr)
		recorder__handle_signals(rec);
}

static void tick(struct recorder *rec)
{
	if (!output__is_jammed(&rec->output))
		collector__tick(&rec->collector);
	publisher__beat(&rec->publisher, &rec->collector.losses, true);
	workload__trim_spool(&rec->workload);
	if (rec->workload.pid && rec->viewer_quit)
		say_waiting(rec, rec->last_stop_time, rec->workload.name,
			    "; it has been sent SIGTERM");
}

void recorder__collect(struct recorder *rec)
{
	u64 next_tick = monotonic_ns() + TICK;

	rec->collecting = true;
	while (!is_over(rec)) {
		wait_for_work(rec, next_tick);
		if (monotonic_ns() < next_tick)
			continue;
		tick(rec);
		next_tick = monotonic_ns() + TICK;
	}
	if (rec->workload.channel >= 0)
		recorder__commit(rec);
	collector__finish(&rec->collector);
	output__count_wiped(&rec->output, &rec->collector.losses);
	publisher__beat(&rec->publisher, &rec->collector.losses, false);
	rec->collecting = false;
	if (rec->options->command && !rec->workload.pid)
		processes__list_alive(&rec->collector.session.processes, &rec->descendants);
}
