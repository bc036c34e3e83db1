/* SPDX-License-Identifier: GPL-2.0-only */
/* A thread's registers, of which some may be unknown. Its architecture numbers and names them. */
#ifndef SEGVMON_MODEL_REGISTERS_H
#define SEGVMON_MODEL_REGISTERS_H

#include "base/types.h"

#define MAX_REGS  36
#define NO_REG	  (-1)
#define WORD_SIZE 8ULL

struct registers {
	u64 value[MAX_REGS];
	u64 known; /* a bit for each */
};

static inline bool registers__has(const struct registers *regs, int reg)
{
	return reg >= 0 && reg < MAX_REGS && (regs->known >> reg & 1);
}

static inline void registers__set(struct registers *regs, int reg, u64 value)
{
	regs->value[reg] = value;
	regs->known |= 1ULL << reg;
}

/* From the first @nr, as the kernel lists them. */
static inline struct registers registers__of(const u64 *values, int nr)
{
	struct registers regs = {};

	for (int reg = 0; reg < nr; reg++)
		registers__set(&regs, reg, values[reg]);
	return regs;
}

#endif
