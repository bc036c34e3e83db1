/* SPDX-License-Identifier: GPL-2.0-only */
/* The BPF object: loading it, attaching it and its shared state. */
#ifndef SEGVMON_CAPTURE_SKELETON_H
#define SEGVMON_CAPTURE_SKELETON_H

#include "base/types.h"
#include "bpf_skel/shared.h"

struct skeleton;

typedef void sample_fn(void *arg, const struct sample *sample);
/* Returns true to have slot @nr freed. Two slots may have the same key. */
typedef bool site_fn(void *arg, u32 nr, const struct site_slot *slot);

struct skeleton_plan {
	struct bpf_config config;
	bool with_tracepoints, with_survey;
	bool direct_loads; /* the faster build */
	bool classic; /* the twins that cannot be preempted; see segvmon.bpf.c */
};

/* Runs that the kernel skipped because another was unfinished on that CPU. */
struct skipped_runs {
	u64 of_hooks; /* these may have cost a crash, or its evidence */
	u64 of_tracepoints; /* those of -e */
};

/* When a signal was last sent, by the kernel's clock; 0 if never. Our own do not count. */
struct signal_times {
	u64 to_recorder, to_command;
};

/* Whether this process can attach the classic twins, which takes tracefs. */
bool skeleton__can_use_classic(void);

/* These return 0 or a negative errno, and leave the talking to the caller. */
int skeleton__load(struct skeleton **skeleton, const struct skeleton_plan *plan);
int skeleton__attach(struct skeleton *skeleton);
/* Takes over @perf_fd. @index is into config->tracepoints. */
int skeleton__attach_tracepoint(struct skeleton *skeleton, int perf_fd, u32 index);
int skeleton__set_ring(struct skeleton *skeleton, enum ring_kind kind, int cpu, int perf_fd);
/* Gives a process its storage, which with TARGET_TASKS makes it a target. */
int skeleton__mark_process(struct skeleton *skeleton, u32 local_pid, u32 flags);
/* Passes on the modules of the targets that exist, and readies their threads for --off-cpu. */
int skeleton__survey(struct skeleton *skeleton, sample_fn *take, void *arg);
void skeleton__detach(struct skeleton *skeleton);
/* Takes NULL. */
void skeleton__delete(struct skeleton *skeleton);

/* The descriptor of a program that wants the page-faults event of each CPU; else negative. */
int skeleton__fault_program(const struct skeleton *skeleton);
void skeleton__enable(struct skeleton *skeleton, bool enabled);
void skeleton__rearm_doorbell(struct skeleton *skeleton);
/* While files are missing, even one that is in constant use rings the doorbell now and then. */
void skeleton__set_files_missing(struct skeleton *skeleton, bool are_missing);
struct cpu_state *skeleton__cpu_state(struct skeleton *skeleton, int cpu);
/* Has @cpu push its batch of faults. Fails if it is offline. */
int skeleton__flush_faults(struct skeleton *skeleton, int cpu);
int skeleton__spare_fd(const struct skeleton *skeleton);
void skeleton__drain_spare(struct skeleton *skeleton, sample_fn *take, void *arg);

/* From now on, notes when this process and @command are sent the signals in @mask. */
void skeleton__time_signals(struct skeleton *skeleton, u64 mask, u32 command);
struct signal_times skeleton__signal_times(const struct skeleton *skeleton, int signo);

u64 skeleton__lost(const struct skeleton *skeleton, enum loss what);
struct skipped_runs skeleton__skipped_runs(const struct skeleton *skeleton);
u64 skeleton__deliveries(const struct skeleton *skeleton);
/* Whether any count has changed since the last call. */
bool skeleton__sites_changed(struct skeleton *skeleton);
/* Returns the count of handled signals that got no site. */
u64 skeleton__for_each_site(struct skeleton *skeleton, site_fn *visit, void *arg);

int possible_cpus(void);
/* False under lockdown, which takes the helper away. */
bool bpf_may_read_kernel(void);

#endif
