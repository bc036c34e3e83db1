/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The OOM killer sends SIGKILL in the kernel's own name, and marks its victim a moment later.
 * So such a signal is noted as it is sent, and the mark is looked for as the threads die.
 */
#ifndef SEGVMON_BPF_SKEL_OOM_BPF_H
#define SEGVMON_BPF_SKEL_OOM_BPF_H

#include "tasks.bpf.h"

#define KILLER_OUTSIDE (-1U) /* as a process's killer_tid */
#define LIMIT_SLACK    512 /* pages: the charge that failed may have been for a huge one */

static __always_inline bool is_oom_victim(struct task_struct *task)
{
	return read_word(task->signal, oom_mm);
}

static __always_inline u64 levels_up(struct cgroup *own, struct cgroup *above)
{
	if (BPF_CORE_READ(own, root) != BPF_CORE_READ(above, root))
		return IN_OTHER_HIERARCHY;
	return BPF_CORE_READ(own, level) - BPF_CORE_READ(above, level);
}

/* Finds the nearest of a task's cgroups that is at its limit. */
__noinline int find_reached_limit(struct memory_limit *limit, u64 set_address)
{
	struct css_set *set = (void *)set_address;
	struct mem_cgroup *memcg;

	if (!limit || !bpf_core_enum_value_exists(enum cgroup_subsys_id, memory_cgrp_id))
		return 0;
	memcg = (void *)word_at((u64 *)set->subsys +
				bpf_core_enum_value(enum cgroup_subsys_id, memory_cgrp_id));
	for (u32 level = 0; memcg && level < MAX_CGROUP_DEPTH; level++) {
		u64 max = BPF_CORE_READ(memcg, memory.max);

		if ((u64)BPF_CORE_READ(memcg, memory.usage.counter) + LIMIT_SLACK >= max) {
			*limit = (struct memory_limit){
				max * PAGE_BYTES, levels_up(BPF_CORE_READ(set, dfl_cgrp),
							    BPF_CORE_READ(memcg, css.cgroup))
			};
			break;
		}
		/* It begins with its css. */
		memcg = (void *)BPF_CORE_READ(memcg, css.parent);
	}
	return 0;
}

static __always_inline void note_kill_by_kernel(struct task_struct *sender,
						struct task_struct *victim)
{
	/* That is the init of a pid namespace, taking the rest with it. */
	struct process_state *process = sender->flags & PF_EXITING ? NULL : process_get(victim);

	if (!process || process->killer_tid)
		return;
	find_reached_limit(&process->limit, read_word(victim, cgroups));
	process->killer_tid = sender->tgid == victim->tgid ? sender->pid : KILLER_OUTSIDE;
}

#endif
