/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A number that is the same for one bug wherever and however deep it strikes. It uses
 * nothing that depends on addresses, paths, the CPU, the debug files at hand or our words.
 */
#ifndef SEGVMON_ANALYSIS_IDENTITY_SIGNATURE_H
#define SEGVMON_ANALYSIS_IDENTITY_SIGNATURE_H

#include <signal.h>

#include "analysis/causes/finding.h"
#include "analysis/process/scripts.h"

#define MAX_PREFIXES 24

struct signature {
	u64 value;
	u32 is_unsure; /* evidence that it is made of is missing, so the value is not to be shown */
	/*
	 * To match a crash that has lost evidence with one that has not: a hash of its first frames
	 * outside the runtimes, for each number of them from none to all that count in the value.
	 */
	u64 prefixes[MAX_PREFIXES];
	u32 nr_prefixes;
	u32 first_telling; /* those before it do not reach the check that failed */
};

void signature__init(struct signature *signature, const struct facts *facts,
		     const struct finding *cause, const struct stack *culprit_stack,
		     const struct scripts *scripts);
/* What is left of a signature without a cause. It is for --site-limit, and may change. */
u64 site__of(const struct view *view, const struct delivery *signal, const struct stack *stack,
	     const struct script *script);

/* 0 if it is not known. */
static inline u64 signature__shown(const struct signature *signature)
{
	return signature->is_unsure ? 0 : signature->value;
}

static inline bool delivery__may_give_up(const struct delivery *signal)
{
	return signal->signo == SIGABRT || signal->signo == SIGILL || signal->signo == SIGTRAP;
}

#endif
