/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a signature that interpreted frames make, and the measures that it shares with the
 * rest. */
#ifndef SEGVMON_ANALYSIS_IDENTITY_SCRIPT_HASH_H
#define SEGVMON_ANALYSIS_IDENTITY_SCRIPT_HASH_H

#include "analysis/process/scripts.h"

#define SIGNATURE_FRAMES 3
#define CYCLE_REPEATS	 3
#define CYCLE_SEARCH	 64

u64 hash_script_function(const struct script_frame *frame);
/* Its first own functions. The line is counted from its function's, to outlive changes above that.
 */
u64 hash_script(u64 hash, const struct script *script);
/* The functions that recur; or if none does, as hash_script(). */
u64 hash_script_cycle(u64 hash, const struct script *script);

#endif
