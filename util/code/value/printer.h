/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files that write a value share: DWARF's own forms, and then each language's. */
#ifndef SEGVMON_CODE_VALUE_PRINTER_H
#define SEGVMON_CODE_VALUE_PRINTER_H

#include "code/value-text.h"

#define MAX_STRING 80
#define MAX_VISITS (64 * 1024) /* DIEs, of which a library's class has hundreds */

struct printer {
	struct buffer *out;
	const struct view *view;
	struct image *image;
	enum syntax syntax;
	size_t end; /* of the room in out */
	size_t visits;
	int nesting;
};

/* A part of an object. */
struct datum {
	const struct object *object;
	u64 offset;
	Dwarf_Die type;
	u32 bit_offset, bit_size;
	int depth; /* how many lists it is in */
	bool is_whole; /* it stands for the variable, so that a pointer is followed */
};

/* In datum.c. Each bool says whether what was asked for is there, and known. */

bool datum__read(const struct datum *d, void *to, u64 size);
/* A number or a pointer, with its sign extended. */
bool datum__integer(const struct datum *d, unsigned __int128 *value);
/* It keeps the depth of @d, as what a wrapper holds does. */
struct datum datum__member(const struct datum *d, const struct member *member);
/*
 * Follows @paths, such as "_M_t._M_impl|__tree_", of which the first that exists counts. A member
 * may be inherited. A step with a "<" in it is how the name of a base class begins.
 */
bool datum__find(struct printer *p, const struct datum *d, const char *paths, struct datum *found);
/* The same, and then on into the first member until that is a number or a pointer. */
bool datum__find_scalar(struct printer *p, const struct datum *d, const char *paths,
			struct datum *found);
/* The value of that. */
bool datum__word(struct printer *p, const struct datum *d, const char *paths, u64 *word);
/* Reads the process's memory. False if the first byte is not known. */
bool printer__fetch(struct printer *p, struct object *object, u64 address, u64 size);
bool printer__fetch_word(struct printer *p, u64 address, u64 *word);

/* In scalars.c. */

void put_number(struct printer *p, struct datum *d);
/* Up to a NUL, unless it is @counted. "..." follows it if it goes on. */
void put_string(struct printer *p, const struct object *object, u64 at, u64 size, bool counted);
void put_string_at(struct printer *p, u64 address, u64 size);
bool type__is_character(Dwarf_Die type);
/* uint8_t is a character to DWARF, and a number to everybody else. */
bool type__is_plain_character(Dwarf_Die type);

/* In text.c. */

void put_datum(struct printer *p, struct datum d);
/* As one of a list. */
void put_item(struct printer *p, struct datum d);
/* The same for what is at @address. */
void put_item_at(struct printer *p, const struct datum *container, Dwarf_Die type, u64 address);
/* An address, and for the variable itself what is there. */
void put_pointer_to(struct printer *p, const struct datum *d, Dwarf_Die target, u64 address);
/* With @joint between a member's name and its value; with no names if that is NULL. */
void put_members(struct printer *p, const struct datum *d, const char *joint);

/* Items with commas between them, as many as there is room for. The caller writes the brackets. */
struct list {
	u64 length, nr_written;
};

/* Whether to write another, in which case its comma has been written. */
bool list__next(struct printer *p, struct list *list);
/* The same for an item in memory, which ends the list if it was not copied. */
bool list__next_at(struct printer *p, struct list *list, u64 address);
/* Writes "..." if any were left out. */
void list__end(struct printer *p, const struct list *list);
/* A whole list, of the array at @address. */
void put_items_at(struct printer *p, const struct datum *container, Dwarf_Die type, u64 address,
		  u64 length);

/* In the files of the languages. @name is that of the type. */

void rust__put_struct(struct printer *p, const struct datum *d, const char *name);
void go__put_struct(struct printer *p, const struct datum *d, const char *name);
/* These two write nothing, and return false, unless it is the C++ library's and can be read. */
bool cxx__put_class(struct printer *p, const struct datum *d, const char *name);
bool cxx__put_container(struct printer *p, const struct datum *d, const char *name);
/* The bare type. clang often only declares the C++ library's, which are then looked for. */
Dwarf_Die cxx__complete(struct printer *p, Dwarf_Die type);
/* As type__size(), but it also knows a string that is only declared. */
u64 cxx__size(struct printer *p, Dwarf_Die type);

#endif
