// SPDX-License-Identifier: GPL-2.0-only
/* Lists the threads and the mappings of a live process. They are only read, and never disturbed. */
#include "dumpable.bpf.h"
#include "snapshot.h"
#include "vma.bpf.h"

char LICENSE[] SEC("license") = "GPL";

/* The recorder's headers bring maps too, which are not made. One reader runs these, in turn. */
static struct live_thread thread;
static struct vma_view view;
static u64 listed_end;

SEC("iter/task")
int list_threads(struct bpf_iter__task *ctx)
{
	struct task_struct *task = (void *)address_of(ctx->task), *leader;
	struct mm_struct *mm;

	if (!task)
		return 0;
	leader = read_pointer(task, group_leader);
	mm = read_pointer(task, mm);
	/* First, so that whatever changes while the rest is read shows the next time. */
	thread.nr_switches = read_word(task, nvcsw) + read_word(task, nivcsw);
	thread.is_on_cpu = bpf_core_field_exists(task->on_cpu) &&
			   BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu);
	thread.entry = (struct thread_entry){ read_word(task, clear_child_tid), read_u32(task, pid),
					      ns_id(task), .state = run_state_of(task) };
	BPF_CORE_READ_INTO(&thread.entry.comm, task, comm);
	arch_read_regs(&thread.regs, regs_of(task));
	thread.thread_pointer = arch_thread_pointer(task);
	thread.local_tid = local_id(read_word(task, thread_pid));

	thread.start_time = read_word(leader, start_time);
	thread.start_boottime = read_word(leader, start_boottime);
	thread.arguments[0] = read_word(mm, arg_start);
	thread.arguments[1] = read_word(mm, arg_end);
	thread.environment[0] = read_word(mm, env_start);
	thread.environment[1] = read_word(mm, env_end);
	thread.pid = read_u32(task, tgid);
	thread.ns_pid = ns_id(leader);
	thread.parent_pid = read_u32(read_pointer(leader, real_parent), tgid);
	thread.flags = judge_dumpable((u64)task) |
		       (arch_is_compat(&thread.regs) ? VICTIM_COMPAT : 0);
	copy_hostname(thread.hostname, task);
	bpf_seq_write(ctx->meta->seq, &thread, sizeof(thread));
	return 0;
}

SEC("iter/task_vma")
int list_mappings(struct bpf_iter__task_vma *ctx)
{
	struct vm_area_struct *vma = ctx->vma;
	struct task_struct *task = ctx->task;

	if (!task || !vma)
		return 0;
	glance_at_vma(&view, address_of(vma));
	describe_vma(&view, (u64)BPF_CORE_READ(task, mm));
	/* If one task's list takes several reads, the kernel gives the last of them for ever. */
	if (view.mapping.end > listed_end &&
	    !bpf_seq_write(ctx->meta->seq, &view.mapping, sizeof(view.mapping)))
		listed_end = view.mapping.end;
	return 0;
}
