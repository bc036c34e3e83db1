// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/canary.h"

#include <stdio.h>

#include "code/activation.h"
#include "code/slice/sliced-frame.h"
#include "runtimes/frames.h"

#define MAX_TEXT (64 * KiB)

/* The return address may be gone too, and then only the code shows where the frame begins. */
static void find_frame_base(struct activation *a, struct optional cfa)
{
	struct description base;
	u64 value;

	a->context.cfa = cfa;
	if (die__describe(&a->locals->scopes.at->die, DW_AT_frame_base, a->address, &base) &&
	    expression__compute(base.ops, base.nr, &a->context, &value))
		a->context.frame_base = known_value(value);
}

/* Returns 0 unless it is an array or a struct in the frame. */
static u64 address_of(struct activation *a, struct local *local)
{
	struct location location;
	struct description where;

	if ((type__tag(local->type) != DW_TAG_array_type && !type__has_members(local->type)) ||
	    !die__describe(&local->die, DW_AT_location, a->address, &where) ||
	    !activation__locate(a, &where, &location) || location.nr_pieces != 1 ||
	    location.pieces->kind != LOCATION_MEMORY)
		return 0;
	return location.pieces->number >= a->frame->sp &&
			       location.pieces->number < a->context.cfa.value ?
		       location.pieces->number :
		       0;
}

/*
 * Text that runs out of one array fills those above it too, so the lowest is the one. Arrays of
 * different blocks may share a place, and then there is no telling.
 */
static void choose_array(struct overrun_array *array, const struct facts *f, struct activation *a)
{
	u64 chosen = 0;
	bool is_shared = false;

	vec__for_each(local, &a->locals->list) {
		u64 address = address_of(a, local), size = type__size(local->type);
		u64 length = address ? facts__text_from(f, address, MAX_TEXT) : 0;

		if (!size || length < size || (chosen && address > chosen))
			continue;
		is_shared = address == chosen;
		chosen = address;
		*array = (struct overrun_array){ .size = size, .length = length };
		snprintf(array->name, sizeof(array->name), "%s", local->name);
	}
	/* It must reach the canary, which is above all of them. */
	vec__for_each(local, &a->locals->list) {
		if (is_shared ||
		    address_of(a, local) + type__size(local->type) > chosen + array->length)
			*array = (struct overrun_array){};
	}
	if (array->size)
		memory__read(f->memory, chosen, array->text,
			     min(array->length, sizeof(array->text) - 1));
}

void overrun_array__find(struct overrun_array *array, const struct facts *f)
{
	struct sliced_frame *sliced __cleanup(sliced_frame__delete) = NULL;
	struct activation a __cleanup(activation__exit) = {};
	const struct frame *frame = stack__place(f->stack);
	struct optional cfa;
	struct sum sum;

	if (!f->abort_message || !strstr(f->abort_message, "stack smashing detected"))
		return;
	sliced = sliced_frame__new(&f->view, f->stack, frame);
	if (!sliced)
		return;
	sum = sum__of(sliced->slice->cfa);
	cfa = sliced_frame__evaluate(sliced, &sum, ROOT_BLOCK);
	if (!cfa.known || !activation__init(&a, &f->view, f->stack, frame))
		return;
	find_frame_base(&a, cfa);
	choose_array(array, f, &a);
}
