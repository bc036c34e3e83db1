/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Binaries come from the traced programs, and libelf and libdw trust them more than
 * we do. If one makes those fault, or shrinks while mapped, it loses its names; the
 * report goes on.
 */
#ifndef SEGVMON_SYMBOLS_GUARD_H
#define SEGVMON_SYMBOLS_GUARD_H

#include <stdbool.h>

/* Calls @work, and returns false if it faulted. What it had allocated then leaks. */
bool guard__run(void (*work)(void *arg), void *arg);

#endif
