// SPDX-License-Identifier: GPL-2.0-only
/* Pointers, arrays and structs, and the choice of a value's form. */
#include "base/text.h"
#include "code/value/printer.h"

/* Lists end once the text is this long. */
#define MAX_TEXT     240
#define MAX_ELEMENTS 16
#define MAX_DEPTH    4
#define MAX_NESTING  24

static void put_function(struct printer *p, u64 address)
{
	struct frame frame = { .ip = address };

	view__name(p->view, &frame);
	image__enter(p->image);
	if (frame.function && !frame.function_offset)
		buffer__printf(p->out, " <%.*s>", MAX_STRING, frame.function);
}

/* In C a pointer to characters is mostly a string, and in the others just one byte. */
static bool is_c_string(const struct printer *p, const struct datum *d, Dwarf_Die target)
{
	return p->syntax == SYNTAX_C && !type__is_reference(d->type) &&
	       (d->is_whole ? type__is_character(target) : type__is_plain_character(target));
}

void put_pointer_to(struct printer *p, const struct datum *d, Dwarf_Die target, u64 address)
{
	bool is_reference = type__is_reference(d->type);
	struct object object;

	if (!address && p->syntax == SYNTAX_GO) {
		buffer__puts(p->out, "nil");
		return;
	}
	buffer__printf(p->out, "%s0x%llx", is_reference ? "@" : "", address);
	if (type__tag(target) == DW_TAG_subroutine_type) {
		put_function(p, address);
	} else if (is_c_string(p, d, target)) {
		if (!printer__fetch(p, &object, address, MAX_STRING + 1))
			return;
		buffer__putc(p->out, ' ');
		put_string(p, &object, 0, ~0ULL, false);
	} else if (d->is_whole && printer__fetch(p, &object, address, cxx__size(p, target))) {
		buffer__puts(p->out, type__has_members(target) ? " " : " -> ");
		put_datum(p, (struct datum){ &object, 0, target, .depth = d->depth + 1,
					     .is_whole = is_reference });
	}
}

static void put_pointer(struct printer *p, const struct datum *d)
{
	u64 address;

	if (datum__read(d, &address, sizeof(address)))
		put_pointer_to(p, d, type__target(d->type), address);
	else
		buffer__putc(p->out, '?');
}

static bool has_room(struct printer *p)
{
	return p->out->size < p->end && ++p->visits < MAX_VISITS;
}

bool list__next(struct printer *p, struct list *list)
{
	if (list->nr_written >= min(list->length, MAX_ELEMENTS) || !has_room(p))
		return false;
	buffer__puts(p->out, list->nr_written++ ? ", " : "");
	return true;
}

bool list__next_at(struct printer *p, struct list *list, u64 address)
{
	struct object object;

	return list->nr_written < list->length && printer__fetch(p, &object, address, 1) &&
	       list__next(p, list);
}

void list__end(struct printer *p, const struct list *list)
{
	if (list->nr_written < list->length)
		buffer__puts(p->out, list->nr_written ? ", ..." : "...");
}

void put_item(struct printer *p, struct datum d)
{
	d.depth++;
	d.is_whole = false;
	put_datum(p, d);
}

void put_item_at(struct printer *p, const struct datum *container, Dwarf_Die type, u64 address)
{
	struct object object;

	printer__fetch(p, &object, address, cxx__size(p, type));
	put_item(p, (struct datum){ &object, 0, type, .depth = container->depth });
}

void put_items_at(struct printer *p, const struct datum *container, Dwarf_Die type, u64 address,
		  u64 length)
{
	struct list list = { length };

	for (u64 size = cxx__size(p, type); list__next_at(p, &list, address); address += size)
		put_item_at(p, container, type, address);
	list__end(p, &list);
}

/* @d is the first element. */
static void put_elements(struct printer *p, struct datum d, const u64 *lengths, size_t nr)
{
	struct list list = { *lengths ?: ~0ULL };
	u64 size = cxx__size(p, d.type);

	if (nr == 1 && type__is_plain_character(d.type) && object__has_any(d.object, d.offset, 1)) {
		put_string(p, d.object, d.offset, *lengths, false);
		return;
	}
	for (size_t inner = 1; inner < nr; inner++)
		size *= lengths[inner];
	buffer__putc(p->out, p->syntax == SYNTAX_RUST ? '[' : '{');
	for (; *lengths && size <= MAX_OBJECT && object__has_any(d.object, d.offset, MAX_OBJECT) &&
	       list__next(p, &list);
	     d.offset += size) {
		if (nr > 1)
			put_elements(p, d, lengths + 1, nr - 1);
		else
			put_item(p, d);
	}
	list__end(p, &list);
	buffer__putc(p->out, p->syntax == SYNTAX_RUST ? ']' : '}');
}

static void put_array(struct printer *p, struct datum d)
{
	u64 lengths[MAX_DIMENSIONS] = {};
	size_t nr = type__dimensions(d.type, lengths);

	d.type = type__target(d.type);
	put_elements(p, d, lengths, max(nr, 1));
}

struct member_list {
	const char *joint;
	size_t start; /* in the text */
};

/* Those of a base class go in the same list. Returns false if it has had to stop. */
static bool add_members(struct printer *p, struct datum d, struct member_list list, int nesting)
{
	struct member member;
	Dwarf_Die die;

	d.type = type__bare(d.type);
	die__for_each_child(die, &d.type) {
		struct datum part;

		if (dwarf_tag(&die) == DW_TAG_variant_part)
			return false;
		if (!member__init(&member, &die) || starts_with(member.name ?: "", "_vptr"))
			continue;
		part = datum__member(&d, &member);
		if (!has_room(p) || nesting == MAX_NESTING || part.offset >= MAX_OBJECT)
			return false;
		if (dwarf_tag(&die) == DW_TAG_inheritance) {
			if (!add_members(p, part, list, nesting + 1))
				return false;
			continue;
		}
		buffer__puts(p->out, p->out->size > list.start ? ", " : "");
		if (member.name && list.joint)
			buffer__printf(p->out, "%.*s%s", MAX_STRING, member.name, list.joint);
		put_item(p, part);
	}
	return !dwarf_hasattr(&d.type, DW_AT_declaration);
}

void put_members(struct printer *p, const struct datum *d, const char *joint)
{
	struct member_list list = { joint, p->out->size };

	if (!add_members(p, *d, list, 0))
		buffer__puts(p->out, p->out->size > list.start ? ", ..." : "...");
}

static void put_struct(struct printer *p, struct datum d)
{
	const char *name = die__string(&d.type, DW_AT_name) ?: "";

	switch (p->syntax) {
	case SYNTAX_RUST:
		rust__put_struct(p, &d, name);
		return;
	case SYNTAX_GO:
		go__put_struct(p, &d, name);
		return;
	case SYNTAX_C:
		d.type = cxx__complete(p, d.type);
		if (cxx__put_class(p, &d, name) || cxx__put_container(p, &d, name))
			return;
	}
	buffer__putc(p->out, '{');
	put_members(p, &d, " = ");
	buffer__putc(p->out, '}');
}

void put_datum(struct printer *p, struct datum d)
{
	int tag = type__tag(d.type);

	d.type = type__bare(d.type);
	/* A wrapper adds no depth, and bad DWARF may have one hold itself. */
	if (++p->nesting > MAX_NESTING)
		buffer__puts(p->out, "...");
	else if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type)
		put_number(p, &d);
	else if (tag == DW_TAG_pointer_type || type__is_reference(d.type))
		put_pointer(p, &d);
	else if (tag != DW_TAG_array_type && !type__has_members(d.type))
		buffer__putc(p->out, '?');
	else if (d.depth >= MAX_DEPTH)
		buffer__puts(p->out, "{...}");
	else if (tag == DW_TAG_array_type)
		put_array(p, d);
	else
		put_struct(p, d);
	p->nesting--;
}

void object__put(struct buffer *out, const struct view *view, struct image *image,
		 const struct object *object, Dwarf_Die type)
{
	struct printer p = { out, view, image, die__syntax(&type), out->size + MAX_TEXT };

	put_datum(&p, (struct datum){ object, 0, type, .is_whole = true });
}
