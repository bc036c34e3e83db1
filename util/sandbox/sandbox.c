// SPDX-License-Identifier: GPL-2.0-only
#include "sandbox/sandbox.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/capabilities.h"
#include "base/log.h"

#define CHANNEL_FD 3

/* It ends with its channel. The terminal's signals are for the parent. */
static void reset_signals(void)
{
	static const int ignored[] = {
		SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGTSTP, SIGWINCH
	};

	for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
		signal(ignored[i], SIG_IGN);
}

static __noreturn void become_child(int channel, struct quarantine *quarantine, sandbox_fn *serve)
{
	u32 failures;

	dup2(channel, CHANNEL_FD);
	closefrom(CHANNEL_FD + 1);
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	if (!log__is_verbose())
		close(STDERR_FILENO);
	reset_signals();
	failures = confine();
	if (write(CHANNEL_FD, &failures, sizeof(failures)) == sizeof(failures))
		serve(CHANNEL_FD, quarantine);
	_exit(0);
}

static void await_confinement(struct sandbox *sandbox)
{
	u32 failures = 0;

	if (TEMP_FAILURE_RETRY(read(sandbox->channel, &failures, sizeof(failures))) <= 0)
		return;
	sandbox->failures = failures;
	if (sandbox->warned)
		return;
	sandbox->warned = true;
	if (failures & NO_FILTER)
		say("warning: seccomp is not available, so binaries are parsed without a filter");
	if (failures & STILL_ROOT)
		say_verbose("the sandbox keeps uid 0: changing it needs CAP_SETUID and CAP_SETGID");
}

u64 sandbox__capabilities_needed(void)
{
	/* Only root's child becomes another user. */
	if (geteuid())
		return 0;
	return CAPABILITY_BIT(CAP_SETUID) | CAPABILITY_BIT(CAP_SETGID) | CAPABILITY_BIT(CAP_KILL);
}

void sandbox__start(struct sandbox *sandbox, sandbox_fn *serve)
{
	struct quarantine *quarantine = &sandbox->quarantine;
	int ends[2];

	if (sandbox->pid)
		return;
	if (!quarantine->current)
		quarantine->current = mmap(NULL, sizeof(*quarantine->current),
					   PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
					   0);
	if (quarantine->current == MAP_FAILED ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) || (sandbox->pid = fork()) < 0)
		die("cannot start the process that parses binaries: %m; check ulimit -u and -n");
	if (!sandbox->pid)
		become_child(ends[1], quarantine, serve);
	close(ends[1]);
	sandbox->channel = ends[0];
	await_confinement(sandbox);
}

static void stop(struct sandbox *sandbox)
{
	if (!sandbox->pid)
		return;
	/* First, or it may exit by itself, with a call of a sanitizer's that the filter refuses. */
	if (!kill(sandbox->pid, SIGKILL))
		TEMP_FAILURE_RETRY(waitpid(sandbox->pid, NULL, 0));
	close(sandbox->channel);
	sandbox->pid = 0;
}

bool sandbox__abandon(struct sandbox *sandbox)
{
	struct quarantine *quarantine = &sandbox->quarantine;
	u64 suspect;

	stop(sandbox);
	suspect = *quarantine->current;
	*quarantine->current = 0;
	if (!suspect || hashmap__get(&quarantine->banned, suspect))
		return false;
	hashmap__put(&quarantine->banned, suspect, quarantine);
	return true;
}

void sandbox__exit(struct sandbox *sandbox)
{
	stop(sandbox);
	if (sandbox->quarantine.current)
		munmap((void *)sandbox->quarantine.current, sizeof(*sandbox->quarantine.current));
	hashmap__exit(&sandbox->quarantine.banned, NULL);
	*sandbox = (struct sandbox){};
}

static void serve_nothing(int channel __maybe_unused, struct quarantine *quarantine __maybe_unused)
{
}

u32 sandbox__try(void)
{
	struct sandbox sandbox __cleanup(sandbox__exit) = { .failures = NO_FILTER, .warned = true };

	sandbox__start(&sandbox, serve_nothing);
	return sandbox.failures;
}
