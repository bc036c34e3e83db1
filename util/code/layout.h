/* SPDX-License-Identifier: GPL-2.0-only */
/* A type as a flat list of its fields, so that places can be looked up and layouts compared. */
#ifndef SEGVMON_CODE_LAYOUT_H
#define SEGVMON_CODE_LAYOUT_H

#include "code/globals.h"

#define MAX_FIELD_PATH 96

/* A member that has no members itself. An array is one field. */
struct leaf {
	char path[MAX_FIELD_PATH]; /* "stats.sent"; empty if it is the whole type */
	u64 offset, size;
	u64 element_size; /* 0 unless it is an array */
	bool is_pointer;
	bool in_union;
};

/* It holds nothing of the DWARF that it was read from. */
struct layout {
	char *name; /* of the struct or class, or of its typedef; or NULL */
	char *file; /* that defines it; or NULL */
	u64 size;
	VEC(struct leaf) list; /* in the order of the source; only the first of very many */
};

void layout__init(struct layout *layout, struct lines *lines, Dwarf_Die type);
void layout__exit(struct layout *layout);
/* These two return NULL if there is none. */
const struct leaf *layout__at(const struct layout *layout, u64 offset);
const struct leaf *layout__named(const struct layout *layout, const char *path);

/* Of a struct or a class, or of the typedef that names it; else NULL. */
const char *type__struct_name(Dwarf_Die type);

#define MAX_DEFINITIONS 4

/* No two have both the same size and the same namespace. */
struct definitions {
	struct definition {
		Dwarf_Die type;
		u64 size;
		u64 space; /* a hash of the namespaces around it */
	} at[MAX_DEFINITIONS];
	size_t nr;
};

/* Of the struct @name, in the unit of @near; or if that is NULL, in a binary's first units. */
const struct definitions *lines__definitions(struct lines *lines, Dwarf_Die *near,
					     const char *name);

#endif
