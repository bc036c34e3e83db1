/* SPDX-License-Identifier: GPL-2.0-only */
/* Each target's page faults and handled signals a second, from counters that exist anyway. */
#ifndef SEGVMON_RECORD_ASSEMBLY_RATES_H
#define SEGVMON_RECORD_ASSEMBLY_RATES_H

#include "record/assembly/session.h"

/* Emits a record of the busiest processes over the @elapsed nanoseconds since the last call. */
void session__emit_rates(struct session *session, u64 elapsed);

#endif
