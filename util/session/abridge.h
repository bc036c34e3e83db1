/* SPDX-License-Identifier: GPL-2.0-only */
/* Cuts a crash down, for --site-limit, to what its outcome and its stack need. */
#ifndef SEGVMON_SESSION_ABRIDGE_H
#define SEGVMON_SESSION_ABRIDGE_H

#include "model/crash.h"

/*
 * Keeps the signals, and of memory only the words that an unwinder follows.
 * Returns the former space, for the caller to free after @crash: the modules' paths are in it.
 */
struct space crash__abridge(struct crash *crash);
/* Keeps no more of its deep stack than those words. */
void crash__thin_deep_stack(struct crash *crash);

#endif
