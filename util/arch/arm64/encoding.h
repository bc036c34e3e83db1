/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields that arm64's instructions have in common. */
#ifndef SEGVMON_ARCH_ARM64_ENCODING_H
#define SEGVMON_ARCH_ARM64_ENCODING_H

#include <string.h>

#include "arch/arm64/abi.h"
#include "model/registers.h"

#define INSN_SIZE 4

/* False if there are too few bytes. */
static inline bool read_insn(u32 *insn, const u8 *bytes, size_t size)
{
	if (size >= INSN_SIZE)
		memcpy(insn, bytes, INSN_SIZE);
	return size >= INSN_SIZE;
}

static inline u32 field(u32 insn, int low, int width)
{
	return insn >> low & ((1U << width) - 1);
}

static inline s64 signed_field(u32 insn, int low, int width)
{
	return (s64)((u64)field(insn, low, width) << (64 - width)) >> (64 - width);
}

/* Number 31 is the stack pointer in some places, and in the others reads as zero. */
static inline int reg_or_sp(u32 insn, int low)
{
	return (int)field(insn, low, 5);
}

static inline int reg_or_zero(u32 insn, int low)
{
	return field(insn, low, 5) == ARM64_SP ? NO_REG : (int)field(insn, low, 5);
}

/* Where the usual registers are named. */
enum { RD = 0, RN = 5, RA = 10, RM = 16 };

static inline u64 bit_of(int reg)
{
	return reg == NO_REG ? 0 : 1ULL << reg;
}

/* How a register is widened before it is used, by an instruction's 3-bit option. */
struct extension {
	u8 size; /* in bytes */
	bool is_signed;
};

static inline struct extension extension__of(u32 option)
{
	return (struct extension){ 1 << (option & 3), option & 4 };
}

static inline u64 extension__apply(struct extension extension, u64 value)
{
	int unused = 64 - 8 * extension.size;

	return extension.is_signed ? (u64)((s64)(value << unused) >> unused) :
				     value << unused >> unused;
}

/* A branch drops the tag, and the link register keeps it. */
static inline bool is_at_link(const struct registers *regs)
{
	return !((regs->value[ARM64_LR] ^ regs->value[ARM64_PC]) & ARM64_UNTAGGED);
}

/* As the CPU sees an address: the top byte of one in user space is a tag. */
static inline u64 untagged(u64 address)
{
	return address >> 55 & 1 ? address : address & ARM64_UNTAGGED;
}

#endif
