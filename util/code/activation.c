// SPDX-License-Identifier: GPL-2.0-only
#include "code/activation.h"

#include "code/linkage.h"

/* An argument may have been passed down unchanged through this many callers. */
#define MAX_DEPTH      6
#define MAX_TAIL_CALLS 3
#define MAX_VISITS     64

static const struct frame *find_caller(const struct stack *stack, const struct frame *frame)
{
	const struct frame *end = stack->frames.at + stack->frames.nr;

	while (++frame < end && (frame->inlined || frame->found_by == FOUND_BY_TAIL_CALL))
		continue;
	return frame < end && frame->found_by == FOUND_BY_CFI ? frame : NULL;
}

bool activation__init(struct activation *a, const struct view *view, const struct stack *stack,
		      const struct frame *frame)
{
	const struct arch *arch = view->snapshot->host.arch;
	struct description base;
	u64 value;

	*a = (struct activation){ view,
				  stack,
				  frame,
				  find_caller(stack, frame),
				  .address = frame->offset - frame->after_call,
				  .regs = frame->regs };
	if (!symbols__place(view->symbols, frame->module, &a->placed)) {
		a->placed.image = NULL;
		return false;
	}
	a->lines = image__enter(a->placed.image);
	a->locals = a->lines ? lines__locals(a->lines, a->address) : NULL;
	if (!a->locals)
		return false;
	if (frame->after_call)
		a->regs.known &= arch->preserved | 1ULL << arch->sp;
	a->context = (struct expression_context){ arch, &view->space->memory, &a->regs,
						  .bias = a->placed.bias };
	if (a->caller)
		a->context.cfa = (struct optional){ a->caller->sp, true };
	if (die__describe(&a->locals->scopes.at->die, DW_AT_frame_base, a->address, &base) &&
	    expression__compute(base.ops, base.nr, &a->context, &value))
		a->context.frame_base = (struct optional){ value, true };
	return true;
}

void activation__exit(struct activation *a)
{
	if (a->placed.image)
		image__leave(a->placed.image);
}

static u64 entry_of(Dwarf_Die *function)
{
	Dwarf_Addr entry, base, end;

	if (!function->addr)
		return 0;
	return !dwarf_entrypc(function, &entry) ||
			       dwarf_ranges(function, 0, &base, &entry, &end) > 0 ?
		       entry :
		       0;
}

static bool compute(struct activation *a, Dwarf_Die *die, unsigned int name, unsigned int gnu_name,
		    u64 *value)
{
	struct location location;
	struct description where;

	if (!die__describe(die, dwarf_hasattr(die, name) ? name : gnu_name, a->address, &where) ||
	    !activation__locate(a, &where, &location))
		return false;
	*value = location.pieces[0].number;
	return location.pieces[0].kind == LOCATION_MEMORY ||
	       location_piece__read(location.pieces, &a->context, value);
}

bool activation__indirect_target(struct activation *a, u64 *target)
{
	Dwarf_Die *call = locals__call_site(a->locals, a->frame->offset);

	return call && compute(a, call, DW_AT_call_target, DW_AT_GNU_call_site_target, target);
}

/* If it led to another function, that has made a tail call, with other arguments. */
static bool leads_to(struct activation *caller, const struct activation *callee, u64 entry)
{
	struct destination to = image__called_before(caller->placed.image, caller->context.arch,
						     caller->frame->offset);
	char *import __free = to.slot ? image__import(caller->placed.image, to.slot) : NULL;
	u64 target = to.address + caller->placed.bias;

	if (import)
		return frame__is(callee->frame, import) && callee->frame->own_name;
	return (to.address || activation__indirect_target(caller, &target)) &&
	       target == entry + callee->placed.bias;
}

/* Whether tail calls may lead from @from round to the function at @entry. */
static bool may_come_round(struct lines *lines, const struct locals *from, u64 entry, int depth,
			   int *visits)
{
	vec__for_each(call, &from->calls) {
		Dwarf_Die callee = call->is_tail ? call_site__callee(&call->die) : (Dwarf_Die){};
		u64 next = entry_of(&callee);
		const struct locals *its;

		if (!call->is_tail)
			continue;
		if (!callee.addr || next == entry || depth == MAX_TAIL_CALLS ||
		    ++*visits > MAX_VISITS)
			return true;
		its = next ? lines__locals(lines, next) : NULL;
		if (its && may_come_round(lines, its, entry, depth + 1, visits))
			return true;
	}
	return false;
}

static void take_arguments(struct activation *a, struct activation *caller, Dwarf_Die *call)
{
	struct description where;
	Dwarf_Die parameter;
	u64 value;

	die__for_each_child(parameter, call) {
		int reg = NO_REG;

		if (die__describe(&parameter, DW_AT_location, 0, &where) && where.nr == 1 &&
		    where.ops->atom >= DW_OP_reg0 && where.ops->atom <= DW_OP_reg31)
			reg = arch__dwarf_register(a->context.arch, where.ops->atom - DW_OP_reg0);
		if (reg != NO_REG && compute(caller, &parameter, DW_AT_call_value,
					     DW_AT_GNU_call_site_value, &value))
			registers__set(&a->entry_regs, reg, value);
	}
}

static void find_entry_values(struct activation *a)
{
	struct activation caller __cleanup(activation__exit) = {};
	u64 entry = entry_of(&a->locals->scopes.at->die);
	Dwarf_Die *call;
	int visits = 0;

	a->context.entry_regs = &a->entry_regs;
	if (!a->caller || a->depth == MAX_DEPTH ||
	    may_come_round(a->lines, a->locals, entry, 0, &visits) ||
	    !activation__init(&caller, a->view, a->stack, a->caller))
		return;
	caller.depth = a->depth + 1;
	call = locals__call_site(caller.locals, a->caller->offset);
	if (call && leads_to(&caller, a, entry))
		take_arguments(a, &caller, call);
}

bool activation__locate(struct activation *a, struct description *where, struct location *location)
{
	for (size_t i = 0; i < where->nr && !a->context.entry_regs; i++) {
		if (where->ops[i].atom == DW_OP_entry_value ||
		    where->ops[i].atom == DW_OP_GNU_entry_value) {
			find_entry_values(a);
			image__enter(a->placed.image);
		}
	}
	a->context.attribute = &where->attribute;
	return expression__locate(where->ops, where->nr, &a->context, location);
}
