/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells, at little cost, which exits with a failing status may be a panic's or a sanitizer's. */
#ifndef SEGVMON_BPF_SKEL_EXITS_BPF_H
#define SEGVMON_BPF_SKEL_EXITS_BPF_H

#include "../runtimes/rust-abi.h"
#include "dumpable.bpf.h"
#include "go.bpf.h"

#define SHADOW_PAGES (1ULL << 28) /* no sanitizer's shadow memory is smaller */

/* Whether the other threads of a process that exits must speak up, before that has been judged. */
static __always_inline bool may_be_giving_up(struct task_struct *task)
{
	int status = task->signal->group_exit_code;

	if (!status || (status & 0xff))
		return false;
	return status == RUST_PANIC_STATUS || (status == GO_PANIC_STATUS && task->sas_ss_size) ||
	       BPF_CORE_READ(task, mm, total_vm) > SHADOW_PAGES;
}

__noinline int has_loader(void)
{
	const u64 *entry = (void *)((struct mm_struct *)current_mm())->saved_auxv;

	for (int i = 0; i < AUXV_ENTRIES; i++, entry += 2) {
		if (word_at(entry) == AT_BASE)
			return !!word_at(entry + 1);
	}
	return false;
}

/* A sanitizer makes the system call by itself, whether it is a library or part of the program. */
__noinline int is_exit_of_sanitizer(struct lookup *lookup, u64 ip)
{
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;
	struct file *file;
	u64 name;

	if (ip >= mm->start_code && ip < mm->end_code)
		return has_loader();
	if (!lookup || descend_to_vma(lookup, current_mm(), ip) || !lookup->vma)
		return false;
	file = read_pointer((struct vm_area_struct *)lookup->vma, vm_file);
	name = word_at(read_pointer(read_pointer(file, f_path.dentry), d_name.name));
	/* libasan and its kin; libubsan; libhwasan; libclang_rt. */
	return (name & 0xffffffff00ffffff) == 0x2e6e61730062696c || name == 0x6e6173627562696c ||
	       name == 0x617361776862696c || name == 0x676e616c6362696c;
}

/* The current thread has called exit with a status that is not 0. */
__noinline int symptom_of_exit(void)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct scratch *s __scratch = NULL;
	struct pt_regs *regs = user_regs(task);
	u64 g = 0;

	if (!arch_in_exit_call(regs, false))
		return SYMPTOM_NONE;
	if (task->exit_code == RUST_PANIC_STATUS)
		return task->pid == task->tgid ? SYMPTOM_RUST_STATUS : SYMPTOM_NONE;
	s = scratch_claim(SCRATCH_LOCK);
	if (!s) {
		count_loss(LOST_EVIDENCE, 1);
		return SYMPTOM_NONE;
	}
	if (task->sas_ss_size) {
		arch_copy_regs(&s->go.regs, regs);
		g = go_running(&s->go.regs);
	}
	if (g)
		return go_exits_by_itself(task, g) ? SYMPTOM_GO_EXIT : SYMPTOM_NONE;
	return is_exit_of_sanitizer(&s->walk.lookup, arch_ip(regs)) ? SYMPTOM_SANITIZER_EXIT :
								      SYMPTOM_NONE;
}

#endif
