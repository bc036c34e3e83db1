// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/bounds.h"

#include "analysis/fault/derivation.h"
#include "analysis/fault/first-address.h"
#include "base/text.h"
#include "code/slice/callee.h"
#include "code/slice/loads.h"
#include "runtimes/frames.h"

/* As libstdc++ and libc++ both have it. */
struct vector {
	u64 begin, end, limit;
};

static void exceed(struct link *link, struct bounds bounds)
{
	if ((u64)bounds.offset >= bounds.size)
		link->exceeded = bounds;
}

/* Compilers fold the constant of an index into the address, so b[i - 4] may pass for a[i]. */
static void check_array(struct link *link, const struct layout *layout, const struct name *base,
			const struct sum *offset, u64 object)
{
	const struct leaf *array = layout__at(layout, offset->constant), *hit;
	u64 at = link->address.value - object;

	if (!array || array->in_union || array->element_size != link->stride ||
	    (offset->nr && offset->constant - array->offset >= 2 * array->element_size))
		return;
	/* An array at the end of an allocated struct may be longer than it says. */
	if (!base->is_object && array == vec__last(&layout->list) && (s64)(at - array->offset) >= 0)
		return;
	hit = layout__at(layout, at);
	exceed(link, (struct bounds){ BOUNDS_OF_ARRAY, object + array->offset, array->size,
				      (s64)(at - array->offset),
				      hit ? hit->element_size != link->stride : base->is_object });
}

/* A vector that has shrunk since the load, as by pop_back(), shows nothing. */
static bool read_vector(const struct link *link, const struct value_walk *t, u32 since,
			const struct sum *where, struct vector *vector)
{
	struct optional address = value_walk__evaluate(t, where);

	return address.known && !link->may_have_called && !t->may_have_stored &&
	       !slice__may_store(t->sliced->slice, since, t->sliced->point, where,
				 sizeof(*vector)) &&
	       memory__read(t->f->memory, address.value, vector, sizeof(*vector)) ==
		       sizeof(*vector) &&
	       vector->begin && vector->begin <= vector->end && vector->end <= vector->limit;
}

static void check_vector(struct link *link, const struct vector *vector, u64 address)
{
	exceed(link, (struct bounds){ BOUNDS_OF_VECTOR, vector->begin, vector->end - vector->begin,
				      (s64)(address - vector->begin), true });
}

static bool has_ending(const char *text, const char *ending)
{
	const char *last = find_last(text, ending);

	return last && !last[strlen(ending)];
}

/* Optimised code loads one of the vector's ends. */
static void check_inlined_vector(struct link *link, const struct value_walk *t,
				 const struct name *base, const struct node *load)
{
	const struct node *end = sum__node(&base->sum);
	bool is_first = has_ending(base->text, "data()");
	struct vector vector;
	struct sum where;

	if (!end || end->kind != NODE_LOAD || (!is_first && !has_ending(base->text, "end()")))
		return;
	where = sum__plus(end->operand, is_first ? 0 : -(s64)WORD_SIZE);
	link->stride = link->stride ?: type__size(type__target(base->type));
	if (read_vector(link, t, load->point, &where, &vector) &&
	    link->base.value == (is_first ? vector.begin : vector.end))
		check_vector(link, &vector, link->address.value);
}

/* Unoptimised code calls for the element. */
static void check_called_vector(struct link *link, const struct value_walk *t,
				const struct name *element, const struct node *load)
{
	const struct node *result = sum__node(&element->sum);
	const struct register_list *arguments = &t->f->arch->arguments;
	struct slice *slice = t->sliced->slice;
	struct optional index = known_value(0);
	u64 size = type__size(element->type);
	char *callee __free = NULL;
	struct sum where, argument;
	struct vector vector;

	if (!result || result->kind != NODE_RESULT || !size)
		return;
	callee = flow__callee_name(&slice->flow, flow__effect(&slice->flow, result->point));
	where = slice__register(slice, result->point, arguments->at[0]);
	argument = slice__register(slice, result->point, arguments->at[1]);
	if (!callee || !starts_with_any(callee, LIST("std::vector<", "std::__1::vector<")) ||
	    slice__may_call_between(slice, result->point, load->point) ||
	    !read_vector(link, t, result->point, &where, &vector))
		return;
	if (has_ending(callee, "::operator[]"))
		index = value_walk__evaluate(t, &argument);
	else if (has_ending(callee, "::back"))
		index.value = (vector.end - vector.begin) / size - 1;
	else if (!has_ending(callee, "::front"))
		return;
	link->stride = size;
	if (index.known)
		check_vector(link, &vector,
			     vector.begin + index.value * size + load->operand.constant);
}

/* Of the object that @base is, or points to. */
static bool read_layout(struct layout *layout, struct naming *naming, const struct name *base)
{
	if (base->union_end || (!base->is_object && type__tag(base->type) != DW_TAG_pointer_type))
		return false;
	layout__init(layout, naming->lines,
		     base->is_object ? base->type : type__target(base->type));
	return true;
}

static void check_base(struct link *link, const struct value_walk *t, struct naming *naming,
		       const struct name *base, const struct node *load)
{
	struct sum offset = sum__add(load->operand, &base->sum, -1);
	struct optional object = value_walk__evaluate(t, &base->sum);
	struct layout layout __cleanup(layout__exit) = {};

	image__enter(t->sliced->placed.image);
	if (base->is_library && base->is_object)
		check_called_vector(link, t, base, load);
	else if (base->is_library && link->address.known && link->base.known)
		check_inlined_vector(link, t, base, load);
	image__enter(t->sliced->placed.image);
	if (!read_layout(&layout, naming, base))
		return;
	if (offset.nr == 1 && object.known && link->address.known && !link->exceeded.kind)
		check_array(link, &layout, base, &offset, object.value);
	if (!offset.nr && layout.name && (u64)offset.constant < layout.size &&
	    layout.size > link->holder.size) {
		layout__exit(&link->holder);
		link->holder = layout;
		link->holder_offset = offset.constant;
		layout = (struct layout){};
	}
}

static void check_loop(struct link *link, const struct value_walk *t, struct naming *naming,
		       const struct node *load)
{
	u64 step = 0;
	struct sum first = slice__first_turn(t->sliced->slice, load->operand, &step);
	struct names bases = {};

	link->first_address = value_walk__evaluate(t, &first);
	if (!link->first_address.known || !link->address.known)
		return;
	link->stride = min(step, MiB);
	if (naming->locals)
		naming__bases(naming, &first, load->point, &bases);
	names__for_each(base, &bases) {
		struct layout layout __cleanup(layout__exit) = {};
		struct sum offset = sum__add(first, &base->sum, -1);

		image__enter(t->sliced->placed.image);
		if (offset.nr || !step || !read_layout(&layout, naming, base))
			continue;
		check_array(link, &layout, base, &offset,
			    link->first_address.value - offset.constant);
	}
}

static u32 stride_of(const struct sum *address)
{
	struct sum index = *address;
	size_t nr_unscaled = 0;

	sum__for_each(part, address) {
		struct sum alone = sum__of(part->node);

		if (part->factor == 1) {
			index = sum__add(index, &alone, -1);
			nr_unscaled++;
		}
	}
	return index.nr && nr_unscaled <= 1 ? sum__scale(&index) : 0;
}

void link__note_element(struct link *link, const struct value_walk *t)
{
	struct sum array = t->sum;

	if (link->array.known || t->use != USE_AS_DATA || !stride_of(&t->sum))
		return;
	sum__for_each(part, &t->sum) {
		struct sum alone = sum__of(part->node);

		if (part->factor != 1)
			array = sum__add(array, &alone, -part->factor);
	}
	link->array = value_walk__evaluate(t, &array);
	link->array_stride = stride_of(&t->sum);
}

void link__find_bounds(struct link *link, const struct value_walk *t, struct node *load)
{
	struct naming naming __cleanup(naming__exit) = { t->sliced };
	struct names bases = {};

	link->stride = stride_of(&load->operand);
	value_walk__begin_naming(&naming, t);
	if (!link->stride && !frame__is_runtime(t->sliced->frame))
		check_loop(link, t, &naming, load);
	if (!naming.locals)
		return;
	do {
		naming__bases(&naming, &load->operand, load->point, &bases);
	} while (naming__step_out(&naming));
	names__for_each(base, &bases)
		check_base(link, t, &naming, base, load);
}
