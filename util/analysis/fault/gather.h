/* SPDX-License-Identifier: GPL-2.0-only */
/* Fills in the facts: the instruction and its address, and then each pass over those in turn. */
#ifndef SEGVMON_ANALYSIS_FAULT_GATHER_H
#define SEGVMON_ANALYSIS_FAULT_GATHER_H

#include "analysis/fault/facts.h"

/* The caller has set view, and all from thread to exception. @facts must not move afterwards. */
void facts__gather(struct facts *facts);
void facts__exit(struct facts *facts);

#endif
