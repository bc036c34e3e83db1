/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of its limits a process has been ended for. */
#ifndef SEGVMON_BPF_SKEL_RLIMITS_BPF_H
#define SEGVMON_BPF_SKEL_RLIMITS_BPF_H

#include "tasks.bpf.h"

/* At the hard limit the kernel sends SIGKILL. `ulimit -t` sets both, so no SIGXCPU comes first. */
static __always_inline bool is_out_of_cpu_time(struct task_struct *task)
{
	struct task_cputime_atomic *used = &read_pointer(task, signal)->cputimer.cputime_atomic;

	return (read_word(used, utime) + read_word(used, stime)) / NSEC_PER_SEC >=
	       task->signal->rlim[RLIMIT_CPU].rlim_max;
}

/* Leaves @limit as it is if @signo is not for one. */
__noinline int describe_rlimit(struct resource_limit *limit, int signo)
{
	struct signal_struct *signal = bpf_get_current_task_btf()->signal;
	u64 cpu = signal->rlim[RLIMIT_CPU].rlim_cur, size = signal->rlim[RLIMIT_FSIZE].rlim_cur;
	u64 real_time = signal->rlim[RLIMIT_RTTIME].rlim_cur;

	if (!limit)
		return 0;
	/* With each SIGXCPU, the kernel raises the soft limit by a second. */
	if (signo == SIGKILL)
		*limit = (struct resource_limit){ RESOURCE_CPU, signal->rlim[RLIMIT_CPU].rlim_max };
	else if (signo == SIGXCPU && cpu != RLIM_INFINITY)
		*limit = (struct resource_limit){ RESOURCE_CPU, cpu - 1 };
	else if (signo == SIGXCPU && real_time != RLIM_INFINITY)
		*limit = (struct resource_limit){ RESOURCE_REAL_TIME, real_time - 1000000 };
	else if (signo == SIGXFSZ && size != RLIM_INFINITY)
		*limit = (struct resource_limit){ RESOURCE_FILE_SIZE, size };
	return 0;
}

#endif
