// SPDX-License-Identifier: GPL-2.0-only
/* A field is read through NULL, and the crash handler calls _exit(1).
 * The process is dead, but its exit status shows no signal. */
#define _GNU_SOURCE
#include <signal.h>
#include <unistd.h>
#include "announce.h"

struct session {
	long id, started, bytes;
};

KEEP void on_fatal_signal(int sig)
{
	(void)sig;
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
