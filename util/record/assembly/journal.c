// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>

#include "base/clock.h"
#include "base/syscalls.h"
#include "base/text.h"

#define MIN_INTERVAL (250 * NSEC_PER_MSEC) /* so that a crash loop costs little */
#define MAX_ANSWER   (64 * KiB)
#define MAX_DUMP     (2 * MiB)

bool journal__is_present(void)
{
	return !access("/run/systemd/journal/stdout", F_OK);
}

/* Returns the child's pid, or 0. The recorder's loop reaps it. */
static pid_t spawn(const char *const *argv, int output)
{
	static const char *const programs[] = { "/usr/bin/journalctl", "/bin/journalctl" };
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t none;
	pid_t pid = 0;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
	for (size_t i = 0; i < ARRAY_SIZE(programs) && !pid; i++) {
		if (posix_spawn(&pid, programs[i], &files, &attributes, (char **)argv,
				(char *[]){ NULL }))
			pid = 0;
	}
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	return pid;
}

bool journal__ask(struct journal *journal, u32 pid, u64 since)
{
	struct text of_process = textf("_PID=%u", pid),
		    from = textf("--since=@%llu", since / NSEC_PER_SEC);
	/* Without --reverse, some versions give the first lines after --since. */
	const char *const argv[] = {
		"journalctl", "--quiet",	   "--no-pager", "--boot",
		"--all",      "--output=cat",	   "--reverse",	 "--lines=16384",
		from.s,	      "_TRANSPORT=stdout", of_process.s, NULL
	};
	int ends[2];
	pid_t child;

	if (journal->busy || monotonic_ns() - journal->last_asked < MIN_INTERVAL ||
	    pipe2(ends, O_CLOEXEC))
		return false;
	journal->last_asked = monotonic_ns();
	child = spawn(argv, ends[1]);
	close(ends[1]);
	if (!child) {
		close(ends[0]);
		return false;
	}
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	journal->output = ends[0];
	journal->child = sys_pidfd_open(child);
	journal->busy = true;
	return true;
}

/* Ruby's report ends in a map of its memory, and has its backtrace far above that. */
static bool is_enough(const struct buffer *answer)
{
	return answer->size >= MAX_ANSWER &&
	       (answer->size >= MAX_DUMP ||
		!memmem(answer->data, MAX_ANSWER, " [stack]\n", strlen(" [stack]\n")));
}

bool journal__poll(struct journal *journal)
{
	struct buffer *answer = &journal->answer;
	ssize_t got = 0;

	while (!is_enough(answer) &&
	       (got = read(journal->output, buffer__reserve(answer, MAX_ANSWER), MAX_ANSWER)) > 0)
		answer->size += got;
	return got >= 0 || errno != EAGAIN;
}

void journal__finish(struct journal *journal, struct buffer *to)
{
	const u8 *start = journal->answer.data;
	const u8 *end = start ? memrchr(start, '\n', journal->answer.size) : NULL;

	while (end) {
		const u8 *before = memrchr(start, '\n', end - start),
			 *line = before ? before + 1 : start;

		buffer__add(to, line, end + 1 - line);
		end = before;
	}
	sys_pidfd_send_signal(journal->child, SIGKILL);
	close_at(&journal->child);
	close_at(&journal->output);
	buffer__exit(&journal->answer);
	journal->busy = false;
}
