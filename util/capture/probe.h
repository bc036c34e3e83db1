/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks at the threads of a live process, and neither stops nor signals them. */
#ifndef SEGVMON_CAPTURE_PROBE_H
#define SEGVMON_CAPTURE_PROBE_H

#include "base/buffer.h"
#include "bpf_skel/snapshot.h"
#include "model/registers.h"

struct arch;
struct snapshot_bpf;

/* It logs a failure. */
int probe__open(struct snapshot_bpf **probe);
/* Takes NULL. */
void probe__close(struct snapshot_bpf *probe);

/* These replace what @to has with a struct live_thread, or a struct mapping, for each. */
int probe__list_threads(struct snapshot_bpf *probe, u32 pid, struct buffer *to);
int probe__read_thread(struct snapshot_bpf *probe, u32 tid, struct buffer *to);
int probe__list_mappings(struct snapshot_bpf *probe, u32 tid, struct buffer *to);

/* Has a timer note where a thread is, with its stack from there on. False unless it soon runs. */
bool probe__sample(const struct arch *arch, u32 tid, struct registers *regs, struct buffer *stack);

#endif
