/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What is known of a crash's bad value: the pointer that the faulting address was computed from,
 * the target of a bad call or jump, or a divisor. Each string may be NULL.
 */
#ifndef SEGVMON_ANALYSIS_FAULT_BAD_VALUE_H
#define SEGVMON_ANALYSIS_FAULT_BAD_VALUE_H

#include "analysis/fault/storage.h"
#include "code/layout.h"
#include "model/frame.h"

/* How it was computed. */

enum derivation_kind {
	DERIVED_UNKNOWN,
	DERIVED_LOADED, /* a whole word of the program's data, as it is */
	DERIVED_NARROW, /* a number of fewer bytes than a pointer has */
	DERIVED_NULL_FIELD, /* null plus a constant */
	DERIVED_SUM,
};

/* One of the two registers that an address was added up from. */
struct term {
	u64 value; /* scaled */
	u32 scale;
};

struct derivation {
	enum derivation_kind kind;
	u32 size; /* with DERIVED_NARROW */
	struct term terms[2]; /* with DERIVED_SUM; a constant may have been added besides */
};

/* Where it came from. Values and addresses need no DWARF. */

#define MAX_LINKS     4
#define MAX_HANDOVERS 6

enum link_kind {
	LINK_UNKNOWN,
	LINK_LOADED,
	LINK_RETURNED,
};

enum bounds_kind {
	BOUNDS_UNKNOWN,
	BOUNDS_OF_ARRAY, /* as it is declared */
	BOUNDS_OF_VECTOR, /* the elements that it has now */
	BOUNDS_OF_BLOCK,
	BOUNDS_OF_VARIABLE, /* that the pointer is to */
};

/* What a load has gone outside of. */
struct bounds {
	enum bounds_kind kind;
	u64 start, size;
	s64 offset; /* of the load, from the start */
	bool is_sure;
	const char *name; /* of the variable */
};

/* A value was an argument of the function of @callee. */
struct handover {
	const struct frame *callee;
	int reg;
};

/* One value, followed back through copies, local variables and calls to where it came from. */
struct link {
	struct optional value;
	char *expression; /* its nearest name: "peer" */
	const struct frame *named_in; /* whose variables that uses */
	char *function; /* of that frame, or the one inlined there that the name is seen from */
	const char *null; /* "nil" or "a null reference", where its source has no plain null */
	bool has_moved; /* the name has another value by now, as after p++ */
	struct handover handovers[MAX_HANDOVERS]; /* innermost first */
	size_t nr_handovers;
	struct optional array; /* if it was computed as the address of an element of that */
	u32 array_stride;

	enum link_kind kind;
	const struct frame *frame; /* that loaded it or called for it; else the last to have it */
	char *source; /* what that frame calls where it came from: "req->conn->peer", "lookup()" */
	char *source_function; /* whose variables that uses, if an inlined call hides them */
	char *callee; /* with LINK_RETURNED, by its symbol */

	/* With LINK_LOADED. The base is the value of the next link, if there is one. */
	struct optional address, base;
	s64 displacement; /* from the base, with any index; 0 if it is not known */
	char *field; /* "peer" */
	char *symbol; /* of the global variable that the code names */
	bool is_confirmed; /* the address was copied, and still has the value */
	bool is_changed; /* it has another; the address is then not given */
	/* A call that is over by now may have run between the load and the fault. */
	bool may_have_called;
	bool is_thread_local;
	u64 stack_floor; /* below which the frame had nothing to point to, at the load; or 0 */
	u32 stride; /* of the index, if the address has one; else 0 */
	struct optional first_address; /* if a loop steps it instead; the stride is then its step */
	struct optional indexed; /* the array, if the base is the address of an element */
	struct bounds exceeded;
	struct storage storage; /* around the address */
	/* The struct that the source takes the word to be in, if it has a fixed place in one. */
	struct layout holder;
	u64 holder_offset;
};

/* Whether it was read as an element, and not as a field. */
static inline bool link__is_element(const struct link *link)
{
	return link->stride || link->first_address.known || link->displacement < 0;
}

/* The pointer that its address was reached from. */
static inline struct optional link__start(const struct link *link)
{
	if (link->first_address.known)
		return link->first_address;
	return link->indexed.known ? link->indexed : link->base;
}

struct provenance {
	/* The bad value first, then the pointer that it was read through, and so on. */
	struct link links[MAX_LINKS];
	size_t nr_links;
	/* The target of the innermost call on the stack that was taken from a table. */
	struct link dispatch;
	char *field; /* that the faulting access is of: "fd" */
	char *length; /* of the copy or fill that the fault is in */
	char *passed_to; /* what it was passed to, if the fault is in there */
	char *element; /* all of that access, if it has an index: "text[len - 1]" */
	struct optional index; /* its value, if it has just one that is not constant */
	struct optional first_address; /* of the loop or the copy that the access is part of */
	bool is_thread_local; /* the access is at an offset from the thread pointer */
};

/* The link of the pointer that @link was read through, or NULL. */
static inline const struct link *provenance__base_of(const struct provenance *p,
						     const struct link *link)
{
	size_t next = link - p->links + 1;

	return next < p->nr_links ? &p->links[next] : NULL;
}

#endif
