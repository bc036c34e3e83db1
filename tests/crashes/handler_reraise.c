// SPDX-License-Identifier: GPL-2.0-only
/* A field is read through NULL, and a crash handler logs a line and raises the signal again.
 * The signal that kills the process is the raised one, which carries no address. */
#define _GNU_SOURCE
#include <signal.h>
#include <unistd.h>
#include "announce.h"

struct session {
	long id, started, bytes;
};

KEEP void on_fatal_signal(int sig)
{
	sigset_t set;
	(void)!write(2, "fatal signal\n", 13);
	signal(sig, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, sig);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(sig);
	_exit(1);
}
KEEP long session_bytes(struct session *s)
{
	return s->bytes;
}
KEEP long close_session(struct session *s)
{
	return session_bytes(s) + 1;
}

int main(void)
{
	struct sigaction sa = { .sa_handler = on_fatal_signal };
	sigaction(SIGSEGV, &sa, NULL);
	announce(gettid(), (void *)0x10, 0);
	return close_session(NULL) + 1;
}
