/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Evaluates DWARF 2 to 5 expressions and location descriptions, as libdw has decoded them,
 * on copied memory. What is not known makes the result unknown, and is never taken for 0.
 * Values are integers of up to 64 bits; arithmetic on a floating-point type is unknown.
 */
#ifndef SEGVMON_CODE_EXPRESSION_H
#define SEGVMON_CODE_EXPRESSION_H

#include <elfutils/libdw.h>

#include "arch/arch.h"

#define MAX_PIECES 8

struct expression_context {
	const struct arch *arch;
	const struct memory *memory;
	const struct registers *regs;
	const struct registers *entry_regs; /* at the function's entry; may be NULL */
	u64 bias; /* what to add to the file's addresses */
	struct optional cfa, frame_base, object;
	struct optional tls_block; /* of this module, in this thread */
	/* That the expression is from: some operations refer to more DWARF. May be NULL. */
	Dwarf_Attribute *attribute;
};

enum location_kind {
	LOCATION_UNKNOWN, /* optimised out, or in something that was not copied */
	LOCATION_MEMORY, /* number is the address */
	LOCATION_REGISTER, /* number is the register, as the architecture counts them */
	LOCATION_VALUE, /* number is the value itself */
	LOCATION_BYTES,
};

struct location_piece {
	enum location_kind kind;
	u64 number;
	struct cursor bytes;
	u64 bit_size, bit_offset; /* a size of 0 is the whole object */
};

struct location {
	struct location_piece pieces[MAX_PIECES];
	size_t nr_pieces;
};

/* Returns false if the expression is malformed, or runs for too long. */
bool expression__locate(const Dwarf_Op *ops, size_t nr, const struct expression_context *context,
			struct location *location);
/* The number that an expression leaves. False if it is unknown. */
bool expression__compute(const Dwarf_Op *ops, size_t nr, const struct expression_context *context,
			 u64 *value);
/* The word that is in a piece. False if it is unknown. */
bool location_piece__read(const struct location_piece *piece,
			  const struct expression_context *context, u64 *value);

#endif
