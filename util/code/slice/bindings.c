// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/bindings.h"

#define STACK_DEPTH  8
#define MAX_BINDINGS 1024

static const struct sum lost = { .is_lost = true };

struct reader {
	struct slice *slice;
	const struct locals *locals;
	u32 point;
	u64 address;
	struct sum frame_base;
	VEC(struct binding) found;
};

/* One piece of a location, as it is being worked out. */
struct piece {
	struct sum stack[STACK_DEPTH];
	size_t depth;
	bool is_value, is_lost;
};

static void push(struct piece *piece, struct sum sum)
{
	piece->is_lost |= piece->depth == STACK_DEPTH;
	if (!piece->is_lost)
		piece->stack[piece->depth++] = sum;
}

static struct sum pop(struct piece *piece)
{
	return piece->depth && !piece->is_lost ? piece->stack[--piece->depth] : lost;
}

static struct sum register_at(const struct reader *r, u32 point, u64 dwarf_nr)
{
	int reg = arch__dwarf_register(r->slice->flow.arch, dwarf_nr);

	return reg == NO_REG || reg == r->slice->flow.arch->ip ?
		       lost :
		       slice__register(r->slice, point, reg);
}

static struct sum entry_value(const struct reader *r, struct description *where, const Dwarf_Op *op)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_getlocation_attr(&where->attribute, op, &attribute) ||
	    dwarf_getlocation(&attribute, &ops, &nr) || nr != 1 || ops->atom < DW_OP_reg0 ||
	    ops->atom > DW_OP_reg31)
		return lost;
	return slice__at_entry(r->slice, r->point,
			       arch__dwarf_register(r->slice->flow.arch, ops->atom - DW_OP_reg0));
}

static struct sum indexed_address(const struct reader *r, struct description *where,
				  const Dwarf_Op *op)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address;

	if (dwarf_getlocation_attr(&where->attribute, op, &attribute) ||
	    dwarf_formaddr(&attribute, &address))
		return lost;
	return slice__address(r->slice, address);
}

static struct sum combine(struct piece *piece, u8 atom)
{
	struct sum right = pop(piece), left = pop(piece);

	if (atom == DW_OP_plus || atom == DW_OP_minus)
		return sum__add(left, &right, atom == DW_OP_plus ? 1 : -1);
	if (right.nr || right.is_lost || (atom == DW_OP_shl && (u64)right.constant >= 32))
		return lost;
	return sum__add((struct sum){}, &left,
			atom == DW_OP_shl ? 1LL << right.constant : right.constant);
}

static struct sum result_of(const struct reader *r, struct description *where, const Dwarf_Op *op,
			    struct piece *piece)
{
	switch (op->atom) {
	case DW_OP_reg0 ... DW_OP_reg31:
		piece->is_value = true;
		return register_at(r, r->point, op->atom - DW_OP_reg0);
	case DW_OP_breg0 ... DW_OP_breg31:
		return sum__plus(register_at(r, r->point, op->atom - DW_OP_breg0), (s64)op->number);
	case DW_OP_fbreg:
		return sum__plus(r->frame_base, (s64)op->number);
	case DW_OP_call_frame_cfa:
		return sum__of(r->slice->cfa);
	case DW_OP_addr:
		return slice__address(r->slice, op->number);
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return indexed_address(r, where, op);
	case DW_OP_lit0 ... DW_OP_lit31:
		return (struct sum){ .constant = op->atom - DW_OP_lit0 };
	case DW_OP_const1u ... DW_OP_consts:
		return (struct sum){ .constant = (s64)op->number };
	case DW_OP_plus_uconst:
		return sum__plus(pop(piece), (s64)op->number);
	case DW_OP_plus:
	case DW_OP_minus:
	case DW_OP_mul:
	case DW_OP_shl:
		return combine(piece, op->atom);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return entry_value(r, where, op);
	case DW_OP_stack_value:
		piece->is_value = true;
		return pop(piece);
	default:
		piece->is_lost = true;
		return lost;
	}
}

static void add_piece(struct reader *r, struct binding binding, struct piece *piece)
{
	struct place slot = { NO_REG };

	binding.sum = pop(piece);
	binding.in_memory = !piece->is_value;
	slot.offset = (s32)binding.sum.constant;
	slot.size = min(binding.size ?: type__size(binding.local->type), WORD_SIZE + 1);
	/* It has been spilled. */
	if (binding.in_memory && sum__base(&binding.sum) == r->slice->cfa &&
	    slot.offset == binding.sum.constant && slot.size <= WORD_SIZE &&
	    slice__is_private(r->slice, slot)) {
		binding.sum = slice__value(r->slice, r->point, slot);
		binding.in_memory = false;
	}
	vec__push(&r->found, binding);
	*piece = (struct piece){};
}

static bool is_list(struct description *where)
{
	Dwarf_Op *ops;
	size_t nr;

	return dwarf_getlocation(&where->attribute, &ops, &nr);
}

static void add_local(struct reader *r, struct local *local, u32 scope)
{
	struct binding binding = { local };
	struct piece piece = {};
	struct description where;

	/* gcc's lists are more exact than its scopes. A lone location holds only in its scope. */
	if (!die__describe(&local->die, DW_AT_location, r->address, &where) ||
	    (!locals__encloses(r->locals, local->scope, scope) && !is_list(&where)))
		return;
	for (const Dwarf_Op *op = where.ops; op < where.ops + where.nr; op++) {
		if (op->atom != DW_OP_piece) {
			push(&piece, result_of(r, &where, op, &piece));
			continue;
		}
		binding.size = op->number;
		if (piece.depth || piece.is_lost)
			add_piece(r, binding, &piece);
		binding.offset += binding.size;
	}
	if (!binding.size)
		add_piece(r, binding, &piece);
}

static struct sum find_frame_base(struct reader *r)
{
	struct piece piece = {};
	struct description where;

	if (!die__describe(&r->locals->scopes.at->die, DW_AT_frame_base, r->address, &where) ||
	    where.nr != 1)
		return lost;
	return result_of(r, &where, where.ops, &piece);
}

u32 slice__scope(struct slice *slice, const struct locals *locals, u32 point)
{
	const u32 *known = slice__note(slice, NOTE_SCOPE, point);
	u32 scope;

	if (known)
		return *known;
	scope = locals__scope_at(locals, flow__effect(&slice->flow, point)->address);
	slice__add_note(slice, NOTE_SCOPE, point, &scope, sizeof(scope));
	return scope;
}

const struct bindings *slice__bindings(struct slice *slice, const struct locals *locals, u32 point)
{
	struct reader r = { slice, locals, point, flow__effect(&slice->flow, point)->address,
			    lost };
	const struct bindings *known = slice__note(slice, NOTE_BINDINGS, point);
	struct buffer note __buffer = {};

	if (known)
		return known;
	r.frame_base = find_frame_base(&r);
	vec__for_each_reverse(local, &locals->list) {
		if (r.found.nr < MAX_BINDINGS)
			add_local(&r, local, slice__scope(slice, locals, point));
	}
	buffer__add(&note, &(struct bindings){ r.found.nr }, sizeof(struct bindings));
	buffer__add(&note, r.found.at, r.found.nr * sizeof(struct binding));
	vec__exit(&r.found);
	return slice__add_note(slice, NOTE_BINDINGS, point, note.data, note.size);
}
