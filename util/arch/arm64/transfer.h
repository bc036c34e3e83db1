/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes arm64's loads and stores. Capstone lacks many of them, and is wrong about some. */
#ifndef SEGVMON_ARCH_ARM64_TRANSFER_H
#define SEGVMON_ARCH_ARM64_TRANSFER_H

#include "arch/arm64/encoding.h"

struct transfer {
	u32 access; /* MAPPING_READ, MAPPING_WRITE or both; 0 for a prefetch */
	u32 size; /* in bytes: of each register, or 0 if it is not known */
	u32 count; /* of registers */
	int regs[2]; /* the general ones, or NO_REG */
	u8 width; /* of a loaded register */
	bool extends_sign, is_vector;
	bool is_plain; /* it does no more than move its registers */
	bool needs_alignment;

	int base, index; /* no base: the displacement is from the instruction */
	struct extension extension; /* of the index */
	u8 scale;
	s64 displacement;
	bool has_address; /* those give it */
	s64 step; /* what is then added to the base */
	u64 written; /* a bit for each register */
};

/* False if @insn does not use memory. */
bool transfer__decode(struct transfer *transfer, u32 insn);

#endif
