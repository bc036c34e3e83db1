/* SPDX-License-Identifier: GPL-2.0-only */
/* What the crashed process was: its arguments, directory, parent, age and size. */
#ifndef SEGVMON_BPF_SKEL_SURROUNDINGS_BPF_H
#define SEGVMON_BPF_SKEL_SURROUNDINGS_BPF_H

#include "scratch.bpf.h"

/* Less what each CPU has not yet added to it. */
static __always_inline s64 rough_count(void *counters, u64 nr)
{
	struct percpu_counter *counter = counters + nr * bpf_core_type_size(struct percpu_counter);

	return BPF_CORE_READ(counter, count);
}

static __always_inline u64 resident_pages(struct mm_struct *mm)
{
	const u32 kinds[] = { MM_FILEPAGES, MM_ANONPAGES, MM_SHMEMPAGES };
	struct mm_struct___6_1 *old = (void *)mm;
	s64 sum = 0;

#pragma unroll
	for (int i = 0; i < 3; i++) {
		if (bpf_core_field_exists(old->rss_stat))
			sum += (s64)word_at((s64 *)&old->rss_stat + kinds[i]);
		else if (bpf_core_field_exists(mm->rss_stat[0].count))
			sum += rough_count(mm->rss_stat, kinds[i]);
	}
	return sum > 0 ? sum : 0;
}

/* These three write out->payload, and return its size. */
__noinline int write_surroundings(struct outbox *out)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct task_struct *parent = task->group_leader->real_parent->group_leader;
	struct surroundings *to;

	if (!out)
		return 0;
	to = (void *)out->payload;
	to->uptime = bpf_ktime_get_boot_ns() - task->group_leader->start_boottime;
	to->rss = resident_pages((void *)current_mm()) * PAGE_BYTES;
	to->parent_pid = parent->tgid;
	to->parent_local_pid = local_pid(parent);
	copy_comm(to->parent_comm, parent);
	copy_hostname(to->hostname, (void *)bpf_get_current_task());
	return sizeof(*to);
}

__noinline int write_directory(struct outbox *out, struct path_walk *path)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	u32 end;

	if (!out || !path)
		return 0;
	end = write_path(out, sizeof(out->section), path, (u64)&BPF_CORE_READ(task, fs)->pwd,
			 (u64)task);
	/* The root has no components, and an empty section is never sent. */
	if (end == sizeof(out->section))
		out->bytes[end++] = '\0';
	return path->done ? (int)(end - sizeof(out->section)) : 0;
}

__noinline int write_arguments(struct outbox *out)
{
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;
	u64 start = mm->arg_start, size = mm->arg_end - start;

	if (!out || !config.stack_size)
		return 0;
	((struct arguments *)out->payload)->size = size;
	size = size < MAX_ARGUMENT_BYTES ? size : MAX_ARGUMENT_BYTES;
	opaque(size);
	if (size > MAX_ARGUMENT_BYTES ||
	    bpf_probe_read_user(out->payload + sizeof(struct arguments), size, (void *)start))
		return 0;
	return (int)(sizeof(struct arguments) + size);
}

#endif
