// SPDX-License-Identifier: GPL-2.0-only
/* The BPF object. Each header holds the programs of one subject; one hook serves two. */
#include "faults.bpf.h"
#include "lifetime.bpf.h"
#include "signals.bpf.h"
#include "timeline.bpf.h"

SEC("tp_btf/mmap_lock_acquire_returned")
int on_mmap_lock(u64 *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct pt_regs *regs;
	struct syscall call;
	enum call kind;
	bool write;

	if (!shared.enabled)
		return 0;
	write = (u8)lock_argument(ctx, 1);
	if (task->flags & PF_EXITING) {
		if (!write && task->mm)
			note_exit(ctx);
		return 0;
	}
	if (!write || !(u8)lock_argument(ctx, 2))
		return 0;
	regs = user_regs(task);
	arch_read_syscall(&call, regs);
	kind = arch_classify_call(&call);
	if (kind != CALL_NONE && kind < CALL_KILL)
		note_change(ctx, task, regs, kind, &call);
	else if (config.target == TARGET_TASKS)
		thread_get(task); /* this may be an exec, which on_exec() must recognise */
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
