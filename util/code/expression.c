// SPDX-License-Identifier: GPL-2.0-only
#include "code/expression.h"

#include <dwarf.h>

#include "code/operators.h"
#include "code/types.h"

#define STACK_DEPTH 64
#define MAX_STEPS   10000
#define MAX_NESTING 4
#define JUMP_LENGTH 3

struct machine {
	struct expression_context context;
	struct value stack[STACK_DEPTH];
	size_t depth, steps, nesting;
	struct location *location;
	struct location_piece piece; /* the one that is being described */
	bool piece_is_set; /* by an operation; otherwise the stack has its address */
	bool malformed, lost; /* the second: it has branched on something unknown */
};

static void run(struct machine *m, const Dwarf_Op *ops, size_t nr);

static void push(struct machine *m, struct value value)
{
	m->malformed |= m->depth == STACK_DEPTH;
	if (!m->malformed)
		m->stack[m->depth++] = value;
}

static void push_number(struct machine *m, u64 number, bool known)
{
	push(m, (struct value){ number, known });
}

/* The entry that is @from_top below the top. */
static struct value pick(struct machine *m, u64 from_top)
{
	m->malformed |= from_top >= m->depth;
	return m->malformed ? (struct value){} : m->stack[m->depth - 1 - from_top];
}

static struct value pop(struct machine *m)
{
	struct value top = pick(m, 0);

	m->depth -= !m->malformed;
	return top;
}

static struct value register_plus(const struct machine *m, u64 dwarf_nr, u64 offset)
{
	int reg = arch__dwarf_register(m->context.arch, dwarf_nr);

	if (!registers__has(m->context.regs, reg))
		return (struct value){};
	return (struct value){ m->context.regs->value[reg] + offset, true };
}

static struct value load(struct machine *m, u64 size)
{
	struct value address = pop(m), loaded = {};

	loaded.known = address.known && size <= sizeof(loaded.bits) &&
		       memory__read(m->context.memory, address.bits, &loaded.bits, size) == size;
	return loaded;
}

/* Gives @value the base type that @op refers to. */
static struct value with_type(const struct machine *m, const Dwarf_Op *op, struct value value)
{
	Dwarf_Die type;

	if (!m->context.attribute || dwarf_getlocation_die(m->context.attribute, op, &type))
		return (struct value){};
	value.size = die__number(&type, DW_AT_byte_size);
	switch (die__number(&type, DW_AT_encoding)) {
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		value.type = TYPE_SIGNED;
		break;
	case DW_ATE_address:
	case DW_ATE_boolean:
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_UTF:
		value.type = TYPE_UNSIGNED;
		break;
	default:
		value.type = TYPE_OPAQUE;
	}
	return value__fit(value);
}

static void convert(struct machine *m, const Dwarf_Op *op, bool keeps_bits)
{
	struct value from = pop(m), to = { from.bits, from.known };

	if (op->number)
		to = with_type(m, op, to);
	to.known &= keeps_bits || (from.type != TYPE_OPAQUE && to.type != TYPE_OPAQUE);
	push(m, to);
}

static bool referred_to(const struct machine *m, const Dwarf_Op *op, Dwarf_Attribute *attribute)
{
	return m->context.attribute && !dwarf_getlocation_attr(m->context.attribute, op, attribute);
}

static struct value typed_constant(const struct machine *m, const Dwarf_Op *op)
{
	struct value value = { .known = true };
	Dwarf_Attribute attribute;
	Dwarf_Block block;

	if (!referred_to(m, op, &attribute) || dwarf_formblock(&attribute, &block) ||
	    block.length > sizeof(value.bits))
		return (struct value){};
	memcpy(&value.bits, block.data, block.length);
	return with_type(m, op, value);
}

/* An entry of .debug_addr. */
static void push_indexed(struct machine *m, const Dwarf_Op *op, bool is_address)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;
	bool known = referred_to(m, op, &attribute) &&
		     !(is_address ? dwarf_formaddr(&attribute, &number) :
				    dwarf_formudata(&attribute, &number));

	push_number(m, number + (is_address ? m->context.bias : 0), known);
}

/* Runs the expression that @op refers to, on the same stack. Returns false if there is none. */
static bool call(struct machine *m, const Dwarf_Op *op)
{
	Dwarf_Attribute attribute, *outer = m->context.attribute;
	Dwarf_Op *ops;
	size_t nr;

	m->malformed |= m->nesting == MAX_NESTING;
	if (m->malformed || !referred_to(m, op, &attribute) ||
	    dwarf_getlocation(&attribute, &ops, &nr))
		return false;
	m->context.attribute = &attribute;
	m->nesting++;
	run(m, ops, nr);
	m->nesting--;
	m->context.attribute = outer;
	return true;
}

static void push_entry_value(struct machine *m, const Dwarf_Op *op)
{
	static const struct memory memory_then; /* of which nothing is known */
	struct machine entry = { .context = m->context, .steps = m->steps, .nesting = m->nesting };
	struct value value = {};

	entry.context.regs = m->context.entry_regs;
	entry.context.memory = &memory_then;
	if (entry.context.regs && call(&entry, op) && !entry.malformed && !entry.lost) {
		if (entry.piece_is_set)
			value.known = location_piece__read(&entry.piece, &entry.context,
							   &value.bits);
		else
			value = pop(&entry);
	}
	m->steps = entry.steps;
	push(m, value);
}

static void set_piece(struct machine *m, enum location_kind kind, u64 number)
{
	m->piece = (struct location_piece){ kind, number };
	m->piece_is_set = true;
}

static void set_register(struct machine *m, u64 dwarf_nr)
{
	int reg = arch__dwarf_register(m->context.arch, dwarf_nr);

	set_piece(m, reg == NO_REG ? LOCATION_UNKNOWN : LOCATION_REGISTER, reg);
}

static void set_bytes(struct machine *m, const Dwarf_Op *op)
{
	Dwarf_Block block;

	set_piece(m, LOCATION_UNKNOWN, 0);
	if (m->context.attribute &&
	    !dwarf_getlocation_implicit_value(m->context.attribute, op, &block))
		m->piece = (struct location_piece){ LOCATION_BYTES,
						    .bytes = cursor__of(block.data, block.length) };
}

static void set_from_top(struct machine *m, enum location_kind kind)
{
	struct value top = pop(m);

	set_piece(m, top.known ? kind : LOCATION_UNKNOWN, top.bits);
}

static void end_piece(struct machine *m, u64 bit_size, u64 bit_offset)
{
	if (!m->piece_is_set && m->depth)
		set_from_top(m, LOCATION_MEMORY);
	m->malformed |= !m->location || m->location->nr_pieces == MAX_PIECES;
	if (m->malformed)
		return;
	m->piece.bit_size = bit_size;
	m->piece.bit_offset = bit_offset;
	m->location->pieces[m->location->nr_pieces++] = m->piece;
	m->piece = (struct location_piece){};
	m->piece_is_set = false;
}

/* Each of the next five does @op and returns true, if it is one of its kind. */

static bool do_constant(struct machine *m, const Dwarf_Op *op)
{
	const struct expression_context *context = &m->context;
	u8 atom = op->atom;

	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
		push_number(m, atom - DW_OP_lit0, true);
	else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
		push_number(m, op->number, true);
	else if (atom == DW_OP_addr)
		push_number(m, op->number + context->bias, true);
	else if (atom == DW_OP_addrx || atom == DW_OP_GNU_addr_index)
		push_indexed(m, op, true);
	else if (atom == DW_OP_constx || atom == DW_OP_GNU_const_index)
		push_indexed(m, op, false);
	else if (atom == DW_OP_const_type || atom == DW_OP_GNU_const_type)
		push(m, typed_constant(m, op));
	else
		return false;
	return true;
}

static bool do_read(struct machine *m, const Dwarf_Op *op)
{
	const struct expression_context *context = &m->context;
	struct value offset;

	switch (op->atom) {
	case DW_OP_breg0 ... DW_OP_breg31:
		push(m, register_plus(m, op->atom - DW_OP_breg0, op->number));
		break;
	case DW_OP_bregx:
		push(m, register_plus(m, op->number, op->number2));
		break;
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		push(m, with_type(m, op, register_plus(m, op->number, 0)));
		break;
	case DW_OP_fbreg:
		push_number(m, context->frame_base.value + op->number, context->frame_base.known);
		break;
	case DW_OP_call_frame_cfa:
		push_number(m, context->cfa.value, context->cfa.known);
		break;
	case DW_OP_push_object_address:
		push_number(m, context->object.value, context->object.known);
		break;
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		offset = pop(m);
		push_number(m, context->tls_block.value + offset.bits,
			    context->tls_block.known && offset.known);
		break;
	case DW_OP_deref:
	case DW_OP_deref_size:
		push(m, load(m, op->atom == DW_OP_deref ? WORD_SIZE : op->number));
		break;
	case DW_OP_deref_type:
	case DW_OP_GNU_deref_type:
		push(m, with_type(m, op, load(m, op->number)));
		break;
	case DW_OP_xderef:
	case DW_OP_xderef_size:
	case DW_OP_xderef_type:
		/* A Linux process has no second address space. */
		pop(m);
		pop(m);
		push_number(m, 0, false);
		break;
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		push_entry_value(m, op);
		break;
	case DW_OP_GNU_parameter_ref:
	case DW_OP_GNU_variable_value:
		push_number(m, 0, false);
		break;
	default:
		return false;
	}
	return true;
}

static bool do_shuffle(struct machine *m, const Dwarf_Op *op)
{
	struct value first, second, third;

	switch (op->atom) {
	case DW_OP_dup:
	case DW_OP_over:
		push(m, pick(m, op->atom == DW_OP_over));
		break;
	case DW_OP_pick:
		push(m, pick(m, op->number));
		break;
	case DW_OP_drop:
		pop(m);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		first = pop(m);
		second = pop(m);
		third = op->atom == DW_OP_rot ? pop(m) : first;
		push(m, first);
		if (op->atom == DW_OP_rot)
			push(m, third);
		push(m, second);
		break;
	case DW_OP_call2:
	case DW_OP_call4:
	case DW_OP_call_ref:
		m->lost |= !call(m, op);
		break;
	default:
		return op->atom == DW_OP_nop || op->atom == DW_OP_GNU_uninit;
	}
	return true;
}

static bool do_placement(struct machine *m, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_reg0 ... DW_OP_reg31:
		set_register(m, op->atom - DW_OP_reg0);
		break;
	case DW_OP_regx:
		set_register(m, op->number);
		break;
	case DW_OP_stack_value:
		set_from_top(m, LOCATION_VALUE);
		break;
	case DW_OP_implicit_value:
		set_bytes(m, op);
		break;
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		set_piece(m, LOCATION_UNKNOWN, 0);
		break;
	case DW_OP_piece:
		end_piece(m, op->number * 8, 0);
		break;
	case DW_OP_bit_piece:
		end_piece(m, op->number, op->number2);
		break;
	default:
		return false;
	}
	return true;
}

static bool do_arithmetic(struct machine *m, const Dwarf_Op *op)
{
	struct value left, right;

	if (op->atom == DW_OP_convert || op->atom == DW_OP_GNU_convert ||
	    op->atom == DW_OP_reinterpret || op->atom == DW_OP_GNU_reinterpret) {
		convert(m, op, op->atom == DW_OP_reinterpret || op->atom == DW_OP_GNU_reinterpret);
		return true;
	}
	right = pop(m);
	if (value__apply_unary(op->atom, &right)) {
		push(m, right);
		return true;
	}
	if (op->atom == DW_OP_plus_uconst) {
		value__apply_binary(DW_OP_plus, &right, (struct value){ op->number, true });
		push(m, right);
		return true;
	}
	left = pop(m);
	if (!value__apply_binary(op->atom, &left, right))
		return false;
	push(m, left);
	return true;
}

/* The index of the operation that the jump at @from leads to; @nr for the end. */
static size_t jump(struct machine *m, const Dwarf_Op *ops, size_t nr, size_t from)
{
	u64 target = ops[from].offset + JUMP_LENGTH + (__s16)ops[from].number;
	u64 last = ops[from].offset;
	size_t found = nr;

	/* To an unwind rule, libdw adds operations that have no offset of their own. */
	for (size_t i = nr; i--;) {
		if (ops[i].offset == target)
			return i;
		if (i > from && ops[i].offset == ~0ULL)
			found = i;
		else if (i > from)
			last = max(last, ops[i].offset);
	}
	/* Only the end is a target at which no operation begins. */
	m->malformed |= (s64)target <= (s64)last;
	return found;
}

static bool is_taken(struct machine *m, const Dwarf_Op *op)
{
	struct value condition = op->atom == DW_OP_bra ? pop(m) : (struct value){ 1, true };

	m->lost |= !condition.known;
	return condition.bits;
}

static void run(struct machine *m, const Dwarf_Op *ops, size_t nr)
{
	for (size_t at = 0; at < nr && !m->malformed && !m->lost;) {
		const Dwarf_Op *op = &ops[at];

		if (op->atom == DW_OP_skip || op->atom == DW_OP_bra) {
			at = is_taken(m, op) ? jump(m, ops, nr, at) : at + 1;
		} else {
			if (!do_constant(m, op) && !do_read(m, op) && !do_shuffle(m, op) &&
			    !do_placement(m, op) && !do_arithmetic(m, op))
				m->malformed = true;
			at++;
		}
		m->malformed |= ++m->steps > MAX_STEPS;
	}
}

bool expression__locate(const Dwarf_Op *ops, size_t nr, const struct expression_context *context,
			struct location *location)
{
	struct machine m;

	/* Unwinding does this for every register, so the stack is not cleared. */
	m.context = *context;
	m.location = location;
	m.depth = m.steps = m.nesting = location->nr_pieces = 0;
	m.piece = (struct location_piece){};
	m.piece_is_set = m.malformed = m.lost = false;
	run(&m, ops, nr);
	if (m.lost) {
		location->nr_pieces = 0;
		set_piece(&m, LOCATION_UNKNOWN, 0);
	}
	if (!location->nr_pieces)
		end_piece(&m, 0, 0);
	return !m.malformed;
}

bool expression__compute(const Dwarf_Op *ops, size_t nr, const struct expression_context *context,
			 u64 *value)
{
	struct location location;

	if (!expression__locate(ops, nr, context, &location))
		return false;
	*value = location.pieces[0].number;
	return location.pieces[0].kind == LOCATION_MEMORY ||
	       location_piece__read(location.pieces, context, value);
}

bool location_piece__read(const struct location_piece *piece,
			  const struct expression_context *context, u64 *value)
{
	*value = 0;
	switch (piece->kind) {
	case LOCATION_MEMORY:
		return memory__read_word(context->memory, piece->number, value);
	case LOCATION_REGISTER:
		*value = context->regs->value[piece->number];
		return registers__has(context->regs, (int)piece->number);
	case LOCATION_VALUE:
		*value = piece->number;
		return true;
	case LOCATION_BYTES:
		memcpy(value, piece->bytes.at, min(piece->bytes.left, sizeof(*value)));
		return true;
	default:
		return false;
	}
}
