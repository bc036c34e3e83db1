/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of gathering the facts that finds what the faulting address was made of. */
#ifndef SEGVMON_ANALYSIS_FAULT_ADDRESS_H
#define SEGVMON_ANALYSIS_FAULT_ADDRESS_H

#include "analysis/fault/facts.h"

/* Fills in base, index, derivation, indexing, in_copy and passed_number. It needs an operand. */
void address__take_apart(struct facts *facts);

#endif
