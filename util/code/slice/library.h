/* SPDX-License-Identifier: GPL-2.0-only */
/* The types of each language's own library, whose members a program does not name. */
#ifndef SEGVMON_CODE_SLICE_LIBRARY_H
#define SEGVMON_CODE_SLICE_LIBRARY_H

#include "code/types.h"

/* Whether it is a member of a class of libstdc++ or libc++. */
bool cxx__is_internal(const char *member);
/* How a program gets at such a member: "" if by the class itself. Or NULL. */
const char *cxx__accessor_of(const char *internal);
/* What stands for @member, where the member @outer gives it another meaning. */
const char *cxx__internal_within(const char *outer, const char *member);
/* A smart pointer, a container or an iterator. */
bool cxx__is_handle(Dwarf_Die type);
/* One whose subscript is a key, which it takes by reference. */
bool cxx__is_map(Dwarf_Die type);
/* Whether the library's @function returns a place in a vector, or one counted from an end. */
bool cxx__gives_element(const char *function);

/* Rust's and Go's, which are told by the type, and not by its members. */
enum builtin {
	BUILTIN_NONE,
	BUILTIN_SEQUENCE, /* a pointer and a length */
	BUILTIN_COUNTED, /* an Rc or an Arc */
	BUILTIN_NON_NULL,
};

enum builtin builtin_of(enum syntax syntax, Dwarf_Die type);
/* What an Rc or an Arc points to: the counts, and then the value. */
bool rust__is_counted_block(Dwarf_Die type);
/* What holds a lock or a RefCell, and stands for what is inside. */
bool rust__is_guard(Dwarf_Die type);

#endif
