// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/guard.h"
#include <setjmp.h>
#include <signal.h>
#include "base/types.h"

static sigjmp_buf *escape;

static void on_fault(int signo)
{
	if (escape)
		siglongjmp(*escape, 1);
	signal(signo, SIG_DFL);
	raise(signo);
}

static void install(void)
{
	/* Its own stack, for a file that nests without end. */
	static char room[64 * KiB];
	static bool installed;
	struct sigaction action = { .sa_handler = on_fault, .sa_flags = SA_ONSTACK | SA_NODEFER };
	stack_t stack = { .ss_sp = room, .ss_size = sizeof(room) }, old;

	if (installed)
		return;
	installed = true;
	if (!sigaltstack(NULL, &old) && (old.ss_flags & SS_DISABLE))
		sigaltstack(&stack, NULL);
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGBUS, &action, NULL);
	sigaction(SIGFPE, &action, NULL);
	sigaction(SIGABRT, &action, NULL);
}

bool guard__run(void (*work)(void *arg), void *arg)
{
	sigjmp_buf here, *outer = escape;

	install();
	if (sigsetjmp(here, 0)) {
		escape = outer;
		return false;
	}
	escape = &here;
	work(arg);
	escape = outer;
	return true;
}
