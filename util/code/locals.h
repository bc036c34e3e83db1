/* SPDX-License-Identifier: GPL-2.0-only */
/* What DWARF has inside one function: its scopes, its variables and the calls that it makes. */
#ifndef SEGVMON_CODE_LOCALS_H
#define SEGVMON_CODE_LOCALS_H

#include "base/vec.h"
#include "code/types.h"

/* The function itself, which is the first; a call that was inlined into it; or a block. */
struct local_scope {
	Dwarf_Die die;
	u32 parent;
	u32 function; /* the nearest scope, from this one up, that is no block */
	u32 depth;
	bool is_library; /* its function is the C++ library's, or a wrapper such as fortify's */
};

struct local {
	Dwarf_Die die, type;
	const char *name;
	u32 scope;
	bool is_parameter;
};

struct call_site {
	Dwarf_Die die;
	u64 return_address; /* may be 0 for a tail call */
	u64 address; /* of the instruction; 0 unless that is given instead */
	bool is_tail;
};

struct locals {
	VEC(struct local_scope) scopes; /* each after its parent */
	VEC(struct local) list;
	VEC(struct call_site) calls;
};

struct locals *locals__new(Dwarf_Die *function);
void locals__delete(void *locals);

/* The innermost that holds @address. */
u32 locals__scope_at(const struct locals *locals, u64 address);
/* Whether @inner is @outer, or lies in it. */
bool locals__encloses(const struct locals *locals, u32 outer, u32 inner);
/* NULL if DWARF does not describe that call. */
Dwarf_Die *locals__call_site(const struct locals *locals, u64 return_address);
/* The function that it calls; all zeros if that is not known. */
Dwarf_Die call_site__callee(Dwarf_Die *call);

/* An expression, and the attribute that it is from. */
struct description {
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t nr;
};

/* What the attribute @name, a location or a list of them, says at @address. */
bool die__describe(Dwarf_Die *die, unsigned int name, u64 address, struct description *found);

#endif
