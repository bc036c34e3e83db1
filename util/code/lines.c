// SPDX-License-Identifier: GPL-2.0-only
#include "code/lines.h"
#include <dwarf.h>
#include "code/demangle.h"

#define MAX_RANGES     (4 * 1024 * 1024)
#define MAX_DEPTH      64
#define MAX_QUALIFIERS 8
#define MAX_VISITS     (4 * 1024 * 1024)

/* The function at an address, and then each call inlined into it. */
struct scopes {
	Dwarf_Die dies[MAX_DEPTH];
	size_t nr, visits;
	u64 address;
};

static void source_places__delete(void *value)
{
	struct source_places *places = value;

	vec__for_each(place, &places->list) {
		free(place->function);
		free(place->file);
		free(place->tagged);
	}
	vec__exit(&places->list);
	free(places);
}

void lines__exit(struct lines *lines)
{
	vec__exit(&lines->units);
	hashmap__exit(&lines->by_address, source_places__delete);
	hashmap__exit(&lines->locals_by_address, NULL);
	hashmap__exit(&lines->locals, locals__delete);
	hashmap__exit(&lines->globals, free);
}

/* libdw's own index is .debug_aranges, which clang does not write. */
static void index_units(struct lines *lines, Dwarf *dwarf)
{
	Dwarf_Off next;
	size_t header;

	lines->indexed = true;
	for (Dwarf_Off at = 0; !dwarf_nextcu(dwarf, at, &next, &header, NULL, NULL, NULL);
	     at = next) {
		Dwarf_Addr base, start, end;
		ptrdiff_t range = 0;
		Dwarf_Die unit;

		if (!dwarf_offdie(dwarf, at + header, &unit))
			continue;
		while (lines->units.nr < MAX_RANGES &&
		       (range = dwarf_ranges(&unit, range, &base, &start, &end)) > 0) {
			/* The linker leaves what it discards at 0. */
			if (start)
				vec__push(&lines->units,
					  (struct unit_range){ start, end, at + header });
		}
	}
}

static bool covers(Dwarf_Die *die, u64 address)
{
	Dwarf_Addr low = 1;

	return dwarf_haspc(die, address) > 0 && (dwarf_lowpc(die, &low) || low);
}

static bool descend(struct scopes *scopes, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth == MAX_DEPTH || dwarf_child(parent, &die))
		return false;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
		    tag == DW_TAG_structure_type || tag == DW_TAG_enumeration_type) {
			if (descend(scopes, &die, depth + 1))
				return true;
		} else if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
			    tag == DW_TAG_lexical_block) &&
			   covers(&die, scopes->address)) {
			if (tag != DW_TAG_lexical_block)
				scopes->dies[scopes->nr++] = die;
			descend(scopes, &die, depth + 1);
			return true;
		} else if (!scopes->nr &&
			   (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) &&
			   descend(scopes, &die, depth + 1)) {
			/* A lambda is described inside its function, but lies outside it. */
			return true;
		}
	} while (scopes->visits++ < MAX_VISITS && !dwarf_siblingof(&die, &die));
	return false;
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
	for (int i = 0; i < MAX_DEPTH; i++) {
		if (dwarf_hasattr(&die, DW_AT_abstract_origin))
			die = die__follow(&die, DW_AT_abstract_origin);
		else if (dwarf_hasattr(&die, DW_AT_specification))
			die = die__follow(&die, DW_AT_specification);
		else
			break;
	}
	return die;
}

/* Puts before @name what it is declared in, much as its symbol would have that. */
static char *qualify(Dwarf_Die *die, const char *name, int depth)
{
	Dwarf_Die declaration = declaration_of(*die), *scopes __free = NULL;
	int nr = depth < MAX_QUALIFIERS && die__is_cxx(declaration) ?
			 dwarf_getscopes_die(&declaration, &scopes) :
			 0;
	char *outer __free = NULL;
	const char *outer_name;
	int at = 1;

	while (at < nr && dwarf_tag(&scopes[at]) == DW_TAG_lexical_block)
		at++;
	if (at >= nr - 1)
		return xstrdup(name);
	outer_name = dwarf_tag(&scopes[at]) == DW_TAG_namespace ? "(anonymous namespace)" :
								  "{unnamed}";
	outer = qualify(&scopes[at], dwarf_diename(&scopes[at]) ?: outer_name, depth + 1);
	return xasprintf("%s::%s", outer, name);
}

char *function__name(Dwarf_Die *die)
{
	const char *name = die__string(die, DW_AT_linkage_name);

	/* In C, a linkage name is an assembler alias such as __GI_raise. */
	if (name && name[0] == '_' && (name[1] == 'Z' || name[1] == 'R'))
		return demangle(name);
	name = die__string(die, DW_AT_name);
	/* gcc gives none to a C++ function that is local to its file. */
	return name ? qualify(die, name, 0) : NULL;
}

static char *full_path(Dwarf_Die *unit, const char *file)
{
	Dwarf_Attribute attribute;
	const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

	if (!file)
		return NULL;
	return file[0] == '/' || !directory || directory[0] != '/' ?
		       xstrdup(file) :
		       xasprintf("%s/%s", directory, file);
}

/* With split DWARF, another file has all but the lines. NULL if that is missing. */
static Dwarf_Die *full_unit(Dwarf_Die *unit, Dwarf_Die *room)
{
	u8 type;

	if (dwarf_cu_info(unit->cu, NULL, &type, NULL, room, NULL, NULL, NULL) ||
	    type != DW_UT_skeleton)
		return unit;
	return room->cu ? room : NULL;
}

static void describe(struct source_places *places, Dwarf_Die *unit, u64 address)
{
	Dwarf_Line *row = dwarf_getsrc_die(unit, address);
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	struct scopes scopes = { .address = address };
	Dwarf_Die room, *full = full_unit(unit, &room);
	Dwarf_Files *files = NULL;
	size_t nr_files;
	int line = 0;

	if (row)
		dwarf_lineno(row, &line);
	places->lacks_split_unit = !full;
	if (full) {
		dwarf_getsrcfiles(full, &files, &nr_files);
		descend(&scopes, full, 0);
	}
	do {
		Dwarf_Die *die = scopes.nr ? &scopes.dies[--scopes.nr] : NULL;
		struct source_place place = { .file = full_path(unit, file), .line = line };

		if (die) {
			place.function = function__name(die);
			place.tagged = demangle_if_tagged(die__string(die, DW_AT_linkage_name));
		}
		vec__push(&places->list, place);
		if (scopes.nr) {
			file = dwarf_filesrc(files, die__number(die, DW_AT_call_file), NULL, NULL);
			line = (int)die__number(die, DW_AT_call_line);
		}
	} while (scopes.nr);
}

static bool find_unit(struct lines *lines, Dwarf *dwarf, u64 address, Dwarf_Die *unit)
{
	if (!lines->indexed)
		index_units(lines, dwarf);
	vec__for_each(range, &lines->units) {
		if (address >= range->start && address < range->end &&
		    dwarf_offdie(dwarf, range->unit, unit))
			return true;
	}
	return false;
}

const struct source_places *lines__find(struct lines *lines, Dwarf *dwarf, u64 address)
{
	struct source_places *places = hashmap__get(&lines->by_address, address);
	Dwarf_Die unit;

	if (places)
		return places;
	places = xzalloc(sizeof(*places));
	hashmap__put(&lines->by_address, address, places);
	if (find_unit(lines, dwarf, address, &unit))
		describe(places, &unit, address);
	return places;
}

bool lines__function(struct lines *lines, u64 address, Dwarf_Die *function)
{
	struct scopes scopes = { .address = address };
	Dwarf_Die unit, room, *full;

	full = find_unit(lines, lines->dwarf, address, &unit) ? full_unit(&unit, &room) : NULL;
	if (full)
		descend(&scopes, full, 0);
	*function = scopes.dies[0];
	return scopes.nr;
}

const struct locals *lines__locals(struct lines *lines, u64 address)
{
	struct locals *locals = hashmap__get(&lines->locals_by_address, address);
	Dwarf_Die function;

	if (locals)
		return locals == (void *)lines ? NULL : locals;
	if (lines__function(lines, address, &function)) {
		locals = hashmap__get(&lines->locals, (u64)function.addr);
		if (!locals) {
			locals = locals__new(&function);
			hashmap__put(&lines->locals, (u64)function.addr, locals);
		}
	}
	hashmap__put(&lines->locals_by_address, address, (void *)locals ?: lines);
	return locals;
}
