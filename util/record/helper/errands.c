// SPDX-License-Identifier: GPL-2.0-only
#include "record/helper/errands.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/syscalls.h"
#include "base/text.h"

#define DEADLINE (5 * NSEC_PER_SEC)
/* For the rest of a reply that has begun to come. The helper has all of it by then. */
#define REPLY_PATIENCE_MS 200

#define errands__for_each_helper(helper, errands)                        \
	for (typeof(&(errands)->helpers[0]) helper = (errands)->helpers; \
	     (helper) < (errands)->helpers + MAX_FILE_HELPERS; (helper)++)

/* This program afresh, with none of our memory. The recorder reaps it, as it does any child. */
static int spawn(struct file_helper *helper)
{
	const char *argv[] = { "segvmon", "record", HELPER_ARGUMENT, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], error;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -errno;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], HELPER_FD);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/", O_PATH, 0);
	error = posix_spawn(&pid, "/proc/self/exe", &actions, NULL, (char **)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (error) {
		close(ends[0]);
		return -error;
	}
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	*helper = (struct file_helper){ true, .pidfd = sys_pidfd_open(pid), .channel = ends[0] };
	return 0;
}

static void dismiss(struct file_helper *helper)
{
	if (!helper->is_running)
		return;
	sys_pidfd_send_signal(helper->pidfd, SIGKILL);
	close_at(&helper->pidfd);
	close_at(&helper->channel);
	helper->is_running = false;
}

static void conclude(struct file_helper *helper, struct message *reply)
{
	helper->is_busy = false;
	helper->errand.done(helper->errand.arg, reply);
}

static void fail_queued(struct errands *errands, size_t at)
{
	struct errand errand = errands->queue.at[at];

	vec__remove(&errands->queue, at);
	errand.done(errand.arg, NULL);
}

void errands__exit(struct errands *errands)
{
	errands__for_each_helper(helper, errands) {
		dismiss(helper);
		if (helper->is_busy)
			conclude(helper, NULL);
	}
	while (errands->queue.nr)
		fail_queued(errands, 0);
	vec__exit(&errands->queue);
}

void errands__add(struct errands *errands, struct errand errand)
{
	struct errand *place = vec__push(&errands->queue, errand);

	for (; errand.is_urgent && place > errands->queue.at && !place[-1].is_urgent; place--)
		place[0] = place[-1];
	*place = errand;
}

static void warn(struct errands *errands, const char *why)
{
	if (!errands->has_warned)
		say("warning: a target's file was left unread: %s. Its crash is recorded, and may "
		    "lack names or last words",
		    why);
	errands->has_warned = true;
}

static void give_up(struct errands *errands, struct file_helper *helper)
{
	u32 dev = helper->errand.dev;

	warn(errands, "its file system did not answer in time");
	dismiss(helper);
	conclude(helper, NULL);
	for (size_t i = errands->queue.nr; dev && i--;) {
		if (errands->queue.at[i].dev == dev)
			fail_queued(errands, i);
	}
}

static void hear(struct errands *errands, struct file_helper *helper)
{
	struct message reply __cleanup(message__exit) = { .fd = -1 };

	if (poll(&(struct pollfd){ helper->channel, POLLIN }, 1, 0) <= 0) {
		if (monotonic_ns() - helper->started > DEADLINE)
			give_up(errands, helper);
	} else if (channel__receive(helper->channel, &reply, REPLY_PATIENCE_MS)) {
		conclude(helper, reply.type == ERRAND_DONE ? &reply : NULL);
	} else {
		dismiss(helper);
		conclude(helper, NULL);
	}
}

/* The first that is idle, if all who are busy have stalled; else NULL. */
static struct file_helper *free_helper(struct errands *errands)
{
	struct file_helper *idle = NULL;

	errands__for_each_helper(helper, errands) {
		if (helper->is_busy && monotonic_ns() - helper->started < ERRAND_STALL)
			return NULL;
		if (!helper->is_busy && !idle)
			idle = helper;
		else if (!helper->is_busy)
			dismiss(helper);
	}
	return idle;
}

static bool is_stalled(const struct errands *errands, u32 dev)
{
	errands__for_each_helper(helper, errands) {
		if (dev && helper->is_busy && helper->errand.dev == dev)
			return true;
	}
	return false;
}

/* One that was idle may have been killed meanwhile, so a second gets a try. */
static bool send_off(struct errands *errands, struct file_helper *helper, struct errand errand)
{
	for (int tries = 1 + helper->is_running; tries--; dismiss(helper)) {
		int err = helper->is_running ? 0 : spawn(helper);

		if (err) {
			warn(errands, textf("cannot start a helper: %s", strerror(-err)).s);
		} else if (errand.send(errand.arg, helper->channel)) {
			helper->is_busy = true;
			helper->errand = errand;
			helper->started = monotonic_ns();
			return true;
		}
	}
	return false;
}

void errands__hear(struct errands *errands)
{
	errands__for_each_helper(helper, errands) {
		if (helper->is_busy)
			hear(errands, helper);
	}
}

void errands__start(struct errands *errands)
{
	struct file_helper *idle;

	for (size_t i = 0; i < errands->queue.nr && (idle = free_helper(errands));) {
		if (is_stalled(errands, errands->queue.at[i].dev))
			i++;
		else if (send_off(errands, idle, errands->queue.at[i]))
			vec__remove(&errands->queue, i);
		else
			fail_queued(errands, i);
	}
}

u64 errands__watch(const struct errands *errands, struct pollfd fds[MAX_FILE_HELPERS])
{
	u64 wait = errands->queue.nr ? 0 : ~0ULL;

	errands__for_each_helper(helper, errands) {
		*fds++ = (struct pollfd){ helper->is_busy ? helper->channel : -1, POLLIN };
		if (helper->is_busy)
			wait = ERRAND_STALL;
	}
	return wait;
}

void errands__finish(struct errands *errands)
{
	struct pollfd fds[MAX_FILE_HELPERS];
	u64 wait;

	while ((wait = errands__watch(errands, fds)) != ~0ULL) {
		poll(fds, MAX_FILE_HELPERS, (int)(wait / NSEC_PER_MSEC));
		errands__hear(errands);
		errands__start(errands);
	}
}

bool errand__say(int channel, enum errand_message type, struct cursor data, const char *text,
		 int fd)
{
	struct buffer body __buffer = {};

	buffer__add(&body, data.at, data.left);
	if (text)
		buffer__add(&body, text, strlen(text) + 1);
	return channel__send(channel, type, &body, fd);
}
