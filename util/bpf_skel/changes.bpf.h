/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unmaps and protection changes. They are seen as the call takes the mmap lock:
 * that costs other system calls nothing, comes before any fault that the change
 * can cause, and leaves the old mappings readable. The result is not seen, so
 * the reader confirms each change against the mappings at the crash.
 */
#ifndef SEGVMON_CHANGES_BPF_H
#define SEGVMON_CHANGES_BPF_H

#include "history.bpf.h"
#include "modules.bpf.h"

#define FORK_MARK_STACKS 64 /* in a second */

/* Works out the range and new protection of a call. False if it takes nothing away. */
static __always_inline bool decode_change(struct change *change, const struct syscall *call,
					  struct mm_struct *mm)
{
	u64 start = call->arg[0], size = PAGE_UP(call->arg[1]), new_size;

	switch (change->call) {
	case CALL_MMAP:
		if (!(call->arg[3] & MAP_FIXED))
			return false;
		change->prot = call->arg[2] & VM_PROT;
		break;
	case CALL_MPROTECT:
	case CALL_PKEY_MPROTECT:
		change->prot = call->arg[2] & VM_PROT;
		break;
	case CALL_MREMAP:
		new_size = PAGE_UP(call->arg[2]);
		if (call->arg[3] & MREMAP_FIXED)
			break;
		if (new_size < size) {
			start += new_size;
			size -= new_size;
		} else if (new_size > size && (call->arg[3] & MREMAP_MAYMOVE)) {
			change->maybe = 1;
		} else {
			return false;
		}
		break;
	case CALL_BRK:
		if (start < mm->start_brk || start >= mm->brk)
			return false;
		start = PAGE_UP(start);
		size = PAGE_UP(mm->brk) - start;
		break;
	case CALL_SHMDT:
		size = PAGE_BYTES; /* until the segment has been looked up */
		break;
	default:
		break;
	}
	if (!size || start % PAGE_BYTES || start >= USER_ADDR_LIMIT || size >= USER_ADDR_LIMIT)
		return false;
	change->start = start;
	change->pages = size / PAGE_BYTES > ~0U ? ~0U : size / PAGE_BYTES;
	return true;
}

/* Notes in @change what is in its range now, and in @old the first mapping. False if nothing is. */
__noinline int describe_old_mapping(struct change *change, struct vma_view *old,
				    struct lookup *lookup)
{
	u64 end;

	if (!change || !old || !lookup)
		return false;
	end = change->start + change->pages * PAGE_BYTES;
	old->mapping.flags = 0;
	if (descend_to_vma(lookup, current_mm(), change->start) || !lookup->vma) {
		change->spans = 1;
		return lookup->last < end - 1 || lookup->last == -1ULL;
	}
	glance_at_vma(old, lookup->vma);
	if (change->call == CALL_SHMDT)
		change->pages = (old->mapping.end - change->start) / PAGE_BYTES;
	change->old_prot = old->mapping.flags & MAPPING_PROT;
	change->was_file = !!(old->mapping.flags & MAPPING_FILE);
	change->was_written = !!(old->mapping.flags & MAPPING_WRITTEN);
	change->spans = end > old->mapping.end;
	return true;
}

/* Writes a change that may matter long after the ring has moved on. Returns the sample's size. */
__noinline u32 write_lasting(struct outbox *out, struct change *change, u32 with_stack)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct call_stack *stack;
	struct section *second;
	u32 size;

	if (!out || !change)
		return 0;
	sample_address(&out->sample, task);
	second = (void *)(out->payload + sizeof(*change));
	stack = (void *)(second + 1);

	out->section = (struct section){ .type = SECTION_CHANGES, .size = sizeof(*change) };
	*(struct change *)out->payload = *change;
	if (!with_stack)
		return sizeof(out->section) + sizeof(*change);
	save_call_stack(stack, task, user_regs(task), change->tai);
	size = offsetof(struct call_stack, bytes) + (stack->size & ~7);
	*second = (struct section){ .type = SECTION_CALL_STACK, .size = size };
	return 2 * sizeof(*second) + sizeof(*change) + size;
}

/*
 * Loaders reserve a library's whole range with one mapping of the file, then map
 * each segment over it. So the file is at hand before its code is even there.
 */
static __always_inline bool is_loader_segment(const struct change *change,
					      const struct mapping *old)
{
	return change->call == CALL_MMAP && change->was_file && !change->spans &&
	       change->start > old->start;
}

/* Turns @old into the code that there will be after a loader's @change. False if none. */
static __always_inline bool describe_segment(struct vma_view *old, const struct change *change,
					     u64 file_offset)
{
	struct mapping *mapping = &old->mapping;

	if (!(change->prot & PROT_EXEC) && !is_module(mapping))
		return false;
	describe_vma(old, current_mm());
	if (change->prot & PROT_EXEC) {
		mapping->start = change->start;
		mapping->end = change->start + change->pages * PAGE_BYTES;
		mapping->offset = file_offset;
		mapping->flags |= MAPPING_EXEC;
		return true;
	}
	mapping->end = change->start;
	return !mapping->offset;
}

static __always_inline bool may_remove_modules(const struct change *change,
					       const struct mapping *old)
{
	return (change->call == CALL_MMAP || change->call == CALL_MUNMAP) &&
	       (change->spans || is_module(old));
}

/* Such a change explains no crash, and a growing heap makes thousands. */
static __always_inline bool only_grants(const struct change *change)
{
	return change->call == CALL_MPROTECT && !change->spans &&
	       !(change->old_prot & ~change->prot);
}

static __always_inline bool is_fork_mark(enum call call)
{
	return call == CALL_DONTFORK || call == CALL_DOFORK;
}

/* A stack is most of what a change costs, and pushes another out. */
static __always_inline bool is_worth_a_stack(const struct change *change, struct change_ring *ring)
{
	/* An allocator trims what it has reserved, to align it. Nothing ever lay there. */
	if (change->call == CALL_MUNMAP)
		return change->spans || change->old_prot || change->was_written || change->was_file;
	if (!ring || !is_fork_mark(change->call))
		return true;
	/* V8 marks each page of its heap. */
	if (change->tai - ring->second_start > NSEC_PER_SEC) {
		ring->second_start = change->tai;
		ring->nr_fork_marks = 0;
	}
	return ring->nr_fork_marks++ < FORK_MARK_STACKS;
}

static __always_inline void sign_change(struct change *change, struct task_struct *task)
{
	u64 comm[2];

	change->tai = bpf_ktime_get_tai_ns();
	change->cpu = bpf_get_smp_processor_id();
	change->tid = task->pid;
	change->ns_tid = task->thread_pid->level ? ns_id(task) : task->pid;
	copy_comm((char *)comm, task);
	__builtin_memcpy(change->comm, comm, sizeof(comm));
}

/* Inlined, its sample would be on the stack under every capture. */
static __noinline void push_change_event(void *ctx, const struct change *change)
{
	push_event(ctx, bpf_get_current_task_btf(),
		   call_unmaps(change->call) ? EVENT_UNMAP : EVENT_PROTECT,
		   .change = { change->start, change->pages * PAGE_BYTES, change->prot,
			       change->call });
}

static __always_inline void note_change(void *ctx, struct task_struct *task,
					const struct pt_regs *regs, enum call kind,
					const struct syscall *call)
{
	struct change change __attribute__((aligned(8))) = { .call = kind, .ip = call->ip };
	struct scratch *s __scratch = NULL;
	struct process_state *process;
	struct change_ring *ring;
	bool is_loading, lasting, with_stack = true;
	struct vma_view *old;
	u64 size;

	if (!decode_change(&change, call, task->mm) || !matches_filter(task))
		return;
	/* Only a target has a ring, which saves asking. */
	ring = storage_find(&change_rings, task->group_leader);
	process = ring ? NULL : process_get(task);
	if (!ring && !process)
		return;
	/*
	 * Loading is never to blame, and matters only if it hides an older change. So most
	 * short-lived processes need no ring.
	 */
	is_loading = process && call->ip - process->loader < process->loader_size;
	if (is_loading && kind == CALL_MPROTECT && !config.all_faults)
		return;
	s = scratch_claim(SCRATCH_LOCK);
	if (!s) {
		count_loss(LOST_EVENT, 1);
		return;
	}
	old = &s->walk.found;
	if (!describe_old_mapping(&change, old, &s->walk.lookup))
		return;
	is_loading &= is_loader_segment(&change, &old->mapping) ||
		      !may_remove_modules(&change, &old->mapping);
	if (!is_loading && !only_grants(&change)) {
		sign_change(&change, task);
		with_stack = is_worth_a_stack(&change, ring);
		remember_change(task, regs, ring, &change, with_stack);
	}

	size = change.pages * PAGE_BYTES;
	lasting = is_fork_mark(kind);
	if (is_loader_segment(&change, &old->mapping)) {
		if (describe_segment(old, &change, call->arg[5]))
			push_module(ctx, &s->out, &s->path, old, 0);
	} else if (may_remove_modules(&change, &old->mapping)) {
		walk_begin(&s->walk, change.start, change.start + size);
		lasting = push_modules(ctx, &s->out, &s->walk, &s->path, change.tai);
	}
	if (lasting)
		push_outbox(ctx, &s->out, SAMPLE_LASTING,
			    write_lasting(&s->out, &change, with_stack));
	if (config.all_faults && kind != CALL_MMAP)
		push_change_event(ctx, &change);
	throttle_this_cpu();
}

/* The current task has got an mmap lock for writing. */
static __always_inline void note_write_lock(void *ctx, struct task_struct *task)
{
	struct pt_regs *regs = user_regs(task);
	struct syscall call;
	enum call kind;

	arch_read_syscall(&call, regs);
	kind = classify_call(&call);
	if (kind != CALL_NONE && !call_sends_signal(kind))
		note_change(ctx, task, regs, kind, &call);
	else if (config.target == TARGET_TASKS && task->pid != task->tgid)
		thread_get(task); /* this may be an exec, which note_exec() must recognise */
}

/* The next two run only with --faults=all, which also lists what is mapped. */

static __always_inline void note_area_found(u64 address)
{
	struct thread_state *thread = thread_get(bpf_get_current_task_btf());

	if (thread)
		thread->found_area = address;
}

static __always_inline void note_write_unlock(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread = thread_get(task);
	struct scratch *s __scratch = NULL;
	struct lookup *lookup;
	struct syscall call;
	u64 start, size;
	enum call kind;

	if (!thread)
		return;
	arch_read_syscall(&call, user_regs(task));
	kind = classify_call(&call);
	start = thread->found_area ?: call.arg[0] & ~(PAGE_BYTES - 1);
	size = PAGE_UP(kind == CALL_MREMAP ? call.arg[2] : call.arg[1]);
	thread->found_area = 0;
	if (kind == CALL_BRK) {
		start = PAGE_UP(task->mm->start_brk);
		size = call.arg[0] > start ? PAGE_UP(task->mm->brk) - start : 0;
	} else if (kind != CALL_MMAP && kind != CALL_MREMAP) {
		return;
	}
	s = scratch_claim(SCRATCH_UNLOCK);
	if (!s) {
		count_loss(LOST_EVENT, 1);
		return;
	}
	lookup = &s->walk.lookup;
	if (!start || !size || find_vma(lookup, current_mm(), start))
		return;
	/* A huge-page alignment moves the mapping up from the area found. A failure leaves none. */
	if (!lookup->vma && lookup->last - start < HUGE_PAGE_BYTES) {
		start = lookup->last + 1;
		find_vma(lookup, current_mm(), start);
	}
	if (!lookup->vma)
		return;
	glance_at_vma(&s->walk.found, lookup->vma);
	push_event(ctx, task, EVENT_MAP,
		   .change = { start, size, s->walk.found.mapping.flags & MAPPING_PROT, kind });
	throttle_this_cpu();
}

#endif
