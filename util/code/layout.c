// SPDX-License-Identifier: GPL-2.0-only
#include "code/layout.h"

#include <stdio.h>

#define MAX_DEPTH  12
#define MAX_LEAVES 1024
/* This keeps a search to some 20 ms. */
#define MAX_VISITS 100000

struct flattening {
	struct layout *layout;
	struct lines *lines;
	size_t visits;
};

static void add_type(struct flattening *to, struct leaf leaf, Dwarf_Die type, int depth);

static void add_members(struct flattening *to, const struct leaf *outer, Dwarf_Die type, int depth)
{
	struct member member;
	Dwarf_Die die;

	die__for_each_child(die, &type) {
		struct leaf inner = *outer;
		size_t length = strlen(inner.path), room = sizeof(inner.path) - length;

		if (++to->visits > MAX_VISITS)
			return;
		if (!member__init(&member, &die) || member.bit_size ||
		    (member.name && (size_t)snprintf(inner.path + length, room, "%s%s",
						     length ? "." : "", member.name) >= room))
			continue;
		inner.offset += member.offset;
		inner.in_union |= dwarf_tag(&type) == DW_TAG_union_type;
		add_type(to, inner, member.type, depth + 1);
	}
}

static void add_type(struct flattening *to, struct leaf leaf, Dwarf_Die type, int depth)
{
	type = globals__complete(to->lines, type);
	if (depth > MAX_DEPTH || to->layout->list.nr == MAX_LEAVES)
		return;
	if (type__has_members(type)) {
		add_members(to, &leaf, type, depth);
		return;
	}
	leaf.size = type__size(type);
	leaf.is_pointer = type__tag(type) == DW_TAG_pointer_type || type__is_reference(type);
	if (type__tag(type) == DW_TAG_array_type)
		leaf.element_size = type__size(globals__complete(to->lines, type__target(type)));
	vec__push(&to->layout->list, leaf);
}

const char *type__struct_name(Dwarf_Die type)
{
	const char *name = NULL;

	if (type__tag(type) != DW_TAG_structure_type && type__tag(type) != DW_TAG_class_type)
		return NULL;
	for (int depth = 0; type.addr && depth < MAX_DEPTH; depth++) {
		name = die__string(&type, DW_AT_name) ?: name;
		type = die__follow(&type, DW_AT_type);
	}
	return name;
}

void layout__init(struct layout *layout, struct lines *lines, Dwarf_Die type)
{
	Dwarf_Die whole = globals__complete(lines, type);
	const char *name = type__struct_name(type),
		   *file = name ? die__declared_file(&whole) : NULL;

	*layout = (struct layout){ name ? xstrdup(name) : NULL, file ? xstrdup(file) : NULL,
				   type__size(whole) };
	add_type(&(struct flattening){ layout, lines }, (struct leaf){}, type, 0);
}

void layout__exit(struct layout *layout)
{
	free(layout->name);
	free(layout->file);
	vec__exit(&layout->list);
	*layout = (struct layout){};
}

const struct leaf *layout__at(const struct layout *layout, u64 offset)
{
	vec__for_each(leaf, &layout->list) {
		if (offset - leaf->offset < leaf->size)
			return leaf;
	}
	return NULL;
}

const struct leaf *layout__named(const struct layout *layout, const char *path)
{
	vec__for_each(leaf, &layout->list) {
		if (!strcmp(leaf->path, path))
			return leaf;
	}
	return NULL;
}

struct search {
	const char *name;
	size_t visits;
	struct definitions found;
};

static void add_definition(struct definitions *found, Dwarf_Die type, u64 space)
{
	struct definition definition = { type, type__size(type), space };

	for (size_t i = 0; i < found->nr; i++) {
		if (found->at[i].size == definition.size && found->at[i].space == space)
			return;
	}
	if (type__struct_name(type) && definition.size && found->nr < MAX_DEFINITIONS)
		found->at[found->nr++] = definition;
}

static void search_in(struct search *search, Dwarf_Die *parent, u64 space, int depth)
{
	Dwarf_Die die;

	die__for_each_child(die, parent) {
		int tag = dwarf_tag(&die);
		bool is_class = tag == DW_TAG_class_type || tag == DW_TAG_structure_type;
		const char *name;

		if (++search->visits > MAX_VISITS)
			return;
		if (!is_class && tag != DW_TAG_namespace && tag != DW_TAG_typedef)
			continue;
		name = dwarf_diename(&die) ?: "";
		if (!strcmp(name, search->name))
			add_definition(&search->found, die, space);
		/* An unnamed namespace is its unit's own. */
		if (tag == DW_TAG_namespace && *name && strcmp(name, "std") != 0 &&
		    depth < MAX_DEPTH)
			search_in(search, &die, hash_string(space, name), depth + 1);
	}
}

const struct definitions *lines__definitions(struct lines *lines, Dwarf_Die *near, const char *name)
{
	struct search search = { name };
	struct definitions *found;
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit = {};
	u64 key;

	if (near)
		dwarf_diecu(near, &unit, NULL, NULL);
	key = hash_string(hash_mix(DW_TAG_structure_type, (u64)unit.addr), name);
	found = hashmap__get(&lines->globals, key);
	if (found)
		return found;
	search_in(&search, &unit, 0, 0);
	while (!near && search.visits++ < MAX_VISITS &&
	       !dwarf_get_units(lines->dwarf, cu, &cu, NULL, NULL, &unit, NULL))
		search_in(&search, &unit, 0, 0);
	found = xclone(&search.found, sizeof(*found));
	hashmap__put(&lines->globals, key, found);
	return found;
}
