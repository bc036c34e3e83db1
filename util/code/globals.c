// SPDX-License-Identifier: GPL-2.0-only
#include "code/globals.h"

#include "code/demangle.h"

#define MAX_DEPTH 16
/* This keeps a search to some 20 ms. */
#define MAX_VISITS 100000

struct search {
	/* Returns true to end it. @space is a hash of the namespaces around @die. */
	bool (*visit)(struct search *search, Dwarf_Die *die, u64 space);
	struct lines *lines;
	int tag;
	const char *symbol;
	u64 number;
	size_t visits;
	Dwarf_Die found;
};

static u64 hash_within(u64 space, Dwarf_Die *die)
{
	return hash_string(space, die__string(die, DW_AT_name) ?: "");
}

static bool search_in(struct search *search, Dwarf_Die *parent, u64 space, int depth)
{
	Dwarf_Die die;

	die__for_each_child(die, parent) {
		if (++search->visits > MAX_VISITS)
			return false;
		if (search->visit(search, &die, space)) {
			search->found = die;
			return true;
		}
		if (dwarf_tag(&die) == DW_TAG_namespace && depth < MAX_DEPTH &&
		    search_in(search, &die, hash_within(space, &die), depth + 1))
			return true;
	}
	return false;
}

static bool search_unit_of(struct search *search, Dwarf_Die *die)
{
	Dwarf_Die unit;

	return dwarf_diecu(die, &unit, NULL, NULL) && search_in(search, &unit, 0, 0);
}

/* For the caller to free; NULL if it has none. */
static char *symbol_of(Dwarf_Die *die)
{
	const char *name = die__string(die, DW_AT_linkage_name) ?: die__string(die, DW_AT_name);

	return name ? demangle(name) : NULL;
}

static bool is_class(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_structure_type || dwarf_tag(die) == DW_TAG_class_type;
}

static void keep(struct lines *lines, u64 key, Dwarf_Die *die)
{
	if (!hashmap__get(&lines->globals, key))
		hashmap__put(&lines->globals, key, xclone(die, sizeof(*die)));
}

static bool add_to_index(struct search *search, Dwarf_Die *die, u64 space)
{
	char *symbol __free = NULL;

	if (is_class(die) && !dwarf_hasattr(die, DW_AT_declaration))
		keep(search->lines, hash_within(space, die), die);
	/* Another unit's static variable may well have the same name. */
	if (dwarf_tag(die) == DW_TAG_variable && dwarf_hasattr(die, DW_AT_location) &&
	    die__has_flag(die, DW_AT_external))
		symbol = symbol_of(die);
	if (symbol)
		keep(search->lines, hash_string(DW_TAG_variable, symbol), die);
	return false;
}

static Dwarf_Die look_in_all_units(struct lines *lines, u64 key)
{
	struct search search = { add_to_index, lines };
	const Dwarf_Die *found;
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	while (!lines->has_globals && search.visits++ < MAX_VISITS &&
	       !dwarf_get_units(lines->dwarf, cu, &cu, NULL, NULL, &unit, NULL))
		search_in(&search, &unit, 0, 0);
	lines->has_globals = true;
	found = hashmap__get(&lines->globals, key);
	return found ? *found : (Dwarf_Die){};
}

static bool has_symbol(struct search *search, Dwarf_Die *die, u64 space __maybe_unused)
{
	const char *last = strrchr(search->symbol, ':');
	const char *name = dwarf_tag(die) == search->tag ? die__string(die, DW_AT_name) : NULL;
	char *full __free = NULL;

	if (!name || strcmp(name, last ? last + 1 : search->symbol) != 0)
		return false;
	full = symbol_of(die);
	return !die__string(die, DW_AT_linkage_name) || !strcmp(full, search->symbol);
}

Dwarf_Die globals__find(struct lines *lines, Dwarf_Die *near, int tag, const char *symbol)
{
	struct search search = { has_symbol, lines, tag, symbol };

	if (search_unit_of(&search, near) || tag != DW_TAG_variable || !*symbol)
		return search.found;
	return look_in_all_units(lines, hash_string(DW_TAG_variable, symbol));
}

static bool is_thread_local(const struct description *where)
{
	return where->nr == 2 && (where->ops[1].atom == DW_OP_form_tls_address ||
				  where->ops[1].atom == DW_OP_GNU_push_tls_address);
}

static bool covers_offset(struct search *search, Dwarf_Die *die, u64 space __maybe_unused)
{
	struct description where;

	if (dwarf_tag(die) != DW_TAG_variable || !die__describe(die, DW_AT_location, 0, &where) ||
	    !is_thread_local(&where) ||
	    search->number - where.ops[0].number >= type__size(die__follow(die, DW_AT_type)))
		return false;
	search->number -= where.ops[0].number;
	return true;
}

Dwarf_Die globals__find_thread_local(Dwarf_Die *near, u64 *offset)
{
	struct search search = { covers_offset, .number = *offset };

	search_unit_of(&search, near);
	*offset = search.number;
	return search.found;
}

static bool is_the_declaration(struct search *search, Dwarf_Die *die, u64 space)
{
	if (die->addr != search->found.addr)
		return false;
	search->number = hash_within(space, die);
	return true;
}

Dwarf_Die globals__complete(struct lines *lines, Dwarf_Die type)
{
	struct search search = { is_the_declaration, .found = type__bare(type) };
	Dwarf_Die bare = search.found, defined = {};
	const Dwarf_Die *known;

	if (!bare.addr || !is_class(&bare) || !dwarf_hasattr(&bare, DW_AT_declaration))
		return bare;
	known = hashmap__get(&lines->globals, (u64)bare.addr);
	if (known)
		return *known;
	if (search_unit_of(&search, &bare))
		defined = look_in_all_units(lines, search.number);
	keep(lines, (u64)bare.addr, defined.addr ? &defined : &bare);
	return defined.addr ? defined : bare;
}

const char *globals__namespace(struct lines *lines, Dwarf_Die type)
{
	u64 key = hash_mix((u64)type.addr, DW_TAG_namespace);
	Dwarf_Die *scopes __free = NULL;

	if (!hashmap__get(&lines->globals, key))
		keep(lines, key,
		     dwarf_getscopes_die(&type, &scopes) > 1 &&
				     dwarf_tag(&scopes[1]) == DW_TAG_namespace ?
			     &scopes[1] :
			     &(Dwarf_Die){});
	return die__string(hashmap__get(&lines->globals, key), DW_AT_name) ?: "";
}
