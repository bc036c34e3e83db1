// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/facts.h"
#include <signal.h>

static void decode(struct facts *f, const struct view *view)
{
	const struct crash *crash = f->crash;
	struct insn_context context = { &f->signal->regs, crash->victim.thread_pointer,
					crash->victim.flags & VICTIM_COMPAT };
	const struct module *module = modules__find(&f->space->modules, f->ip, view->tai);
	struct placed_image placed;
	u8 filed[CODE_BYTES];
	size_t nr_filed = 0;

	if (symbols__place(view->symbols, module, &placed))
		nr_filed = image__read(placed.image, f->ip - placed.bias, filed, sizeof(filed));
	f->code_len = f->signal->code_len;
	memcpy(f->code, f->signal->code_bytes, f->code_len);
	/* BPF cannot read a page that is not resident. */
	if (nr_filed > f->code_len && !memcmp(f->code, filed, f->code_len)) {
		memcpy(f->code, filed, nr_filed);
		f->code_len = nr_filed;
	}
	insn__decode(&f->insn, f->code, f->code_len, &context);
	if (f->insn.valid)
		f->code_len = f->insn.length;
	f->code_differs = memcmp(f->code, filed, min(f->code_len, nr_filed)) != 0;
}

bool facts__source_value(const struct facts *f, u64 *value)
{
	const struct source *source = &f->insn.source;

	*value = source->value;
	if (!source->memory)
		return source->name;
	return source->memory->known && source->size <= sizeof(*value) &&
	       space__read(f->space, source->memory->address, value, source->size) == source->size;
}

u64 facts__pointer(const struct facts *f)
{
	const struct operand *operand = f->operand;

	if (!operand || operand->base == NO_REG || operand->base == RIP)
		return f->address;
	/* With a scale of 1, the compiler may put the pointer in either register. */
	if (operand->index != NO_REG && operand->scale == 1 &&
	    min(operand->index_value, -operand->index_value) >
		    min(operand->base_value, -operand->base_value))
		return operand->index_value;
	return operand->base_value;
}

static void set_address(struct facts *f, u64 address, u32 access)
{
	f->has_address = true;
	f->address = address;
	f->access = access;
}

static void use_operand(struct facts *f, const struct operand *operand)
{
	f->operand = operand;
	set_address(f, operand->address, operand->access & MAPPING_WRITE ?: MAPPING_READ);
}

static void locate_page_fault(struct facts *f)
{
	set_address(f, f->signal->cr2, fault_error__access(f->signal->err));
	for (size_t i = 0; i < f->insn.nr_operands && f->access != MAPPING_EXEC; i++) {
		const struct operand *operand = &f->insn.operands[i];

		if (operand->known && f->address - operand->address < operand->size &&
		    (!f->operand || (operand->access & f->access)))
			f->operand = operand;
	}
}

static bool is_misaligned(const struct facts *f, const struct operand *operand)
{
	u32 alignment = f->signal->trapno == TRAP_ALIGNMENT ? operand->size : f->insn.alignment;

	return alignment && operand->address % alignment;
}

/* The CPU gives no address for these, so it must come from the instruction. */
static void locate_protection_fault(struct facts *f)
{
	u64 target;

	/* Some CPUs, and emulators, take the branch first. */
	if (!is_canonical(f->ip)) {
		set_address(f, f->ip, MAPPING_EXEC);
		return;
	}
	for (size_t i = 0; i < f->insn.nr_operands; i++) {
		const struct operand *operand = &f->insn.operands[i];

		if (operand->known && (!is_canonical(operand->address) ||
				       !is_canonical(operand->address + operand->size - 1) ||
				       operand->address + operand->size - 1 < operand->address ||
				       is_misaligned(f, operand))) {
			use_operand(f, operand);
			return;
		}
	}
	if (f->insn.kind == INSN_RETURN) {
		f->arrival = ARRIVED_BY_RETURN;
		if (space__read_word(f->space, f->sp, &target))
			set_address(f, target, MAPPING_EXEC);
	} else if ((f->insn.kind == INSN_CALL || f->insn.kind == INSN_JUMP) &&
		   facts__source_value(f, &target) && !is_canonical(target)) {
		f->arrival = ARRIVED_BY_CALL;
		set_address(f, target, MAPPING_EXEC);
	}
}

/* A return leaves its address just below rsp, which it leaves aligned; a call does neither. */
static enum arrival find_arrival(const struct facts *f)
{
	const struct stack *stack = f->stack;
	bool called = stack->frames.nr > 1 && stack->frames.at[1].sp == f->sp + WORD_SIZE;
	u64 popped;

	if (space__read_word(f->space, f->sp - WORD_SIZE, &popped) && popped == f->ip &&
	    (f->sp % 16 == 0 || (!called && f->ip)))
		return ARRIVED_BY_RETURN;
	return called ? ARRIVED_BY_CALL : ARRIVED_UNKNOWN;
}

static void find_mappings(struct facts *f)
{
	const struct victim *victim = &f->crash->victim;

	f->maps_known = victim->flags & VICTIM_MAPS_WALKED;
	/* pthreads keep the thread's control block at the top of its stack. */
	if (victim->tid != victim->pid)
		f->own_stack = space__vma_at(f->space, victim->thread_pointer);
	vec__for_each(vma, &f->space->vmas) {
		if (victim->tid == victim->pid && (vma->map.flags & MAPPING_STACK))
			f->own_stack = vma;
	}
	if (!f->has_address)
		return;
	f->below = space__vma_below(f->space, f->address);
	f->above = space__vma_above(f->space, f->address);
	/* The mappings are from the death. The kernel's code says how it was at the fault. */
	if (!(f->is_page_fault && f->signal->signo == SIGSEGV && f->signal->code == SEGV_MAPERR))
		f->vma = space__vma_at(f->space, f->address);
}

static bool try_module(struct facts *f, const struct view *view, const struct module *module)
{
	const struct image_layout *layout;
	struct image_symbol symbol;
	struct placed_image placed;
	u64 address;

	/* No need to open every library for a null pointer. */
	if (min(f->address - module->info.start, module->info.start - f->address) > GiB ||
	    !symbols__place(view->symbols, module, &placed))
		return false;
	layout = image__layout(placed.image);
	address = f->address - placed.bias;
	if (address < layout->start || address >= layout->end)
		return false;
	f->module = module;
	f->in_relro = address >= layout->relro_start && address < layout->relro_end;
	if (image__symbol(placed.image, address, &symbol)) {
		f->symbol = symbol.name;
		f->symbol_offset = symbol.offset;
	}
	return true;
}

static bool was_unmapped_with(const struct facts *f, const struct module *module)
{
	vec__for_each_reverse(entry, &f->crash->changes) {
		if (entry->change.tai <= f->signal->tai && call__unmaps(entry->change.call) &&
		    change__covers(&entry->change, f->address))
			return entry->change.tai == module->info.removed;
	}
	return false;
}

static void find_symbol(struct facts *f, const struct view *view)
{
	const struct vma *vma = f->vma;

	vec__for_each(module, &f->space->modules.list) {
		bool is_mapped = !module->info.removed || module->info.removed > view->tai;
		bool is_its_file = vma && vma->map.file.ino == module->info.file.ino;

		/* Its .bss is anonymous, and follows it closely. */
		if (is_mapped && vma &&
		    (is_its_file || (!(vma->map.flags & MAPPING_FILE) && f->below &&
				     f->below->map.file.ino == module->info.file.ino)) &&
		    try_module(f, view, module))
			return;
	}
	vec__for_each(module, &f->space->modules.list) {
		if (module->info.removed && was_unmapped_with(f, module) &&
		    (!vma || f->access == MAPPING_EXEC)) {
			if (try_module(f, view, module))
				return;
			f->module = module;
		}
	}
}

void facts__gather(struct facts *f, const struct view *view, const struct delivery *delivery,
		   const struct stack *stack)
{
	const struct signal *signal = &delivery->signal;

	*f = (struct facts){
		.crash = view->crash,
		.space = view->space,
		.delivery = delivery,
		.signal = signal,
		.stack = stack,
		.ip = regs__ip(&signal->regs),
		.sp = regs__sp(&signal->regs),
		.is_trap = signal__is_trap(signal),
		.is_page_fault = signal__is_page_fault(signal),
	};
	f->is_protection_fault =
		f->is_trap && (signal->signo == SIGSEGV || signal->signo == SIGBUS) &&
		(signal->trapno == TRAP_PROTECTION || signal->trapno == TRAP_STACK_SEGMENT ||
		 signal->trapno == TRAP_ALIGNMENT);
	decode(f, view);
	if (f->is_page_fault)
		locate_page_fault(f);
	else if (f->is_protection_fault)
		locate_protection_fault(f);
	if (f->access == MAPPING_EXEC && f->address == f->ip &&
	    !(f->crash->victim.flags & VICTIM_COMPAT))
		f->arrival = find_arrival(f);
	find_mappings(f);
	if (f->has_address)
		find_symbol(f, view);
}
