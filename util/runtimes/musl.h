/* SPDX-License-Identifier: GPL-2.0-only */
/* What musl says when it aborts. It keeps no copy, so only the last words can have it. */
#ifndef SEGVMON_RUNTIMES_MUSL_H
#define SEGVMON_RUNTIMES_MUSL_H

#include "model/frame.h"
#include "model/snapshot.h"

/* The failed assertion that @stack has aborted for, for the caller to free; or NULL. */
char *musl__abort_message(const struct snapshot *snapshot, const struct stack *stack);

#endif
