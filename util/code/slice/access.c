// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/access.h"

#include <stdio.h>

#include "base/text.h"

#define MAX_DEPTH  24
#define MAX_VISITS 4096
#define MAX_OFFSET ((s64)GiB)

/* An object on the way down. */
struct path {
	struct name name;
	bool is_pointee; /* the text is that of a pointer to it */
	/* Inside the C++ library, the text stays that of the class, and this is the last member. */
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
	}
}

static bool is_internal(const char *member)
{
	return starts_with(member, "_M_") ||
	       (starts_with(member, "__") && member[strlen(member) - 1] == '_');
}

/* How a program gets at a member of libstdc++ or libc++: "" if by the class itself. Or NULL. */
static const char *accessor_of(const char *internal)
{
	static const char *const accessors[][2] = {
		{ "_M_head_impl", "" },
		{ "_M_ptr", "" },
		{ "_M_current", "" },
		{ "_M_node", "" },
		{ "_M_cur", "" },
		{ "_M_i", "" },
		{ "_M_elems", "" },
		{ "_M_invoker", "" },
		{ "_M_start", "data()" },
		{ "_M_finish", "end()" },
		{ "_M_p", "data()" },
		{ "_M_str", "data()" },
		{ "_M_len", "size()" },
		{ "_M_value", "value()" },
		{ "__ptr_", "" },
		{ "__begin_", "data()" },
		{ "__end_", "end()" },
		{ "__elems_", "" },
		{ "_M_string_length", "size()" },
		{ "_M_atomic", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(accessors); i++) {
		if (!strcmp(internal, accessors[i][0]))
			return accessors[i][1];
	}
	return NULL;
}

/* What stands for @member, where the member @outer gives it another meaning. */
static const char *internal_within(const char *outer, const char *member)
{
	if (!strcmp(outer, "_M_b"))
		return "_M_atomic";
	/* A deque's ends are iterators, and are not the deque. */
	return !strcmp(outer, "_M_start") || !strcmp(outer, "_M_finish") ? "_M_deque_end" : member;
}

static bool is_handle(Dwarf_Die type)
{
	static const char *const classes[] = {
		"unique_ptr<", "shared_ptr<",	     "vector<",	     "array<", "deque<",
		"optional<",   "__normal_iterator<", "basic_string<"
	};
	const char *name = die__string(&type, DW_AT_name);

	for (size_t i = 0; name && i < ARRAY_SIZE(classes); i++) {
		if (starts_with(name, classes[i]))
			return true;
	}
	return false;
}

static bool add_member(struct path *path, const char *member)
{
	const char *joint = path->is_pointee ? "->" : ".";

	if (!name__bracket(&path->name))
		return false;
	if (!path->name.field)
		path->name.field = strlen(path->name.text) + strlen(joint);
	path->is_pointee = false;
	/* The two compilers add the class's name to it in different ways. */
	return name__append(&path->name, "%s%s", joint,
			    starts_with(member, "_vptr") ? "_vptr" : member);
}

static bool leave_library(struct path *path)
{
	const char *accessor = path->internal ? accessor_of(path->internal) : "";

	path->name.is_library = path->internal;
	path->internal = NULL;
	return accessor && (!*accessor || add_member(path, accessor));
}

static bool dereference(struct path *path)
{
	bool was_pointee = path->is_pointee;

	path->is_pointee = false;
	return !was_pointee || surround(&path->name, "*", "");
}

static void finish(struct resolver *r, struct path path)
{
	if (leave_library(&path) && dereference(&path))
		names__add(r->found, &path.name);
}

static bool add_subscript(struct resolver *r, struct path *path, const struct sum *index)
{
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
	return name__bracket(&path->name) &&
	       name__append(&path->name, "[%s]", buffer__string(&text));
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
	if (!index->nr)
		return index->constant >= 0 && (length <= 1 || (u64)index->constant < length);
	return length <= 1 || index->constant <= (s64)(length / 2);
}

static void descend_array(struct resolver *r, struct path path, struct sum offset, int depth)
{
	u64 lengths[MAX_DIMENSIONS];
	size_t nr = type__dimensions(path.name.type, lengths);

	path.name.type = type__target(path.name.type);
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

static void enter_member(struct resolver *r, struct path path, const struct member *member,
			 struct sum offset, int depth)
{
	/* A bit field is read with its neighbours. */
	if (member->bit_size || member->offset > MAX_OFFSET)
		return;
	path.name.type = member->type;
	if (member->name && is_internal(member->name)) {
		path.internal = internal_within(path.internal ?: "", member->name);
	} else if (member->name && (!leave_library(&path) || !add_member(&path, member->name))) {
		return;
	}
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
	if (access->wanted == WANT_HANDLE && is_at_start && is_handle(path.name.type)) {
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

void access__resolve(const struct access *access, const struct name *base, struct sum offset,
		     struct names *found)
{
	struct resolver r = { access, found };
	struct path path = { *base, !base->is_object };
	size_t first = found->nr;
	struct sum index;
	s64 size;

	path.name.is_object = false;
	path.name.field = 0;
	path.name.sum = path.name.index = (struct sum){};
	if (offset.constant > MAX_OFFSET || offset.constant < -MAX_OFFSET ||
	    (path.is_pointee && type__tag(base->type) != DW_TAG_pointer_type))
		return;
	if (path.is_pointee)
		path.name.type = type__target(base->type);
	descend(&r, path, offset, 0);
	size = (s64)min(type__size(path.name.type), MAX_OFFSET);
	if (found->nr > first || !path.is_pointee || !size)
		return;
	index = take_index(&offset, size);
	/* Beyond a struct's end there is more often a larger struct than another of its kind. */
	if (!index.nr &&
	    (!index.constant || (type__has_members(path.name.type) && !base->is_library)))
		return;
	if (add_subscript(&r, &path, &index))
		descend(&r, path, offset, 0);
}
