/* SPDX-License-Identifier: GPL-2.0-only */
/* What the program gave to a function of libc's that then refused it. */
#ifndef SEGVMON_ANALYSIS_FAULT_HEAP_CALL_H
#define SEGVMON_ANALYSIS_FAULT_HEAP_CALL_H

#include "analysis/fault/facts.h"

/* @f's heap facts have the call and the damage. */
void given_pointer__find(struct given_pointer *given, const struct facts *f);
void refused_write__find(struct refused_write *refused, const struct facts *f);

#endif
