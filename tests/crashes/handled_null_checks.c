// SPDX-License-Identifier: GPL-2.0-only
/* A small runtime leaves out null checks and catches the fault instead, 1000 times.
 * Nothing is wrong: it recovers every time and exits with status 0. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>
#include "announce.h"

static sigjmp_buf catcher;

KEEP void throw_null_error(int sig)
{
	siglongjmp(catcher, sig);
}
KEEP long get_field(long *object)
{
	return object[1];
}
KEEP long try_get_field(long *object)
{
	if (sigsetjmp(catcher, 1))
		return -1;
	return get_field(object) + 1;
}

int main(void)
{
	struct sigaction sa = { .sa_handler = throw_null_error };
	sigaction(SIGSEGV, &sa, NULL);
	announce(gettid(), (void *)8, 0);
	for (int i = 0; i < 1000; i++)
		try_get_field(NULL);
	return 0;
}
