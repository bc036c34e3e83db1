/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unmaps and protection changes. They are seen as the call takes the mmap lock:
 * that costs other system calls nothing, comes before any fault that the change
 * can cause, and leaves the old mappings readable. The result is not seen, so
 * the reader confirms each change against the mappings at the crash.
 */
#ifndef SEGVMON_CHANGES_BPF_H
#define SEGVMON_CHANGES_BPF_H

#include "modules.bpf.h"

#define STACKS_PER_SHELF 3
#define NR_SHELVES	 3
#define NR_STACKS	 (STACKS_PER_SHELF * NR_SHELVES)

struct change_ring {
	u32 nr;
	struct change changes[CHANGE_RING];
};

/* Storage starts 8 bytes into a cache line, which puts each copy at the start of one. */
struct stack_shelf {
	struct {
		struct call_stack stack;
		u64 padding;
	} slots[STACKS_PER_SHELF];
};

/* All on the group leader, and written under the mmap lock. */
DEFINE_STORAGE(change_rings, struct change_ring);
DEFINE_STORAGE(stack_shelf0, struct stack_shelf);
DEFINE_STORAGE(stack_shelf1, struct stack_shelf);
DEFINE_STORAGE(stack_shelf2, struct stack_shelf);

/* The place for the stack of change number @nr. */
static __always_inline struct call_stack *stack_slot(struct task_struct *leader, u32 nr, u64 flags)
{
	u64 slot = nr % STACKS_PER_SHELF, shelf_nr = nr % NR_STACKS / STACKS_PER_SHELF;
	struct stack_shelf *shelf;

	if (shelf_nr == 0)
		shelf = bpf_task_storage_get(&stack_shelf0, leader, NULL, flags);
	else if (shelf_nr == 1)
		shelf = bpf_task_storage_get(&stack_shelf1, leader, NULL, flags);
	else
		shelf = bpf_task_storage_get(&stack_shelf2, leader, NULL, flags);
	opaque(slot);
	if (!shelf || slot >= STACKS_PER_SHELF)
		return NULL;
	opaque(slot);
	return &shelf->slots[slot].stack;
}

static __always_inline void save_call_stack(struct call_stack *stack, struct task_struct *task,
					    const struct pt_regs *regs, u64 tai)
{
	u64 sp = regs->sp & -CALL_STACK_ALIGN, size = CALL_STACK_SIZE;
	stack->tai = tai;
	stack->size = 0;
	stack->pid = task->tgid;
	arch_copy_regs(&stack->regs, regs);
	if (!config.stack_size)
		return;
	if (bpf_probe_read_user(stack->bytes, CALL_STACK_SIZE, (void *)sp)) {
		/* The next page is past the top of the stack, or not resident. */
		size = -sp & (PAGE_BYTES - 1);
		opaque(size);
		if (size > CALL_STACK_SIZE || bpf_probe_read_user(stack->bytes, size, (void *)sp))
			return;
	}
	stack->size = size;
}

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

/* Notes what is in the range now. False if nothing is. */
__noinline int describe_old_mapping(struct scratch *s, struct change *change)
{
	u64 end;

	if (!s || !change)
		return false;
	end = change->start + change->pages * PAGE_BYTES;
	s->mapping.flags = 0;
	if (find_vma(s, current_mm(), change->start) || !s->vma) {
		change->spans = 1;
		return s->vma_last < end - 1 || s->vma_last == -1ULL;
	}
	glance_at_vma(s);
	if (change->call == CALL_SHMDT)
		change->pages = (s->mapping.end - change->start) / PAGE_BYTES;
	change->old_prot = s->mapping.flags & MAPPING_PROT;
	change->was_file = !!(s->mapping.flags & MAPPING_FILE);
	change->was_written = !!(s->mapping.flags & MAPPING_WRITTEN);
	change->spans = end > s->mapping.end;
	return true;
}

/* Changes that only grant access explain no crash; a growing heap makes thousands. */
static __always_inline void remember_change(struct task_struct *task, const struct pt_regs *regs,
					    struct change_ring *ring, const struct change *change)
{
	struct task_struct *leader = task->group_leader;
	struct process_state *process;
	struct call_stack *stack;
	u32 nr;

	if (change->call == CALL_MPROTECT && !change->spans && !(change->old_prot & ~change->prot))
		return;
	ring = ring ?: storage_create(&change_rings, leader);
	if (!ring) {
		process = storage_find(&processes, leader);
		if (process)
			process->flags |= PROCESS_NO_CHANGES;
		count_loss(LOST_STORAGE, 1);
		return;
	}
	nr = ring->nr;
	ring->changes[nr % CHANGE_RING] = *change;
	ring->nr = nr + 1;
	stack = stack_slot(leader, nr, BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (stack)
		save_call_stack(stack, task, regs, change->tai);
}

/* Writes a change that may matter long after the ring has moved on. Returns the sample's size. */
__noinline u32 write_lasting(struct scratch *s, struct change *change)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct call_stack *stack;
	struct section *second;
	u32 size;

	if (!s || !change)
		return 0;
	second = (void *)(s->payload + sizeof(*change));
	stack = (void *)(second + 1);

	s->section = (struct section){ .type = SECTION_CHANGES, .size = sizeof(*change) };
	*(struct change *)s->payload = *change;
	save_call_stack(stack, task, user_regs(task), change->tai);
	size = offsetof(struct call_stack, bytes) + (stack->size & ~7);
	*second = (struct section){ .type = SECTION_CALL_STACK, .size = size };
	return 2 * sizeof(*second) + sizeof(*change) + size;
}

/*
 * Loaders reserve a library's whole range with one mapping of the file, then map
 * each segment over it. So the file is at hand before its code is even there.
 */
static __always_inline bool is_loader_segment(const struct scratch *s, const struct change *change)
{
	return change->call == CALL_MMAP && change->was_file && !change->spans &&
	       change->start > s->mapping.start;
}

static __always_inline void push_segment(void *ctx, struct scratch *s, const struct change *change,
					 u64 file_offset)
{
	describe_vma(s, current_mm());
	if (change->prot & PROT_EXEC) {
		s->mapping.start = change->start;
		s->mapping.end = change->start + change->pages * PAGE_BYTES;
		s->mapping.offset = file_offset;
		s->mapping.flags |= MAPPING_EXEC;
	} else if (is_module(&s->mapping) && !s->mapping.offset) {
		s->mapping.end = change->start;
	} else {
		return;
	}
	s->walk.removed = 0;
	push_module(ctx, s);
}

static __always_inline u32 event_type_of(enum call call)
{
	if (call == CALL_MMAP)
		return EVENT_MAP;
	return call <= CALL_SHMDT ? EVENT_UNMAP : EVENT_PROTECT;
}

static __always_inline void note_change(void *ctx, struct task_struct *task,
					const struct pt_regs *regs, enum call kind,
					const struct syscall *call)
{
	struct change change __attribute__((aligned(8))) = { .call = kind, .ip = call->ip };
	struct change_ring *ring;
	u64 comm[2], size;
	struct scratch *s;
	bool lasting;

	if (!decode_change(&change, call, task->mm) || !matches_filter(task))
		return;
	/* Only a target has a ring, which saves asking. */
	ring = storage_find(&change_rings, task->group_leader);
	if (!ring && !process_get(task))
		return;
	s = scratch_get(SCRATCH_LOCK);
	if (!s)
		return;
	change.tai = bpf_ktime_get_tai_ns();
	if (!describe_old_mapping(s, &change))
		return;
	change.cpu = bpf_get_smp_processor_id();
	change.tid = task->pid;
	change.ns_tid = task->thread_pid->level ? ns_id(task) : task->pid;
	copy_comm((char *)comm, task);
	__builtin_memcpy(change.comm, comm, sizeof(comm));
	remember_change(task, regs, ring, &change);

	size = change.pages * PAGE_BYTES;
	lasting = kind == CALL_DONTFORK || kind == CALL_DOFORK;
	sample_address(&s->sample, task);
	if (is_loader_segment(s, &change))
		push_segment(ctx, s, &change, call->arg[5]);
	else if (kind <= CALL_MUNMAP && (change.spans || is_module(&s->mapping)))
		lasting = push_modules(ctx, s, change.start, change.start + size, change.tai);
	if (lasting)
		push_scratch(ctx, s, SAMPLE_LASTING, write_lasting(s, &change));
	if (config.all_faults && kind != CALL_MMAP)
		push_event(ctx, task, event_type_of(kind), change.start, size, change.prot, kind);
	throttle_this_cpu();
}

/* The tracepoints lost their second argument, a cgroup path, in 6.13. */
static __always_inline u64 lock_argument(u64 *ctx, const int nr)
{
	u64 value;

	if (bpf_core_field_exists(struct trace_event_raw_mmap_lock_acquire_returned, memcg_id)) {
		value = ctx[nr];
		opaque(value);
		return value;
	}
	return ctx[nr + 1];
}

/* The next two are attached only with --faults=all, which also lists what is mapped. */

SEC("tp_btf/vm_unmapped_area")
int on_area_found(u64 *ctx)
{
	struct thread_state *thread = storage_find(&threads, bpf_get_current_task_btf());

	if (thread)
		thread->found_area = ctx[0];
	return 0;
}

SEC("tp_btf/mmap_lock_released")
int on_mmap_unlock(u64 *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread;
	struct syscall call;
	struct scratch *s;
	u64 start, size;
	enum call kind;

	if (!shared.enabled || !(u8)lock_argument(ctx, 1))
		return 0;
	thread = thread_get(task);
	s = scratch_get(SCRATCH_UNLOCK);
	if (!thread || !s)
		return 0;
	arch_read_syscall(&call, user_regs(task));
	kind = arch_classify_call(&call);
	start = thread->found_area ?: call.arg[0] & ~(PAGE_BYTES - 1);
	size = PAGE_UP(kind == CALL_MREMAP ? call.arg[2] : call.arg[1]);
	thread->found_area = 0;
	if (kind == CALL_BRK) {
		start = PAGE_UP(task->mm->start_brk);
		size = call.arg[0] > start ? PAGE_UP(task->mm->brk) - start : 0;
	} else if (kind != CALL_MMAP && kind != CALL_MREMAP) {
		return 0;
	}
	if (!start || !size || find_vma(s, current_mm(), start))
		return 0;
	/* A huge-page alignment moves the mapping up from the area found. A failure leaves none. */
	if (!s->vma && s->vma_last - start < HUGE_PAGE_BYTES) {
		start = s->vma_last + 1;
		find_vma(s, current_mm(), start);
	}
	if (!s->vma)
		return 0;
	glance_at_vma(s);
	push_event(ctx, task, EVENT_MAP, start, size, s->mapping.flags & MAPPING_PROT, kind);
	throttle_this_cpu();
	return 0;
}

#endif
