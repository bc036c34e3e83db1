/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A number that is the same for one bug wherever and however deep it strikes. It uses
 * nothing that depends on addresses, paths, the CPU, the debug files at hand or our words.
 */
#ifndef SEGVMON_ANALYSIS_SIGNATURE_H
#define SEGVMON_ANALYSIS_SIGNATURE_H

#include "analysis/finding.h"
#include "runtimes/script.h"

u64 signature__of(const struct facts *facts, const struct finding *cause,
		  const struct stack *culprit_stack, const struct script *script);
/* Of the stack alone, as it goes into most signatures. */
u64 signature__of_stack(const struct stack *stack);

#endif
