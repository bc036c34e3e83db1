/* SPDX-License-Identifier: GPL-2.0-only */
/* Signals and their codes by name. */
#ifndef SEGVMON_MODEL_SIGNALS_H
#define SEGVMON_MODEL_SIGNALS_H

#include "base/text.h"

static inline u64 signal_bit(int signo)
{
	return signo >= 1 && signo <= 64 ? 1ULL << (signo - 1) : 0;
}

/* The signals that can be watched: those whose default action is a core dump. */
u64 core_signals(void);
/* Those of them that ask a program to stop, so that an exit from their handler is no crash. */
u64 request_signals(void);

struct text signal_text(int signo); /* SIGSEGV; for 0, "exit" */
struct text si_code_text(int signo, int code); /* SEGV_MAPERR */
/* segv, SIGSEGV or 11. Returns 0 for anything else. */
int signal__parse(const char *text);

#endif
