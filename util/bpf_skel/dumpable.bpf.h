/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Whether a process has forbidden dumps of itself. The kernel turns them off as well when a
 * process changes its uid, so that the new user gets no core of it; but a recording is not
 * that user's. Only the ids that exec left in the auxiliary vector tell the two apart.
 */
#ifndef SEGVMON_BPF_SKEL_DUMPABLE_BPF_H
#define SEGVMON_BPF_SKEL_DUMPABLE_BPF_H

#include "common.bpf.h"

#define AUXV_ENTRIES	  24
#define EUID_TO_SECURE	  3 /* entries */
#define INLINE_ID_EXTENTS 5

static __always_inline bool are_dumps_off(struct task_struct *task)
{
	struct mm_struct___6_18 *bitmap = (void *)read_word(task, mm);
	struct task_struct___7_3 *moved = (void *)task;
	struct mm_struct___6_1 *old = (void *)bitmap;

	if (bpf_core_field_exists(moved->exec_state))
		return !BPF_CORE_READ(moved, exec_state, dumpable);
	if (bpf_core_field_exists(bitmap->flags))
		return !(read_word(bitmap, flags) & MMF_DUMPABLE_MASK);
	return !(read_word(old, flags) & MMF_DUMPABLE_MASK);
}

/* Whether the effective user of a task may be @uid, in its own namespace or in the first. */
__noinline int may_be_user(u64 task_address, u32 uid)
{
	const struct cred *cred = read_pointer((struct task_struct *)task_address, cred);
	struct uid_gid_map *map = &read_pointer(cred, user_ns)->uid_map;
	u32 nr = BPF_CORE_READ(map, nr_extents), own = BPF_CORE_READ(cred, euid.val);
	struct uid_gid_extent *extent = (void *)map->extent;

	if (own == uid || nr > INLINE_ID_EXTENTS)
		return true;
	for (u32 i = 0; i < INLINE_ID_EXTENTS && i < nr; i++) {
		u32 offset = own - read_u32(extent, lower_first);

		if (offset < read_u32(extent, count))
			return read_u32(extent, first) + offset == uid;
		extent = (void *)extent + bpf_core_type_size(struct uid_gid_extent);
	}
	return true;
}

/* A program that is setuid or setgid is taken to have its reasons, whoever it is now. */
__noinline int has_only_changed_uid(u64 task_address)
{
	struct mm_struct *mm = read_pointer((struct task_struct *)task_address, mm);
	const u64 *entry = (void *)mm->saved_auxv;

	for (int i = 0; i < AUXV_ENTRIES; i++, entry += 2) {
		if (word_at(entry) != AT_EUID)
			continue;
		if (word_at(entry + 2 * EUID_TO_SECURE) != AT_SECURE ||
		    word_at(entry + 2 * EUID_TO_SECURE + 1))
			return false;
		return !may_be_user(task_address, word_at(entry + 1));
	}
	return false;
}

/* The victim flag of a process. A worker has the wish of the master that forked it. */
__noinline int judge_dumpable(u64 task_address)
{
	struct task_struct *task = (void *)task_address, *parent;

	if (!are_dumps_off(task))
		return 0;
	if (!has_only_changed_uid((u64)task))
		return VICTIM_UNDUMPABLE;
	parent = read_pointer(task, real_parent);
	if (BPF_CORE_READ(parent, mm, start_stack) != BPF_CORE_READ(task, mm, start_stack) ||
	    !are_dumps_off(parent))
		return 0;
	return has_only_changed_uid((u64)parent) ? 0 : VICTIM_UNDUMPABLE;
}

#endif
