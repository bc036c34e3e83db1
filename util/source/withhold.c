// SPDX-License-Identifier: GPL-2.0-only
#include "source/withhold.h"

#include "arch/arch.h"
#include "base/bisect.h"
#include "source/links.h"

/* No thread's id reaches this, nor does any count or kind that a mutex has. */
#define MAX_MUTEX_WORD (1U << 22)
#define FUTEX_FLAGS    0xc0000000U

struct withholder {
	struct snapshot *snapshot;
	struct copies *copies;
};

static bool is_undumpable(const struct withholder *w, u64 address)
{
	u8 byte;

	return (w->snapshot->process.flags & PROCESS_UNDUMPABLE) ||
	       vma__allows(space__vma_at(&w->snapshot->space, address), MAPPING_DONT_DUMP) ||
	       memory__read(&w->copies->undumpable, address, &byte, 1);
}

/* Whether any of what is copied from @sp on is. Its values pass through the registers. */
static bool is_stack_undumpable(const struct withholder *w, u64 sp)
{
	const struct memory *pieces = &w->copies->undumpable;
	size_t next = vec__first_above(&pieces->regions, address, sp);

	return is_undumpable(w, sp) ||
	       (next < pieces->regions.nr &&
		pieces->regions.at[next].address - sp < w->snapshot->host.stack_size);
}

static bool is_on_crashed_stack(const struct snapshot *snapshot, u64 address)
{
	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(delivery, &thread->deliveries) {
			if (address - delivery->sp < snapshot->host.stack_size)
				return true;
		}
	}
	return snapshot__is_stack(snapshot, space__vma_at(&snapshot->space, address));
}

/* The messages of an abort and of an exception are on no stack, and stay as they were printed. */
static void withhold_memory(struct withholder *w, struct memory *memory, size_t max_pieces)
{
	struct snapshot *snapshot = w->snapshot;
	struct memory kept = {}, stacks = {};

	vec__for_each(region, &memory->regions) {
		if (is_undumpable(w, region->address)) {
			snapshot__keep_links(snapshot, &snapshot->space, region, &kept, max_pieces);
			snapshot->process.flags |= PROCESS_WITHHELD;
		} else if (memory != &snapshot->space.memory ||
			   is_on_crashed_stack(snapshot, region->address)) {
			vec__push(&stacks.regions, *region);
		} else if (kept.regions.nr < max_pieces) {
			vec__push(&kept.regions, *region);
		}
	}
	environment__cut(&w->copies->environment, &stacks, CUT_COPIES, &kept, max_pieces);
	memory__exit(&stacks);
	memory__sort(&kept);
	vec__exit(&memory->regions);
	memory->regions = kept.regions;
}

/* Null, -1, an address, or what the faulting address gives away: these say what went wrong. */
static bool explains_fault(const struct snapshot *snapshot, const struct delivery *signal,
			   u64 value)
{
	u64 address = signal->trap.address;

	return !value || value == ~0ULL || value == signal->ip ||
	       space__vma_at(&snapshot->space, value) ||
	       (value <= address && address - value < snapshot->host.page_size);
}

static void forget_register(struct registers *regs, int reg)
{
	regs->known &= ~(1ULL << reg);
	regs->value[reg] = 0;
}

/* @signal is that of the registers, or NULL. */
static void withhold_registers(const struct snapshot *snapshot, const struct space *space,
			       struct registers *regs, const struct delivery *signal)
{
	const struct arch *arch = snapshot->host.arch;

	register_list__for_each(reg, &arch->general) {
		u64 value = regs->value[*reg];

		if (!snapshot__is_link(snapshot, space, regs->value[arch->sp], value) &&
		    (signal ? !explains_fault(snapshot, signal, value) : value))
			forget_register(regs, *reg);
	}
}

/* A short string is copied by way of the registers. */
static void withhold_copies(const struct withholder *w, struct registers *regs)
{
	register_list__for_each(reg, &w->snapshot->host.arch->general) {
		if (environment__is_in(&w->copies->environment, regs->value[*reg]))
			forget_register(regs, *reg);
	}
}

/* A deadlock is told from the mutexes. Any other futex may lie beside anything. */
static void withhold_wait(const struct withholder *w, struct futex_wait *wait)
{
	u32 bits = wait->value & ~FUTEX_FLAGS;

	if (!wait->address || !is_undumpable(w, wait->address))
		return;
	for (int i = 0; i < WAIT_WORDS; i++)
		bits |= i ? wait->words[i] : wait->words[i] & ~FUTEX_FLAGS;
	if (bits >= MAX_MUTEX_WORD)
		*wait = (struct futex_wait){ wait->address, wait->command,
					     .flags = wait->flags & ~WAIT_HAS_WORDS };
}

static void withhold_delivery(struct withholder *w, struct delivery *signal, bool registers_too)
{
	struct snapshot *snapshot = w->snapshot;

	withhold_wait(w, &signal->wait);
	/* After a jump into data, these are values too. */
	if (is_undumpable(w, signal->ip) &&
	    !vma__allows(space__vma_at(&snapshot->space, signal->ip), MAPPING_EXEC) &&
	    !modules__find(&snapshot->space.modules, signal->ip, signal->tai))
		signal->code_len = 0;
	/* Unless that text may be the very pointer that it died of. */
	if (!signal->trap.kind ||
	    (signal->trap.kind == TRAP_PAGE_FAULT &&
	     !environment__is_in(&w->copies->environment, signal->trap.address)))
		withhold_copies(w, &signal->regs);
	if (registers_too) {
		withhold_registers(snapshot, &snapshot->space, &signal->regs, signal);
		snapshot->process.flags |= PROCESS_WITHHELD;
	}
}

/* A handler on another stack begins with the registers of what it interrupted. */
static void withhold_thread(struct withholder *w, struct thread *thread)
{
	bool registers_too = false;

	vec__for_each(signal, &thread->deliveries) {
		registers_too |= is_stack_undumpable(w, signal->sp);
		withhold_delivery(w, signal, registers_too);
	}
}

/* With neither a copy of its stack nor the mapping, there is no telling. */
static void withhold_other_thread(struct withholder *w, struct thread *thread)
{
	const struct snapshot *snapshot = w->snapshot;
	u64 sp = thread->regs.value[snapshot->host.arch->sp];

	if (is_stack_undumpable(w, sp) ||
	    (!(thread->flags & THREAD_HAS_STACK) && !space__vma_at(&snapshot->space, sp)))
		withhold_registers(snapshot, &snapshot->space, &thread->regs, NULL);
	withhold_copies(w, &thread->regs);
	withhold_wait(w, &thread->wait);
}

static void blank_values(struct withholder *w, const struct space *space, struct region *stack)
{
	u8 *blank = *vec__push(&w->copies->owned, xzalloc(stack->size + 1));
	struct memory links = {};

	snapshot__keep_links(w->snapshot, space, stack, &links, stack->size);
	vec__for_each(link, &links.regions)
		memcpy(blank + (link->address - stack->address), link->bytes, link->size);
	memory__exit(&links);
	stack->bytes = blank;
}

static void withhold_call(struct withholder *w, struct logged_free *call,
			  const struct delivery *signal)
{
	if (!call->regs.known)
		return;
	blank_values(w, &w->snapshot->space, &call->stack);
	withhold_registers(w->snapshot, &w->snapshot->space, &call->regs, signal);
}

/*
 * What their programs wished when these stacks were copied is no longer known. No variable is
 * ever read from them, so they all lose their values.
 */
static void withhold_culprits(struct withholder *w)
{
	struct snapshot *snapshot = w->snapshot;

	vec__for_each(change, &snapshot->changes) {
		blank_values(w, &snapshot->space, &change->stack);
		withhold_registers(snapshot, &snapshot->space, &change->regs, NULL);
	}
	vec__for_each(entry, &snapshot->heap.frees)
		withhold_call(w, entry, NULL);
	vec__for_each(block, &snapshot->chase.blocks) {
		withhold_call(w, &block->allocated, NULL);
		withhold_call(w, &block->freed, NULL);
	}
	/* Its pointers tell which variable the write was meant for. */
	withhold_call(w, &snapshot->chase.watched.last, &(struct delivery){});
	vec__for_each(sender, &snapshot->senders) {
		const struct space *space = sender->pid == snapshot->process.pid ?
						    &snapshot->space :
						    &sender->space;

		vec__for_each(region, &sender->space.memory.regions)
			blank_values(w, space, region);
		withhold_registers(snapshot, space, &sender->regs, NULL);
	}
}

/* The arguments lie at the top of the first stack. */
static bool are_arguments_undumpable(const struct snapshot *snapshot)
{
	vec__for_each(vma, &snapshot->space.vmas) {
		if (vma__allows(vma, MAPPING_STACK | MAPPING_DONT_DUMP))
			return true;
	}
	return snapshot->process.flags & PROCESS_UNDUMPABLE;
}

/* Each piece of a handler's alternate stack may hold registers of the stack that it left. */
static void spread_to_altstacks(struct withholder *w)
{
	struct snapshot *snapshot = w->snapshot;

	snapshot__for_each_ended(thread, snapshot) {
		const struct delivery *first = thread->deliveries.at;

		if (!(first->flags & SIGNAL_TO_ALTSTACK) || !is_stack_undumpable(w, first->sp))
			continue;
		vec__for_each(region, &snapshot->space.memory.regions) {
			if (delivery__is_on_altstack(first, region->address) ||
			    first->altstack - region->address < region->size)
				vec__push(&w->copies->undumpable.regions, *region);
		}
		memory__sort(&w->copies->undumpable);
	}
}

void snapshot__withhold(struct snapshot *snapshot, struct copies *copies)
{
	struct withholder w = { snapshot, copies };

	memory__sort(&copies->undumpable);
	spread_to_altstacks(&w);
	if (are_arguments_undumpable(snapshot)) {
		snapshot->context.arguments = (struct cursor){};
		snapshot->context.arguments_size = 0;
	}
	if (snapshot->process.flags & PROCESS_UNDUMPABLE) {
		snapshot->heap.roots = (struct heap_roots){};
		snapshot->heap.frees.nr = 0;
	}
	snapshot__for_each_ended(thread, snapshot)
		withhold_thread(&w, thread);
	withhold_memory(&w, &snapshot->space.memory, MAX_KEPT_REGIONS);
	withhold_memory(&w, &copies->other_stacks, MAX_KEPT_REGIONS);
	snapshot__for_each_other(thread, snapshot)
		withhold_other_thread(&w, thread);
	withhold_culprits(&w);
}
