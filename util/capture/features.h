/* SPDX-License-Identifier: GPL-2.0-only */
/* What the running kernel has, going by its BTF: distributions backport too much for a version. */
#ifndef SEGVMON_CAPTURE_FEATURES_H
#define SEGVMON_CAPTURE_FEATURES_H

#include "base/types.h"
#include "capture/kernel-btf.h"

struct kernel_features {
	bool has_btf; /* if not, the rest is all zeros */
	const char *lacks; /* something that recording cannot do without, or NULL */
	bool direct_loads; /* bpf_rdonly_cast(), and the functions that came with it */
	bool realtime; /* PREEMPT_RT, where most locks sleep */
	bool lockless_storage; /* creating task storage takes no lock of the allocator's */
	bool preempts_hooks; /* a tp_btf program can be preempted */
	u64 vm_maybe_guard; /* the flag of a mapping that may have guard pages, or 0 */
};

/* The first call reads the BTF, which takes some milliseconds. */
const struct kernel_features *kernel_features(void);

#endif
