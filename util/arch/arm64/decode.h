/* SPDX-License-Identifier: GPL-2.0-only */
/* arm64's instructions, for the table in arm64.c. */
#ifndef SEGVMON_ARCH_ARM64_DECODE_H
#define SEGVMON_ARCH_ARM64_DECODE_H

#include "arch/arch.h"

void arm64__decode(struct insn *insn, const u8 *bytes, size_t size,
		   const struct insn_context *context);

/* In effect.c. */
size_t arm64__decode_steps(struct effect steps[MAX_INSN_STEPS], const u8 *bytes, size_t size,
			   u64 address);
bool arm64__decode_effect(struct effect *effect, const u8 *bytes, size_t size, u64 address);

/* In frames.c. */
bool arm64__decode_stack_effect(struct stack_effect *effect, const u8 *bytes, size_t size,
				u64 address);

/* In switch.c. */
bool arm64__decode_switch(struct jump_table *table, const u8 *code, size_t size, u64 address);

#endif
