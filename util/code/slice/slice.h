/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows a register or a stack slot back through a function, on every path. This is the
 * function in SSA form, built on demand: two values are the same if their sums are equal. It
 * rests on the binary alone, and so is kept with that from one crash to the next.
 */
#ifndef SEGVMON_CODE_SLICE_SLICE_H
#define SEGVMON_CODE_SLICE_SLICE_H

#include "code/slice/flow.h"
#include "code/slice/sum.h"

#define MAX_OPTIONS 8

enum node_kind {
	NODE_OPAQUE, /* the result of some other operation */
	NODE_CFA,
	NODE_BIAS, /* where the binary is loaded */
	NODE_THREAD, /* the thread pointer */
	NODE_ENTRY, /* what reg had when the function was called */
	NODE_LOAD, /* of size bytes at operand */
	NODE_NARROW, /* the low size bytes of operand */
	NODE_MASK, /* the bits of operand that are in mask */
	NODE_RESULT, /* of the call at point */
	NODE_CHOICE, /* paths join at point, or the instruction there selects */
};

/* A register, or a slot of the stack. */
struct place {
	int reg; /* NO_REG for a slot */
	s32 offset; /* from the CFA */
	u8 size;
};

struct node {
	enum node_kind kind;
	u32 point; /* of its instruction; for a join or an entry, the first one after */
	bool is_join;
	struct place place; /* where it first is */
	u8 size, width; /* as in struct effect */
	bool extends_sign;
	u64 mask;
	struct sum operand;
	struct options *options; /* of a choice, once they have been asked for */
};

static inline bool node__is_narrow(const struct node *node)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every part of a sum has a node */
	return node->size && node->size < WORD_SIZE;
}

/* One of the values that a choice may have. */
struct option {
	struct sum sum;
	u32 point; /* where it is on its way in */
	u32 loop; /* the head of the loop that it comes round, or ROOT_BLOCK */
};

struct options {
	struct option at[MAX_OPTIONS];
	size_t nr; /* 0 if there are too many */
};

struct slot_range {
	s64 start, end;
};

struct slice {
	struct flow flow;
	bool is_fixed; /* the binary is not position-independent */
	struct node *cfa, *bias, *thread;
	VEC(struct place) slots; /* those that only this function's own stores can reach */
	VEC(s32) exposed; /* the offsets whose addresses it takes */
	VEC(struct slot_range) homes; /* where variables stay for all their lives */
	VEC(struct node *) nodes;
	struct hashmap values, entries;
	struct hashmap notes;
	u32 depth, nr_users;
};

/* Of the function at @address, whose point it gives. NULL if that cannot be decoded. */
struct slice *slice__find(const struct arch *arch, struct image *image, u64 address, u32 *point);

struct sum slice__value(struct slice *slice, u32 point, struct place place);
/* What @place has on the way from the block @from into @block. */
struct sum slice__value_coming_in(struct slice *slice, u32 from, u32 block, struct place place);
/* Takes NO_REG, which is 0. */
struct sum slice__register(struct slice *slice, u32 point, int reg);
/* What @reg had when the function that @point is in was called. */
struct sum slice__at_entry(struct slice *slice, u32 point, int reg);
/* An address in the binary. */
struct sum slice__address(const struct slice *slice, u64 address);
/* The step's own sum, as struct effect has it. */
struct sum slice__sum(struct slice *slice, u32 point);
/* The operand of a call, a jump or a division. */
struct sum slice__operand(struct slice *slice, u32 point);
/* With those of the choices that it is made of in their place. */
const struct options *slice__options(struct slice *slice, struct node *choice);
/* Whether loads from the slot are followed to its stores, and so never become nodes. */
bool slice__is_private(const struct slice *slice, struct place slot);
/*
 * What the function last stored where @load, of any other slot, reads. That is lost if there is
 * no such store. *@is_sure says that nothing else can have written there since.
 */
struct sum slice__stored(struct slice *slice, const struct node *load, bool *is_sure);
/* Whether @node may have been computed anew since an option came round @loop. */
bool slice__is_in_loop(const struct slice *slice, const struct node *node, u32 loop);
/* As if no part of it had been cut to 32 bits, which is how the source writes an index. */
struct sum sum__widen(struct sum sum);
/* As flow__may_call_between(). */
bool slice__may_call_between(struct slice *slice, u32 from, u32 to);

/* What the slice's users have worked out from the binary alone, and keep with it. */
enum note_kind {
	NOTE_CALLS,
	NOTE_CONTENTS,
	NOTE_BINDINGS,
	NOTE_CALLEE,
	NOTE_SCOPE,
	NOTE_GLOBAL,
	NR_NOTE_KINDS
};

void *slice__note(const struct slice *slice, enum note_kind kind, u64 key);
/* Returns its copy of @data. */
void *slice__add_note(struct slice *slice, enum note_kind kind, u64 key, const void *data,
		      size_t size);

#endif
