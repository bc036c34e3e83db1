/* SPDX-License-Identifier: GPL-2.0-only */
/* DWARF's types. A DIE of all zeros is no type: void, or one that is not known. */
#ifndef SEGVMON_CODE_TYPES_H
#define SEGVMON_CODE_TYPES_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/buffer.h"

#define MAX_DIMENSIONS 4

/* 0 if it has no such attribute. */
u64 die__number(Dwarf_Die *die, unsigned int name);
/* These look in the DIE's declaration and abstract origin too. */
Dwarf_Attribute *die__attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *room);
bool die__has_flag(Dwarf_Die *die, unsigned int name);
const char *die__string(Dwarf_Die *die, unsigned int name);
Dwarf_Die die__follow(Dwarf_Die *die, unsigned int name);
const char *die__declared_file(Dwarf_Die *die);
/* Its first child with that tag; or all zeros. */
Dwarf_Die die__child(Dwarf_Die *parent, int tag);

/* Whose syntax a DIE's values and expressions are written in. */
enum syntax {
	SYNTAX_C, /* and C++, and any that is not known */
	SYNTAX_RUST,
	SYNTAX_GO,
};

enum syntax die__syntax(Dwarf_Die *die);
bool die__is_c(Dwarf_Die die);
bool die__is_cxx(Dwarf_Die die);

#define die__for_each_child(child, parent)                                         \
	for (bool more_ = (parent)->addr && !dwarf_child(parent, &(child)); more_; \
	     more_ = !dwarf_siblingof(&(child), &(child)))

/* "const" for that tag, and so on; NULL if it is no qualifier. */
const char *qualifier_of(int tag);
/* Without its typedefs and qualifiers. */
Dwarf_Die type__bare(Dwarf_Die type);
/* Of the bare type; 0 for none. */
int type__tag(Dwarf_Die type);
/* What a pointer points to, or an array holds. */
Dwarf_Die type__target(Dwarf_Die type);
/* In bytes; 0 if it is not known. */
u64 type__size(Dwarf_Die type);
/* Likewise. That of a struct is taken to be its members', unless it says otherwise. */
u64 type__alignment(Dwarf_Die type);
/* The argument that is a type, counted from 0, of a template's instance. */
Dwarf_Die type__template_argument(Dwarf_Die type, int nr);
bool type__is_signed(Dwarf_Die type);
bool type__is_reference(Dwarf_Die type);
/* A struct, a class or a union. */
bool type__has_members(Dwarf_Die type);
/* An array's lengths, outermost first, with 0 for one that is not fixed. Returns how many. */
size_t type__dimensions(Dwarf_Die type, u64 lengths[MAX_DIMENSIONS]);
/* As its language writes it; for C, as in a cast. */
void type__put_name(struct buffer *out, Dwarf_Die type);

struct member {
	const char *name; /* NULL for a base class, or an anonymous struct or union */
	Dwarf_Die type;
	u64 offset; /* in bytes */
	u32 bit_offset, bit_size; /* of a bit field, from that byte */
};

/* False unless @die is a data member or a base class, with a fixed place. */
bool member__init(struct member *member, Dwarf_Die *die);

#endif
