/* SPDX-License-Identifier: GPL-2.0-only */
/* What a reader accepts. segvmon-reliability(7) states these; real use stays far below. */
#ifndef SEGVMON_MODEL_LIMITS_H
#define SEGVMON_MODEL_LIMITS_H

#include "base/types.h"

#define MAX_RECORD_SIZE	      (16 * MiB)
#define MAX_UNPACKED_SIZE     (32 * MiB)
#define MAX_CRASH_THREADS     64
#define MAX_OTHER_THREADS     32768
#define MAX_CRASH_SENDERS     4
#define MAX_SIGNAL_FAULTS     1024
#define MAX_SIGNAL_BRANCHES   256
#define MAX_CRASH_FORMATS     64
#define MAX_HANDLED_SITES     65536
#define MAX_PATH_SIZE	      (8 * KiB)
#define MAX_SIGNALS	      16
#define MAX_CRASH_MAPPINGS    16384
#define MAX_CRASH_REGIONS     262144
#define MAX_CRASH_CHANGES     1024
#define MAX_CRASH_EVENTS      1024
#define MAX_CRASH_FREES	      256
#define MAX_JIT_SYMBOLS	      16384
#define MAX_CRASH_INVOCATIONS 16384
#define MAX_NOTED_SYMBOLS     256
#define MAX_FRAMES	      1024
#define MAX_STACK_SIZE	      (1 * MiB)
#define DEFAULT_STACK_SIZE    (32 * KiB)

#endif
