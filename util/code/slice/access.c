// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/access.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"
#include "code/slice/library.h"

#define MAX_DEPTH  24
#define MAX_VISITS 4096
#define MAX_OFFSET ((s64)GiB)

/* An object on the way down. */
struct path {
	struct name name;
	enum syntax syntax;
	bool is_pointee; /* the text is that of a pointer to it */
	bool is_implicit; /* and a member can be named as if it were not */
	Dwarf_Die builtin; /* of Rust or Go, that it is inside; or all zeros */
	/* Inside a library, the text stays that of the class, and this is the last member. */
	const char *internal;
};

struct resolver {
	const struct access *access;
	struct names *found;
	size_t visits;
};

void names__add(struct names *names, const struct name *name)
{
	names__for_each(known, names) {
		if (!strcmp(known->text, name->text) && known->type.addr == name->type.addr &&
		    known->sum.constant == name->sum.constant)
			return;
	}
	if (names->nr < MAX_NAMES)
		names->at[names->nr++] = *name;
}

bool name__append(struct name *name, const char *format, ...)
{
	size_t length = strlen(name->text), room = sizeof(name->text) - length;
	va_list args;
	int added;

	va_start(args, format);
	added = vsnprintf(name->text + length, room, format, args);
	va_end(args);
	return (size_t)added < room;
}

static bool surround(struct name *name, const char *before, const char *after)
{
	struct name inner = *name;

	name->text[0] = '\0';
	name->union_end += name->union_end ? strlen(before) : 0;
	return name__append(name, "%s%s%s", before, inner.text, after);
}

bool name__bracket(struct name *name)
{
	return (name->text[0] != '*' && name->text[0] != '&') || surround(name, "(", ")");
}

void name__settle(struct name *name)
{
	if (!name->is_object && type__is_reference(name->type)) {
		name->type = type__target(name->type);
		name->is_object = true;
		name->is_reference = !name->is_library;
	}
}

static bool dereference(struct path *path)
{
	bool was_pointee = path->is_pointee;

	path->is_pointee = false;
	return !was_pointee || surround(&path->name, "*", "");
}

static bool add_member(struct path *path, const char *member)
{
	const char *joint = path->is_pointee && path->syntax == SYNTAX_C ? "->" : ".";

	if (path->syntax == SYNTAX_RUST && !path->is_implicit && !dereference(path))
		return false;
	if (!name__bracket(&path->name))
		return false;
	if (!path->name.field)
		path->name.field = strlen(path->name.text) + strlen(joint);
	path->is_pointee = false;
	/* A tuple's members are numbers. */
	if (path->syntax == SYNTAX_RUST && starts_with(member, "__") && isdigit((u8)member[2]))
		member += 2;
	/* The two compilers add the class's name to it in different ways. */
	return name__append(&path->name, "%s%s", joint,
			    starts_with(member, "_vptr") ? "_vptr" : member);
}

/* It stands for its pointer, as a smart pointer does. */
static bool leave_builtin(struct path *path, Dwarf_Die type, const char *member)
{
	enum builtin builtin = builtin_of(path->syntax, type);

	if (is_any_of(member, LIST("len", "length")))
		return path->syntax == SYNTAX_RUST ?
			       add_member(path, "len()") :
			       dereference(path) && surround(&path->name, "len(", ")");
	if (type__tag(path->name.type) != DW_TAG_pointer_type)
		return false;
	if (builtin == BUILTIN_NON_NULL)
		return add_member(path, "as_ptr()");
	/* That of a Vec points to bytes, whatever it holds. */
	if (builtin == BUILTIN_SEQUENCE)
		path->name.element = type__template_argument(type, 0).addr ?
					     type__template_argument(type, 0) :
					     type__target(path->name.type);
	path->is_pointee &= path->syntax == SYNTAX_GO || !path->is_implicit;
	return true;
}

static bool leave_library(struct path *path)
{
	const char *internal = path->internal, *accessor;
	Dwarf_Die builtin = path->builtin;

	path->name.is_library = internal;
	path->internal = NULL;
	path->builtin = (Dwarf_Die){};
	if (builtin.addr)
		return leave_builtin(path, builtin, internal);
	accessor = internal ? cxx__accessor_of(internal) : "";
	return accessor && (!*accessor || add_member(path, accessor));
}

static void finish(struct resolver *r, struct path path)
{
	if (leave_library(&path) && dereference(&path))
		names__add(r->found, &path.name);
}

/* If the path is still at a pointer, the subscript is that pointer's. */
static bool add_subscript(struct resolver *r, struct path *path, const struct sum *index)
{
	bool is_arithmetic = path->is_pointee && path->syntax != SYNTAX_C;
	struct buffer text __buffer = {};
	size_t length = strlen(path->name.text), data = strlen(".data()");

	if (length > data && !strcmp(path->name.text + length - data, ".data()"))
		path->name.text[length - data] = '\0';
	if (index->nr) {
		bool is_first = !path->name.index.nr && !path->name.index.is_lost;

		r->access->put_index(&text, index, r->access->arg);
		path->name.index = is_first ? *index : (struct sum){ .is_lost = true };
	} else {
		buffer__printf(&text, "%lld", index->constant);
	}
	path->is_pointee = false;
	if (!name__bracket(&path->name))
		return false;
	if (!is_arithmetic)
		return name__append(&path->name, "[%s]", buffer__string(&text));
	return path->syntax == SYNTAX_RUST &&
	       name__append(&path->name, ".%s(%s)",
			    *buffer__string(&text) == '-' ? "offset" : "add",
			    buffer__string(&text)) &&
	       surround(&path->name, "*", "");
}

/* Takes the multiples of @size out of @offset. */
static struct sum take_index(struct sum *offset, s64 size)
{
	struct sum index = { .constant = offset->constant / size - (offset->constant % size < 0) };

	sum__for_each(part, offset) {
		if (part->factor % size == 0)
			index.parts[index.nr++] = (struct part){ part->node, part->factor / size };
	}
	*offset = sum__add(*offset, &index, -size);
	return index;
}

static void descend(struct resolver *r, struct path path, struct sum offset, int depth);

/* A constant that reaches far into an indexed array belongs to the next member, as in b[i - 1]. */
static bool is_plausible(const struct sum *index, u64 length)
{
	/* An index whose every step leaves the array is that of what holds the array. */
	sum__for_each(part, index) {
		if (length > 1 && min((u64)part->factor, -(u64)part->factor) >= length)
			return false;
	}
	if (!index->nr)
		return index->constant >= 0 && (length <= 1 || (u64)index->constant < length);
	return length <= 1 || index->constant <= (s64)(length / 2);
}

static void descend_array(struct resolver *r, struct path path, struct sum offset, int depth)
{
	u64 lengths[MAX_DIMENSIONS];
	size_t nr = type__dimensions(path.name.type, lengths);

	path.name.type = type__target(path.name.type);
	path.is_pointee &= !path.is_implicit;
	if (!leave_library(&path) || !dereference(&path))
		return;
	for (size_t i = 0; i < nr; i++) {
		u64 size = type__size(path.name.type);
		struct sum index;

		for (size_t inner = i + 1; inner < nr; inner++)
			size *= lengths[inner];
		if (!size || size > MAX_OFFSET)
			return;
		index = take_index(&offset, (s64)size);
		if (!is_plausible(&index, lengths[i]) || !add_subscript(r, &path, &index))
			return;
	}
	descend(r, path, offset, depth + 1);
}

static bool may_hold(struct resolver *r, const struct member *member, const struct sum *offset,
		     bool is_last)
{
	s64 within = offset->constant - (s64)member->offset;
	u64 size;

	if (within < 0) {
		return offset->nr && type__tag(member->type) == DW_TAG_array_type &&
		       (u64)-within <= type__size(type__target(member->type));
	}
	size = type__size(globals__complete(r->access->lines, member->type));
	/* An array at the end may be longer than it says. */
	return (u64)within < size || (is_last && type__tag(member->type) == DW_TAG_array_type);
}

/* Takes NULL, for a base class or an anonymous member. */
static bool enter_name(struct path *path, const char *member)
{
	if (!member)
		return true;
	if (path->syntax == SYNTAX_RUST && rust__is_counted_block(path->name.type))
		return is_any_of(member, LIST("value", "data"));
	if (!path->builtin.addr && builtin_of(path->syntax, path->name.type))
		path->builtin = path->name.type;
	if (path->builtin.addr)
		path->internal = member;
	else if (path->syntax == SYNTAX_C && cxx__is_internal(member))
		path->internal = cxx__internal_within(path->internal ?: "", member);
	else
		return leave_library(path) && add_member(path, member);
	return true;
}

static void enter_member(struct resolver *r, struct path path, const struct member *member,
			 struct sum offset, int depth)
{
	/* A bit field is read with its neighbours. */
	if (member->bit_size || member->offset > MAX_OFFSET)
		return;
	if (!enter_name(&path, member->name))
		return;
	path.name.type = member->type;
	descend(r, path, sum__plus(offset, -(s64)member->offset), depth + 1);
}

static void descend_members(struct resolver *r, struct path path, struct sum offset, int depth)
{
	bool is_union = dwarf_tag(&path.name.type) == DW_TAG_union_type;
	size_t first = r->found->nr;
	struct member member, last = {};
	Dwarf_Die die;

	die__for_each_child(die, &path.name.type) {
		if (++r->visits > MAX_VISITS || (!is_union && r->found->nr > first))
			break;
		if (!member__init(&member, &die))
			continue;
		last = member;
		if (may_hold(r, &member, &offset, is_union)) {
			enter_member(r, path, &member, offset, depth);
			last.type = (Dwarf_Die){};
		}
	}
	if (r->found->nr == first && last.type.addr && may_hold(r, &last, &offset, true))
		enter_member(r, path, &last, offset, depth);
	for (size_t i = first; is_union && r->found->nr > first + 1 && i < r->found->nr; i++)
		r->found->at[i].union_end = path.name.union_end ?: strlen(path.name.text);
}

static void descend(struct resolver *r, struct path path, struct sum offset, int depth)
{
	const struct access *access = r->access;
	bool is_at_start = !offset.nr && !offset.constant;

	path.name.type = globals__complete(access->lines, path.name.type);
	if (depth >= MAX_DEPTH || !path.name.type.addr || offset.is_lost)
		return;
	if (access->wanted == WANT_HANDLE && is_at_start &&
	    (cxx__is_handle(path.name.type) || rust__is_guard(path.name.type) ||
	     builtin_of(path.syntax, path.name.type))) {
		path.is_pointee &= !path.is_implicit;
		finish(r, path);
		return;
	}
	if (type__has_members(path.name.type))
		descend_members(r, path, offset, depth);
	else if (type__tag(path.name.type) == DW_TAG_array_type)
		descend_array(r, path, offset, depth);
	else if (is_at_start &&
		 (access->wanted == WANT_ANYTHING ||
		  (access->wanted == WANT_SCALAR && type__size(path.name.type) == access->size)))
		finish(r, path);
}

/* Rust looks through all but a raw pointer, and Go through any. */
static bool is_implicit(enum syntax syntax, Dwarf_Die pointer)
{
	if (syntax != SYNTAX_RUST)
		return syntax == SYNTAX_GO;
	pointer = type__bare(pointer);
	return *(die__string(&pointer, DW_AT_name) ?: "") != '*' ||
	       rust__is_counted_block(type__target(pointer));
}

static struct path begin_path(const struct name *base)
{
	struct path path = { *base, .is_pointee = !base->is_object };

	path.syntax = die__syntax(&path.name.type);
	path.is_implicit = is_implicit(path.syntax, base->type);
	path.name.is_object = path.name.is_reference = false;
	path.name.field = 0;
	path.name.element = (Dwarf_Die){};
	path.name.sum = path.name.index = (struct sum){};
	if (path.is_pointee)
		path.name.type = base->element.addr ? base->element : type__target(base->type);
	/* A variable that Go has moved to the heap is described by a pointer, "&name". */
	if (path.is_pointee && path.syntax == SYNTAX_GO && *base->text == '&') {
		memmove(path.name.text, path.name.text + 1, strlen(path.name.text));
		path.is_pointee = false;
	}
	return path;
}

void access__resolve(const struct access *access, const struct name *base, struct sum offset,
		     struct names *found)
{
	struct resolver r = { access, found };
	struct path path = begin_path(base);
	bool is_sequence = base->element.addr;
	size_t first = found->nr;
	struct sum index;
	s64 size;

	if (offset.constant > MAX_OFFSET || offset.constant < -MAX_OFFSET ||
	    (!base->is_object && type__tag(base->type) != DW_TAG_pointer_type))
		return;
	if (!is_sequence)
		descend(&r, path, offset, 0);
	size = (s64)min(type__size(path.name.type), MAX_OFFSET);
	if (found->nr > first || !path.is_pointee || !size)
		return;
	index = take_index(&offset, size);
	/* Beyond a struct's end there is more often a larger struct than another of its kind. */
	if (!is_sequence && !index.nr &&
	    (!index.constant || (type__has_members(path.name.type) && !base->is_library)))
		return;
	path.is_pointee = !is_sequence;
	if (add_subscript(&r, &path, &index))
		descend(&r, path, offset, 0);
}
