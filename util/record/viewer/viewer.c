// SPDX-License-Identifier: GPL-2.0-only
#include "record/viewer/viewer.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

#define WHO	       "the process that explains crashes"
#define RESTART_PERIOD (NSEC_PER_SEC / 4)
#define MAX_BACKOFF    8 /* doublings of that */
#define MAX_ATTEMPTS   2 /* at one crash */
#define MAX_WARNINGS   10
#define PIPE_CAPACITY  (64 * KiB)

void viewer__init(struct viewer *viewer, const struct viewer_options *options)
{
	*viewer = (struct viewer){
		.options = options,
		.frames = -1,
		.messages = -1,
		.output = -1,
		.tally_fd = -1,
		.niceness = getpriority(PRIO_PROCESS, 0),
		.over = true,
	};
}

void viewer__exit(struct viewer *viewer)
{
	close_at(&viewer->frames);
	close_at(&viewer->messages);
	close_at(&viewer->output);
	close_at(&viewer->tally_fd);
	viewer_queue__drop_all(&viewer->queue);
	buffer__exit(&viewer->message);
	if (viewer->tally)
		munmap(viewer->tally, sizeof(*viewer->tally));
}

/* Sealed, or the viewer could shrink it and have us die of SIGBUS. */
static int share_tally(struct viewer *viewer)
{
	void *shared;

	viewer->tally_fd = memfd_create("segvmon-tally", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (viewer->tally_fd < 0 || ftruncate(viewer->tally_fd, sizeof(*viewer->tally)) ||
	    fcntl(viewer->tally_fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		return -errno;
	shared = mmap(NULL, sizeof(*viewer->tally), PROT_READ | PROT_WRITE, MAP_SHARED,
		      viewer->tally_fd, 0);
	if (shared == MAP_FAILED)
		return -errno;
	viewer->tally = shared;
	return 0;
}

int viewer__share_tally(struct viewer *viewer)
{
	int err = share_tally(viewer);

	return err ? fail(err, "cannot share memory with " WHO ": %s", strerror(-err)) : 0;
}

static int run_child(struct viewer *viewer, int frames, int messages)
{
	/* Above the numbers that the child's descriptors get, so that no dup2() replaces it. */
	int tally __close = fcntl(viewer->tally_fd, F_DUPFD_CLOEXEC, VIEWER_TALLY_FD + 1);
	const char *argv[VIEWER_NR_ARGS + 1];
	posix_spawn_file_actions_t actions;
	int error;

	if (tally < 0)
		return -errno;
	viewer_options__to_args(viewer->options, argv);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
	/* Standard output may be the recording, whose reader waits for its last writer. */
	if (!viewer__is_live(viewer))
		posix_spawn_file_actions_adddup2(
			&actions, viewer->output >= 0 ? viewer->output : messages, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, frames, VIEWER_FRAMES_FD);
	posix_spawn_file_actions_adddup2(&actions, tally, VIEWER_TALLY_FD);
	if (viewer->options->kind != VIEWER_SCREEN)
		posix_spawn_file_actions_addclose(&actions, STDIN_FILENO);
	error = posix_spawn(&viewer->pid, "/proc/self/exe", &actions, NULL, (char **)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return -error;
}

static int spawn(struct viewer *viewer)
{
	int frames[2] = { -1, -1 }, messages[2] = { -1, -1 }, err;

	viewer->started = monotonic_ns();
	if (pipe2(frames, O_CLOEXEC) || pipe2(messages, O_CLOEXEC))
		err = -errno;
	else
		err = run_child(viewer, frames[0], messages[1]);
	close_at(&frames[0]);
	close_at(&messages[1]);
	if (err) {
		viewer->pid = 0;
		close_at(&frames[1]);
		close_at(&messages[0]);
		return err;
	}
	setpriority(PRIO_PROCESS, viewer->pid, viewer->niceness);
	viewer->frames = frames[1];
	viewer->messages = messages[0];
	fcntl(viewer->frames, F_SETFL, O_NONBLOCK);
	fcntl(viewer->messages, F_SETFL, O_NONBLOCK);
	return 0;
}

int viewer__start(struct viewer *viewer)
{
	int err = spawn(viewer);

	viewer->over = err;
	return err ? fail(err, "cannot start " WHO " from /proc/self/exe: %s%s", strerror(-err),
			  err == -ENOENT ? "; mount /proc" : "") :
		     0;
}

static void relay_messages(struct viewer *viewer)
{
	struct buffer *text = &viewer->message;
	char chunk[PIPE_CAPACITY];
	ssize_t got = read(viewer->messages, chunk, sizeof(chunk));

	if (!got)
		close_at(&viewer->messages);
	for (ssize_t i = 0; i < got; i++) {
		if (chunk[i] == '\n') {
			log__add_line(buffer__string(text), text->size);
			text->size = 0;
		} else if (text->size < LOG_LINE_MAX) {
			buffer__putc(text, chunk[i]);
		}
	}
}

static void note_progress(struct viewer *viewer)
{
	struct viewer_progress now = viewer->tally->progress;
	u32 taken = now.taken - viewer->seen.taken;

	viewer_queue__release(&viewer->queue, taken);
	viewer->nr_taken += taken;
	viewer->nr_confirmed += min((u16)(now.confirmed - viewer->seen.confirmed), taken);
	viewer->nr_undecided += min((u16)(now.undecided - viewer->seen.undecided), taken);
	viewer->seen = now;
	if (taken)
		viewer->deaths_in_a_row = viewer->deaths_on_first_crash = 0;
}

/* One that dies again and again is reported ever less often. */
static void report_death(struct viewer *viewer, const char *what, const char *detail)
{
	u32 nr = ++viewer->nr_deaths;
	bool is_power_of_two = !(nr & (nr - 1));

	viewer->deaths_in_a_row++;
	if (nr <= MAX_WARNINGS || is_power_of_two)
		say("warning: " WHO " %s (%s); starting another%s", what, detail,
		    nr > 1 ? textf(", %u so far", nr).s : "");
}

static void restart_if_due(struct viewer *viewer)
{
	u32 backoff = viewer->queue.first ? 0 : min(viewer->deaths_in_a_row, MAX_BACKOFF);
	int err;

	if (monotonic_ns() - viewer->started < RESTART_PERIOD << backoff)
		return;
	err = spawn(viewer);
	if (err)
		report_death(viewer, "could not be run", strerror(-err));
}

void viewer__pump(struct viewer *viewer, u64 nr_files_done, struct pollfd fds[VIEWER_NR_POLLED])
{
	int err = 0;

	if (!viewer->pid && viewer->closing && !viewer->queue.first)
		viewer->over = true;
	if (viewer->over)
		viewer_queue__drop_all(&viewer->queue);
	else if (!viewer->pid)
		restart_if_due(viewer);
	if (viewer->messages >= 0 && fds[1].revents)
		relay_messages(viewer);
	if (viewer->pid && !viewer->over)
		note_progress(viewer);
	if (viewer->frames >= 0)
		err = viewer_queue__write(&viewer->queue, viewer->frames, nr_files_done);
	if ((err && err != -EAGAIN) || (viewer->closing && !viewer->queue.unsent))
		close_at(&viewer->frames);
	fds[0] = (struct pollfd){ .fd = err == -EAGAIN ? viewer->frames : -1, .events = POLLOUT };
	fds[1] = (struct pollfd){ .fd = viewer->messages, .events = POLLIN };
}

static void let_go(struct viewer *viewer)
{
	viewer->pid = 0;
	note_progress(viewer);
	relay_messages(viewer);
	viewer->message.size = 0;
	close_at(&viewer->frames);
	close_at(&viewer->messages);
}

/*
 * A live viewer that exits has lost its reader, or has said what is wrong with its output.
 * A new screen would start its counts from zero, which would not be true.
 */
static bool is_replaceable(const struct viewer *viewer, int wait_status)
{
	if (!viewer__is_live(viewer))
		return wait_status || !viewer->closing;
	return WIFSIGNALED(wait_status) && viewer->options->kind != VIEWER_SCREEN;
}

void viewer__ended(struct viewer *viewer, int wait_status)
{
	struct text how = WIFSIGNALED(wait_status) ? textf("%s", strsignal(WTERMSIG(wait_status))) :
						     textf("status %d", WEXITSTATUS(wait_status));

	let_go(viewer);
	if (!is_replaceable(viewer, wait_status)) {
		if (WIFSIGNALED(wait_status))
			say(WHO " died (%s)", how.s);
		viewer->over = true;
		viewer->failed = wait_status;
		viewer->was_killed = WIFSIGNALED(wait_status);
		viewer_queue__drop_all(&viewer->queue);
		return;
	}
	report_death(viewer, "died", how.s);
	if (viewer_queue__has_crash_out(&viewer->queue) &&
	    ++viewer->deaths_on_first_crash == MAX_ATTEMPTS) {
		viewer_queue__drop_first(&viewer->queue);
		viewer->deaths_on_first_crash = 0;
	}
	viewer_queue__rewind(&viewer->queue);
}

void viewer__abandon(struct viewer *viewer)
{
	if (viewer->pid) {
		kill(viewer->pid, SIGKILL);
		let_go(viewer);
		viewer->was_killed = true;
	}
	viewer->over = true;
	viewer_queue__drop_all(&viewer->queue);
}
