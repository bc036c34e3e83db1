// SPDX-License-Identifier: GPL-2.0-only
#include "model/signals.h"
#include <signal.h>
#include "base/parse.h"

#define MAX_SIGNAL 64
#define MAX_CODE   10

u64 request_signals(void)
{
	return signal_bit(SIGQUIT) | signal_bit(SIGXCPU) | signal_bit(SIGXFSZ);
}

u64 core_signals(void)
{
	return signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGILL) | signal_bit(SIGFPE) |
	       signal_bit(SIGABRT) | signal_bit(SIGTRAP) | signal_bit(SIGSYS) | request_signals();
}

struct text signal_text(int signo)
{
	const char *name = sigabbrev_np(signo);

	if (!signo)
		return textf("exit");
	return name ? textf("SIG%s", name) : textf("SIG%d", signo);
}

struct text si_code_text(int signo, int code)
{
	static const char *const by_signal[][MAX_CODE] = {
		[SIGILL] = { "ILL_ILLOPC", "ILL_ILLOPN", "ILL_ILLADR", "ILL_ILLTRP", "ILL_PRVOPC" },
		[SIGTRAP] = { "TRAP_BRKPT", "TRAP_TRACE", "TRAP_BRANCH", "TRAP_HWBKPT" },
		[SIGBUS] = { "BUS_ADRALN", "BUS_ADRERR", "BUS_OBJERR", "BUS_MCEERR_AR",
			     "BUS_MCEERR_AO" },
		[SIGFPE] = { "FPE_INTDIV", "FPE_INTOVF", "FPE_FLTDIV", "FPE_FLTOVF", "FPE_FLTUND",
			     "FPE_FLTRES", "FPE_FLTINV" },
		[SIGSEGV] = { "SEGV_MAPERR", "SEGV_ACCERR", "SEGV_BNDERR",
			      "SEGV_PKUERR", [7] = "SEGV_MTEAERR", "SEGV_MTESERR", "SEGV_CPERR" },
		[SIGSYS] = { "SYS_SECCOMP", "SYS_USER_DISPATCH" },
	};
	static const char *const sent[] = { "SI_USER",	  "SI_QUEUE", "SI_TIMER", "SI_MESGQ",
					    "SI_ASYNCIO", "SI_SIGIO", "SI_TKILL" };

	if (code == SI_KERNEL)
		return textf("SI_KERNEL");
	if (code <= 0 && code > -(int)ARRAY_SIZE(sent))
		return textf("%s", sent[-code]);
	if (code > 0 && code <= MAX_CODE && (size_t)signo < ARRAY_SIZE(by_signal) &&
	    by_signal[signo][code - 1])
		return textf("%s", by_signal[signo][code - 1]);
	return textf("code %d", code);
}

int signal__parse(const char *text)
{
	u64 number;

	if (parse_number(text, &number))
		return number <= MAX_SIGNAL ? (int)number : 0;
	if (!strncasecmp(text, "SIG", strlen("SIG")))
		text += strlen("SIG");
	for (int signo = 1; signo <= MAX_SIGNAL; signo++) {
		if (sigabbrev_np(signo) && !strcasecmp(text, sigabbrev_np(signo)))
			return signo;
	}
	return strcasecmp(text, "abort") ? 0 : SIGABRT;
}
