/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells whether a null pointer is what Python keeps as the current thread's state. */
#ifndef SEGVMON_ANALYSIS_FAULT_THREAD_STATE_H
#define SEGVMON_ANALYSIS_FAULT_THREAD_STATE_H

#include "analysis/fault/facts.h"

/* @f has its provenance. */
bool facts__lack_thread_state(const struct facts *f);

#endif
