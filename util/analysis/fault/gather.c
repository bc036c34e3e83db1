// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>

#include "analysis/fault/address.h"
#include "analysis/fault/gather.h"
#include "analysis/fault/heap.h"
#include "analysis/fault/provenance.h"
#include "analysis/fault/thread-state.h"

#define TAG_BITS 8

/* What comes out differently with other values in the unknown registers is not known either. */
static void forget_withheld(struct facts *f, struct insn_context context)
{
	struct registers regs = *context.regs;
	struct insn *insn = &f->insn, other;
	u64 divisor;

	register_list__for_each(reg, &f->arch->general) {
		if (!registers__has(&regs, *reg))
			regs.value[*reg] = ~regs.value[*reg] * 3;
	}
	if (!memcmp(&regs, context.regs, sizeof(regs)))
		return;
	context.regs = &regs;
	f->arch->decode(&other, f->code, f->code_len, &context);
	for (size_t i = 0; i < insn->nr_operands; i++) {
		if (insn->operands[i].address != other.operands[i].address)
			insn->operands[i].known = insn->operands[i].exact = false;
	}
	if (insn->bytes_left != other.bytes_left)
		insn->bytes_left = 0;
	if (insn->source.value != other.source.value)
		insn->source = (struct source){};
	/* Only a divisor of 0 explains a division whose dividend is unknown. */
	if ((insn->kind == INSN_DIVIDE || insn->kind == INSN_SIGNED_DIVIDE) &&
	    (!facts__source_value(f, &divisor) || divisor))
		insn->kind = INSN_OTHER;
}

static void decode(struct facts *f)
{
	struct insn_context context = { &f->signal->regs, f->thread->thread_pointer,
					f->snapshot->process.flags & PROCESS_COMPAT };
	const struct module *module = modules__find(&f->space->modules, f->ip, f->view.tai);
	struct placed_image placed;
	u8 filed[CODE_BYTES];
	size_t nr_filed = 0;

	if (symbols__place(f->view.symbols, module, &placed))
		nr_filed = image__read(placed.image, f->ip - placed.bias, filed, sizeof(filed));
	f->code_len = f->signal->code_len;
	memcpy(f->code, f->signal->code_bytes, f->code_len);
	/* BPF cannot read a page that is not resident. */
	if (nr_filed > f->code_len && !memcmp(f->code, filed, f->code_len)) {
		memcpy(f->code, filed, nr_filed);
		f->code_len = nr_filed;
	}
	f->arch->decode(&f->insn, f->code, f->code_len, &context);
	forget_withheld(f, context);
	if (f->insn.valid)
		f->code_len = f->insn.length;
	f->code_differs = memcmp(f->code, filed, min(f->code_len, nr_filed)) != 0;
}

static bool moves_with_thread_pointer(const struct facts *f)
{
	struct insn_context context = { &f->signal->regs, f->thread->thread_pointer + 1,
					f->snapshot->process.flags & PROCESS_COMPAT };
	struct insn moved;

	f->arch->decode(&moved, f->code, f->code_len, &context);
	return moved.operands[f->operand - f->insn.operands].address != f->operand->address;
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
	set_address(f, f->signal->trap.address, f->signal->trap.fault.access);
	for (size_t i = 0; i < f->insn.nr_operands && f->access != MAPPING_EXEC; i++) {
		const struct operand *operand = &f->insn.operands[i];

		if (operand->known && f->address - operand->address < operand->size &&
		    (!f->operand || (operand->access & f->access)))
			f->operand = operand;
	}
	if (!f->access && f->operand)
		f->access = f->operand->access & MAPPING_WRITE ?: MAPPING_READ;
}

static void locate_tag_fault(struct facts *f)
{
	const struct trap *trap = &f->signal->trap;

	set_address(f, trap->address << TAG_BITS >> TAG_BITS, trap->fault.access);
	if (f->insn.nr_operands && f->insn.operands->known)
		f->operand = f->insn.operands;
}

static bool is_refusable(const struct facts *f, const struct operand *operand)
{
	u32 alignment = f->signal->trap.kind == TRAP_ALIGNMENT ? operand->size : f->insn.alignment;
	u64 last = operand->address + operand->size - 1;

	return !f->arch->is_canonical(operand->address) || !f->arch->is_canonical(last) ||
	       last < operand->address || (alignment && operand->address % alignment);
}

/* Not every CPU gives an address for these, so it comes from the instruction. */
static void locate_protection_fault(struct facts *f)
{
	u64 target;

	/* Some CPUs, and emulators, take the branch first. */
	if (!f->arch->is_canonical(f->ip)) {
		set_address(f, f->ip, MAPPING_EXEC);
		return;
	}
	for (size_t i = 0; i < f->insn.nr_operands; i++) {
		const struct operand *operand = &f->insn.operands[i];

		if (operand->known && is_refusable(f, operand)) {
			use_operand(f, operand);
			return;
		}
	}
	if (f->signal->trap.address) {
		set_address(f, f->signal->trap.address, f->signal->trap.fault.access);
	} else if (f->insn.kind == INSN_RETURN) {
		f->arrival = ARRIVED_BY_RETURN;
		if (memory__read_word(f->memory, f->sp, &target))
			set_address(f, target, MAPPING_EXEC);
	} else if ((f->insn.kind == INSN_CALL || f->insn.kind == INSN_JUMP) &&
		   facts__source_value(f, &target) && !f->arch->is_canonical(target)) {
		f->arrival = ARRIVED_BY_CALL;
		set_address(f, target, MAPPING_EXEC);
	}
}

/* Unlike a call, a return always leaves the stack pointer aligned. */
static enum arrival find_arrival(const struct facts *f)
{
	const struct stack *stack = f->stack;
	bool called = stack->frames.nr > 1 && stack->frames.at[1].sp == f->sp + f->arch->call_push;

	if (f->arch->has_just_returned(f->memory, &f->signal->regs) &&
	    (f->sp % f->arch->stack_alignment == 0 || (!called && f->ip)))
		return ARRIVED_BY_RETURN;
	return called ? ARRIVED_BY_CALL : ARRIVED_UNKNOWN;
}

/* MADV_GUARD_INSTALL came with Linux 6.13. Only later ones mark the mapping or show the call. */
static bool may_have_guards(const struct facts *f, const struct vma *vma)
{
	char *rest;
	unsigned long major = strtoul(f->snapshot->host.kernel, &rest, 10);

	vec__for_each(change, &f->snapshot->changes) {
		if (change->call == CALL_GUARD && change__covers(change, f->address))
			return true;
	}
	return (vma->flags & MAPPING_MAY_HAVE_GUARDS) || major > 6 ||
	       (major == 6 && *rest && strtoul(rest + 1, NULL, 10) >= 13);
}

/* The hole was real if the thread's handler, or a racing thread, has had time to fill it. */
static bool was_just_unmapped(const struct facts *f)
{
	vec__for_each_reverse(change, &f->snapshot->changes) {
		if (!change__covers(change, f->address))
			continue;
		return call__unmaps(change->call) && change->call != CALL_MMAP &&
		       (f->snapshot->process.nr_threads > 1 ||
			f->signal != thread__end(f->thread)) &&
		       magnitude(f->address - f->sp) > f->page_size;
	}
	return false;
}

static void find_mappings(struct facts *f)
{
	bool is_main = f->thread->tid == f->snapshot->process.pid;
	const struct vma *vma = space__vma_at(f->space, f->address);

	f->maps_known = f->snapshot->process.flags & PROCESS_MAPS_WALKED;
	/* pthreads keep the thread's control block at the top of its stack. */
	if (!is_main)
		f->own_stack = space__vma_at(f->space, f->thread->thread_pointer);
	vec__for_each(stack, &f->space->vmas) {
		if (is_main && (stack->flags & MAPPING_STACK))
			f->own_stack = stack;
	}
	if (!f->has_address)
		return;
	f->below = space__vma_below(f->space, f->address);
	f->above = space__vma_above(f->space, f->address);
	/* The mappings are from the death. The kernel's code says how it was at the fault. */
	if (!f->is_page_fault || f->signal->signo != SIGSEGV || f->signal->code != SEGV_MAPERR)
		f->vma = vma;
	else if (vma && prot__permits(vma->flags, f->access) && may_have_guards(f, vma) &&
		 !was_just_unmapped(f))
		f->guarded = vma;
}

static bool try_module(struct facts *f, const struct module *module)
{
	const struct image_layout *layout;
	struct image_symbol symbol;
	struct placed_image placed;
	u64 address;

	/* No need to open every library for a null pointer. */
	if (magnitude(f->address - module->info.start) > GiB ||
	    !symbols__place(f->view.symbols, module, &placed))
		return false;
	layout = image__layout(placed.image);
	address = f->address - placed.bias;
	if (address < layout->start || address >= layout->end)
		return false;
	f->module = module;
	f->in_relro = address >= facts__page_of(f, layout->relro_start) &&
		      address < facts__page_of(f, layout->relro_end);
	/* Symbols of sections that are not loaded seem to lie at 0. */
	if (image__symbol(placed.image, address, &symbol) && symbol.offset != address) {
		f->symbol = symbol.name;
		f->symbol_offset = symbol.offset;
	}
	return true;
}

static bool was_unmapped_with(const struct facts *f, const struct module *module)
{
	vec__for_each_reverse(change, &f->snapshot->changes) {
		if (change->tai <= f->signal->tai && call__unmaps(change->call) &&
		    change__covers(change, f->address))
			return change->tai == module->info.removed;
	}
	return false;
}

/* A module's .bss is anonymous, and follows it closely. */
static bool may_be_in_module(const struct facts *f, const struct module *module)
{
	u64 ino = module->info.file.ino;

	return f->vma->file.ino == ino ||
	       (!(f->vma->flags & MAPPING_FILE) && f->below && f->below->file.ino == ino);
}

static void find_symbol(struct facts *f)
{
	const struct vma *vma = f->vma;

	vec__for_each(module, &f->space->modules.list) {
		bool is_mapped = !module->info.removed || module->info.removed > f->view.tai;

		if (is_mapped && vma && may_be_in_module(f, module) && try_module(f, module))
			return;
	}
	vec__for_each(module, &f->space->modules.list) {
		if (module->info.removed && was_unmapped_with(f, module) &&
		    (!vma || f->access == MAPPING_EXEC)) {
			if (try_module(f, module))
				return;
			f->module = module;
		}
	}
}

static void find_unknown_go(struct facts *f)
{
	struct placed_image placed;

	vec__for_each(frame, &f->stack->frames) {
		const struct go_table *go = symbols__place(f->view.symbols, frame->module,
							   &placed) ?
						    image__go_table(placed.image) :
						    NULL;

		if (go && !go_table__is_understood(go))
			f->unknown_go = go;
	}
}

void facts__gather(struct facts *f)
{
	const struct delivery *signal = f->signal;
	enum trap_kind trap = signal->trap.kind;
	bool compat = f->view.snapshot->process.flags & PROCESS_COMPAT;

	f->snapshot = f->view.snapshot;
	f->arch = f->snapshot->host.arch;
	f->space = f->view.space;
	f->memory = &f->space->memory;
	f->page_size = f->snapshot->host.page_size;
	f->ip = signal->ip;
	f->sp = signal->sp;
	f->is_trap = trap != TRAP_NONE;
	f->is_page_fault = trap == TRAP_PAGE_FAULT;
	f->is_protection_fault = trap == TRAP_PROTECTION || trap == TRAP_ALIGNMENT;
	decode(f);
	if (f->is_page_fault)
		locate_page_fault(f);
	else if (f->is_protection_fault)
		locate_protection_fault(f);
	else if (trap == TRAP_TAG)
		locate_tag_fault(f);
	if (f->access == MAPPING_EXEC && f->address == f->ip && !compat)
		f->arrival = find_arrival(f);
	find_mappings(f);
	if (f->has_address)
		find_symbol(f);
	if (f->operand)
		address__take_apart(f);
	provenance__trace(&f->provenance, f);
	f->is_thread_relative = f->operand &&
				(f->provenance.is_thread_local || moves_with_thread_pointer(f));
	find_unknown_go(f);
	if (signal->signo == SIGABRT || f->insn.kind == f->arch->last_resort) {
		f->aborter = glibc__aborter(f->stack);
		f->abort_message = glibc__abort_message(f->snapshot, f->aborter);
	}
	heap_facts__gather(&f->heap, f);
	origin__gather(&f->origin, f);
	f->disagreement.layout = mismatch__find(f);
	f->disagreement.argument = missing_argument__find(f);
	f->disagreement.interposition = interposition__find(f);
	f->no_return = no_return__find(f);
	f->lacks_thread_state = facts__lack_thread_state(f);
}

void facts__exit(struct facts *f)
{
	free(f->abort_message);
	f->abort_message = NULL;
	layout__exit(&f->disagreement.layout.theirs);
	provenance__exit(&f->provenance);
}
