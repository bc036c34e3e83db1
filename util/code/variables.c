// SPDX-License-Identifier: GPL-2.0-only
#include "code/variables.h"

#include "code/activation.h"
#include "code/value-text.h"

#define MAX_VARIABLES 128
#define MAX_NAME      200

/* Returns false if it has no place at all. */
static bool read_piece(struct activation *a, const struct location_piece *piece, u64 offset,
		       u64 size, struct object *object)
{
	u64 word;

	if (piece->kind == LOCATION_MEMORY) {
		object__read(object, a->view, offset, piece->number, size);
		image__enter(a->placed.image);
	} else if (piece->kind == LOCATION_BYTES) {
		object__set(object, offset, piece->bytes.at, min(size, piece->bytes.left));
	} else if (location_piece__read(piece, &a->context, &word)) {
		object__set(object, offset, &word, min(size, sizeof(word)));
	}
	return piece->kind != LOCATION_UNKNOWN;
}

static void read_constant(struct local *local, u64 size, struct object *object)
{
	Dwarf_Attribute room, *attribute = die__attribute(&local->die, DW_AT_const_value, &room);
	Dwarf_Block block;
	Dwarf_Word word;

	if (!dwarf_formudata(attribute, &word))
		object__set(object, 0, &word, min(size, sizeof(word)));
	else if (!dwarf_formblock(attribute, &block))
		object__set(object, 0, block.data, min(size, block.length));
}

/* The stack's own variables, and floats in their registers, have a place that was not recorded. */
static bool is_merely_out_of_reach(const struct description *where)
{
	u8 atom = where->ops->atom;

	return atom == DW_OP_fbreg || atom == DW_OP_regx ||
	       (atom >= DW_OP_reg0 && atom <= DW_OP_breg31) ||
	       where->ops[where->nr - 1].atom == DW_OP_form_tls_address ||
	       where->ops[where->nr - 1].atom == DW_OP_GNU_push_tls_address;
}

/* Returns whether it has a place, and so has not been optimised out. */
static bool read_object(struct activation *a, struct local *local, u64 size, struct object *object)
{
	struct location location;
	struct description where;
	bool has_place = false;
	u64 bit = 0;

	if (!die__describe(&local->die, DW_AT_location, a->address, &where)) {
		read_constant(local, size, object);
		return false;
	}
	if (!activation__locate(a, &where, &location))
		return false;
	for (size_t i = 0; i < location.nr_pieces; i++) {
		const struct location_piece *piece = &location.pieces[i];

		if (bit % 8 == 0 && piece->bit_size % 8 == 0 && !piece->bit_offset)
			has_place |= read_piece(a, piece, bit / 8, piece->bit_size / 8 ?: size,
						object);
		bit += piece->bit_size;
	}
	return has_place || is_merely_out_of_reach(&where);
}

static void add_variable(struct frame *frame, struct strings *texts, struct activation *a,
			 struct local *local)
{
	struct variable variable = { strings__keep(texts, xstrndup(local->name, MAX_NAME)),
				     .is_argument = local->is_parameter };
	/* An array of variable length has no size, nor has a class that is only declared. */
	u64 size = type__size(local->type) ?: type__has_members(local->type) ? MAX_OBJECT : 1;
	struct buffer text = {};
	struct object object = {};

	type__put_name(&text, local->type);
	variable.type = strings__keep(texts, buffer__take_string(&text));
	variable.is_not_copied = read_object(a, local, size, &object);
	if (object__has_any(&object, 0, size))
		object__put(&text, a->view, a->placed.image, &object, local->type);
	if (text.size && strcmp(buffer__string(&text), "?") != 0)
		variable.value = strings__keep(texts, buffer__take_string(&text));

	buffer__exit(&text);
	vec__push(&frame->variables, variable);
}

static void add_scope(struct frame *frame, struct strings *texts, struct activation *a, u32 scope,
		      bool arguments)
{
	vec__for_each(local, &a->locals->list) {
		if (local->scope == scope && local->is_parameter == arguments &&
		    frame->variables.nr < MAX_VARIABLES)
			add_variable(frame, texts, a, local);
	}
}

/* Of the function that *@scope is in. That becomes the scope which it was inlined into. */
static void read_function(struct frame *frame, struct strings *texts, struct activation *a,
			  u32 *scope)
{
	const struct local_scope *scopes = a->locals->scopes.at;
	u32 function = scopes[*scope].function;

	add_scope(frame, texts, a, function, true);
	for (; *scope != function; *scope = scopes[*scope].parent)
		add_scope(frame, texts, a, *scope, false);
	add_scope(frame, texts, a, function, false);
	*scope = scopes[function].parent;
}

static size_t count_functions(const struct locals *locals, u32 scope)
{
	size_t nr = 1;

	for (; scope; scope = locals->scopes.at[scope].parent)
		nr += locals->scopes.at[scope].function == scope;
	return nr;
}

/* The frames from @first to @last are one function, and the calls that were inlined into it. */
static void read_frames(struct stack *stack, const struct view *view, struct frame *first,
			struct frame *last, size_t *budget, struct strings *texts)
{
	struct activation a __cleanup(activation__exit) = {};
	u32 scope;

	if (!last->file || last->found_by == FOUND_BY_DEAD_FRAME ||
	    !registers__has(&last->regs, view->snapshot->host.arch->sp) ||
	    !activation__init(&a, view, stack, last))
		return;
	scope = locals__scope_at(a.locals, a.address);
	if (count_functions(a.locals, scope) != (size_t)(last - first) + 1)
		return;
	for (struct frame *frame = first; frame <= last && *budget; frame++, --*budget)
		read_function(frame, texts, &a, &scope);
}

void stack__read_variables(struct stack *stack, const struct view *view, size_t *budget,
			   struct strings *texts)
{
	struct frame *first = stack->frames.at;

	vec__for_each(frame, &stack->frames) {
		if (frame->inlined || !*budget)
			continue;
		read_frames(stack, view, first, frame, budget, texts);
		first = frame + 1;
	}
}
