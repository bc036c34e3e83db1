// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/globals.h"

#include "symbols/demangle.h"

#define MAX_DEPTH 16
/* About 20 ms. */
#define MAX_VISITS 200000

struct search {
	bool (*matches)(struct search *search, Dwarf_Die *die);
	int tag;
	const char *symbol;
	u64 offset;
	size_t visits;
	Dwarf_Die found;
};

static bool search_in(struct search *search, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	die__for_each_child(die, parent) {
		int tag = dwarf_tag(&die);

		if (++search->visits > MAX_VISITS)
			return false;
		if (tag == search->tag && search->matches(search, &die)) {
			search->found = die;
			return true;
		}
		if (tag == DW_TAG_namespace && depth < MAX_DEPTH &&
		    search_in(search, &die, depth + 1))
			return true;
	}
	return false;
}

static bool has_symbol(struct search *search, Dwarf_Die *die)
{
	const char *name = die__string(die, DW_AT_name), *last = strrchr(search->symbol, ':');
	char *full __free = NULL;

	if (!name || strcmp(name, last ? last + 1 : search->symbol) != 0)
		return false;
	name = die__string(die, DW_AT_linkage_name);
	full = name ? demangle(name) : NULL;
	return !full || !strcmp(full, search->symbol);
}

/* Another unit's static variable may well have the same name. */
static bool is_exported_as_symbol(struct search *search, Dwarf_Die *die)
{
	return has_symbol(search, die) && die__has_flag(die, DW_AT_external);
}

static void search_all_units(struct search *search, Dwarf *dwarf)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	search->matches = is_exported_as_symbol;
	while (search->visits++ < MAX_VISITS &&
	       !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL)) {
		if (search_in(search, &unit, 0))
			return;
	}
}

Dwarf_Die globals__find(struct lines *lines, Dwarf_Die *near, int tag, const char *symbol)
{
	struct search search = { has_symbol, tag, symbol };
	u64 key = hash_string(hash_mix((u64)near->cu, tag), symbol);
	Dwarf_Die *known = hashmap__get(&lines->globals, key), unit;

	if (known)
		return *known;
	if (dwarf_diecu(near, &unit, NULL, NULL) && !search_in(&search, &unit, 0) &&
	    tag == DW_TAG_variable)
		search_all_units(&search, lines->dwarf);
	hashmap__put(&lines->globals, key, xclone(&search.found, sizeof(search.found)));
	return search.found;
}

static bool covers_offset(struct search *search, Dwarf_Die *die)
{
	struct description where;

	if (!die__describe(die, DW_AT_location, 0, &where) || where.nr != 2 ||
	    (where.ops[1].atom != DW_OP_form_tls_address &&
	     where.ops[1].atom != DW_OP_GNU_push_tls_address) ||
	    search->offset - where.ops[0].number >= type__size(die__follow(die, DW_AT_type)))
		return false;
	search->offset -= where.ops[0].number;
	return true;
}

Dwarf_Die globals__find_thread_local(Dwarf_Die *near, u64 *offset)
{
	struct search search = { covers_offset, DW_TAG_variable, .offset = *offset };
	Dwarf_Die unit;

	if (dwarf_diecu(near, &unit, NULL, NULL))
		search_in(&search, &unit, 0);
	*offset = search.offset;
	return search.found;
}
