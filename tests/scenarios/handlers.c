// SPDX-License-Identifier: GPL-2.0-only
/* Signals that are sent, and handlers that do and do not let the thread go on. */
#include "scenario.h"

static sigjmp_buf recovery;

static void do_abort(int signo)
{
	hide((void *)(long)signo);
	abort();
}

static void do_fault(int signo)
{
	peek((char *)0x123456789000 + signo);
}

static void do_exit(int signo)
{
	exit(signo);
}

static void do_kill(int signo)
{
	hide((void *)(long)signo);
	kill(getpid(), SIGKILL);
}

static void do_resend(int signo)
{
	signal(signo, SIG_DFL);
	kill(getpid(), signo);
}

static void do_resend_and_wait(int signo)
{
	do_resend(signo);
	pause();
}

static void do_nothing(int signo)
{
	hide((void *)(long)signo);
}

static void do_recover(int signo)
{
	siglongjmp(recovery, signo);
}

static void *read_null(void *arg)
{
	return (char *)arg + peek(NULL);
}

static void crash_with(void (*handler)(int), int flags)
{
	use_altstack();
	catch_signal(SIGSEGV, handler, flags);
	hide(read_null(NULL));
}

SCENARIO(handler_aborts, "null_deref", "-")
{
	crash_with(do_abort, SA_ONSTACK);
}

SCENARIO(handler_faults, "null_deref", "-")
{
	crash_with(do_fault, 0);
}

SCENARIO(handler_faults_without_end, "null_deref", "-")
{
	crash_with(do_fault, SA_NODEFER);
}

SCENARIO(handler_calls_exit, "null_deref", "-")
{
	crash_with(do_exit, SA_ONSTACK | SA_NODEFER);
}

SCENARIO(handler_kills, "null_deref", "-")
{
	crash_with(do_kill, 0);
}

SCENARIO(handler_resends, "null_deref", "-")
{
	crash_with(do_resend, 0);
}

SCENARIO(handler_runs_once, "null_deref", "-")
{
	crash_with(do_nothing, SA_RESETHAND);
}

SCENARIO(handler_resends_to_other_thread, "null_deref", "-")
{
	catch_signal(SIGSEGV, do_resend_and_wait, 0);
	in_thread(read_null, NULL);
}

SCENARIO(abort_handler_returns, "abort", "-")
{
	catch_signal(SIGABRT, do_nothing, 0);
	abort();
}

/* Calls @then from far below the frame of a handler that was left by a long jump. */
static KEEP void recover_and_descend(int levels, void (*then)(void))
{
	char untouched[8192];

	hide(untouched);
	catch_signal(SIGSEGV, do_recover, SA_NODEFER);
	if (!levels)
		then();
	else if (!sigsetjmp(recovery, 0))
		peek(NULL);
	else
		recover_and_descend(levels - 1, then);
	hide(untouched);
}

static void exit_well(void)
{
	exit(0);
}

static void write_wild(void)
{
	catch_signal(SIGSEGV, do_abort, 0);
	poke((void *)0x123456789000);
}

SCENARIO(recovers_then_exits_deeper, "none", "-")
{
	recover_and_descend(1, exit_well);
}

SCENARIO(recovers_often_then_exits_deeper, "none", "-")
{
	recover_and_descend(6, exit_well);
}

SCENARIO(recovers_then_aborts_deeper, "abort", "-")
{
	recover_and_descend(1, abort);
}

SCENARIO(recovers_often_then_crashes, "wild_pointer", "-")
{
	recover_and_descend(5, write_wild);
}

SCENARIO(ignored_signal, "none", "-")
{
	signal(SIGSEGV, SIG_IGN);
	raise(SIGSEGV);
}

SCENARIO(raised_after_a_fault, "sent_by_process", "tgkill")
{
	catch_signal(SIGSEGV, do_recover, 0);
	if (!sigsetjmp(recovery, 1))
		peek(NULL);
	signal(SIGSEGV, SIG_DFL);
	raise(SIGSEGV);
}

static void *strike(void *victim)
{
	pthread_kill(*(pthread_t *)victim, SIGABRT);
	pause();
	return NULL;
}

SCENARIO(sent_by_sibling, "sent_by_process", "tgkill")
{
	pthread_t self = pthread_self();

	in_thread(strike, &self);
}

SCENARIO(queued_by_child, "sent_by_process", "rt_sigqueueinfo")
{
	if (!fork())
		_exit(sigqueue(getppid(), SIGBUS, (union sigval){}));
	pause();
}

SCENARIO(altstack_read_only, "signal_frame_unwritable", "-")
{
	sigaltstack(&(stack_t){ .ss_sp = map_alone(16, PROT_READ), .ss_size = 16 * PAGE }, NULL);
	catch_signal(SIGALRM, do_nothing, SA_ONSTACK);
	ualarm(1000, 0);
	for (;;)
		hide(NULL);
}

static void do_hang(int signo)
{
	hide((void *)(long)signo);
	alarm(2);
	pause();
}

HELPER(handler_hangs)
{
	crash_with(do_hang, 0);
}

static void crash_in_handler(int signo)
{
	hide(read_null((void *)(long)signo));
}

HELPER(crash_in_alarm_handler)
{
	use_altstack();
	catch_signal(SIGALRM, crash_in_handler, SA_ONSTACK);
	ualarm(1000, 0);
	pause();
	hide(NULL);
}
