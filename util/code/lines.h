/* SPDX-License-Identifier: GPL-2.0-only */
/* Source lines and inlined calls, from DWARF. */
#ifndef SEGVMON_CODE_LINES_H
#define SEGVMON_CODE_LINES_H

#include <elfutils/libdw.h>
#include "base/hashmap.h"
#include "code/locals.h"

struct source_place {
	char *function; /* each may be NULL */
	char *file;
	u32 line;
	char *tagged; /* the function with its ABI tags, if it has any */
};

/* Innermost first. All but the last were inlined. */
struct source_places {
	VEC(struct source_place) list;
	bool lacks_split_unit; /* so that only the line is known */
};

struct unit_range {
	u64 start, end;
	Dwarf_Off unit;
};

/* All zeros to begin with. */
struct lines {
	Dwarf *dwarf;
	VEC(struct unit_range) units;
	bool indexed;
	struct hashmap by_address;
	struct hashmap locals; /* by the function's DIE */
	struct hashmap locals_by_address; /* the same ones; this struct stands for "none" */
	struct hashmap globals; /* what globals.c and layout.c have looked up */
	bool has_globals; /* of all the units */
};

void lines__exit(struct lines *lines);
/* Never NULL, but it may be empty. Valid as long as @lines. */
const struct source_places *lines__find(struct lines *lines, Dwarf *dwarf, u64 address);
/* The function that holds @address; not one that was inlined into it. */
bool lines__function(struct lines *lines, u64 address, Dwarf_Die *function);
/* Its variables, or NULL. Valid as long as @lines. */
const struct locals *lines__locals(struct lines *lines, u64 address);
/* As a frame would be named; or NULL. For the caller to free. */
char *function__name(Dwarf_Die *die);

#endif
