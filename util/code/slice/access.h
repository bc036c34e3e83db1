/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns an offset from something that has a name and a type into members and subscripts. */
#ifndef SEGVMON_CODE_SLICE_ACCESS_H
#define SEGVMON_CODE_SLICE_ACCESS_H

#include "code/globals.h"
#include "code/slice/sum.h"

#define MAX_NAME_LENGTH 160
#define MAX_NAMES	8

/* An expression of the source. */
struct name {
	char text[MAX_NAME_LENGTH];
	Dwarf_Die type;
	struct sum sum; /* its value... */
	bool is_object; /* ...or if this is set, its address */
	bool is_library; /* a pointer inside one of the classes of a language's library */
	bool is_reference; /* the source has a reference, and no pointer */
	Dwarf_Die element; /* of the Vec, slice or string whose pointer it is; else all zeros */
	struct sum index; /* the last access's variable subscript; lost if it has several */
	u8 field; /* where in the text the last access begins */
	u8 union_end; /* where the text goes on into one of several members that fit; or 0 */
};

/* Best first. */
struct names {
	struct name at[MAX_NAMES];
	size_t nr;
};

#define names__for_each(pos, names) \
	for (typeof(*(names)->at) *pos = (names)->at; pos < (names)->at + (names)->nr; pos++)

enum wanted {
	WANT_SCALAR, /* of exactly the size */
	WANT_ANYTHING, /* whatever begins there */
	WANT_HANDLE, /* a smart pointer, a container or an iterator of the language's library */
};

struct access {
	enum wanted wanted;
	u32 size;
	/* Writes nothing if the index has no name. */
	void (*put_index)(struct buffer *out, const struct sum *index, void *arg);
	void *arg;
	struct lines *lines;
};

/* Unless it is there already, or there is no room. */
void names__add(struct names *names, const struct name *name);
/* Returns false if that makes it too long. */
bool name__append(struct name *name, const char *format, ...) __printf(2, 3);
/* Puts "*p" in parentheses, for something to follow it. */
bool name__bracket(struct name *name);
/* Makes a reference the object that it refers to. */
void name__settle(struct name *name);

/* Adds what is at @offset from @base, which is an object or a pointer. Their sums are not set. */
void access__resolve(const struct access *access, const struct name *base, struct sum offset,
		     struct names *found);

#endif
