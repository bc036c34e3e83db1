/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a kernel that was built to preempt its own code has been set not to. */
#ifndef SEGVMON_CAPTURE_PREEMPTION_H
#define SEGVMON_CAPTURE_PREEMPTION_H

#include "base/types.h"

#define KERNEL_LOG "/dev/kmsg"

/*
 * Reads @log, in the form of KERNEL_LOG, to its end. The kernel logs the mode at boot and at each
 * change, so the last that is there holds. If none is, or @log is negative, the answer is no.
 * The command line would not do: a kernel ignores a mode that it was built without.
 */
bool preemption__is_off(int log);

#endif
