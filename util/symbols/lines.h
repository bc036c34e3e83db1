/* SPDX-License-Identifier: GPL-2.0-only */
/* Source lines and inlined calls, from DWARF. */
#ifndef SEGVMON_SYMBOLS_LINES_H
#define SEGVMON_SYMBOLS_LINES_H

#include <elfutils/libdw.h>
#include "base/hashmap.h"
#include "base/vec.h"

struct source_place {
	char *function; /* each may be NULL */
	char *file;
	u32 line;
};

/* Innermost first. All but the last were inlined. */
struct source_places {
	VEC(struct source_place) list;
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
};

void lines__exit(struct lines *lines);
/* Never NULL, but it may be empty. Valid as long as @lines. */
const struct source_places *lines__find(struct lines *lines, Dwarf *dwarf, u64 address);

#endif
