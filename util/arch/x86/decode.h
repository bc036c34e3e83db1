/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes x86 instructions with Zydis. struct arch has the contracts. */
#ifndef SEGVMON_ARCH_X86_DECODE_H
#define SEGVMON_ARCH_X86_DECODE_H

#include "arch/insn.h"
#include "arch/stack-effect.h"

void x86__decode(struct insn *insn, const u8 *bytes, size_t size,
		 const struct insn_context *context);
bool x86__decode_effect(struct effect *effect, const u8 *bytes, size_t size, u64 address);
bool x86__decode_stack_effect(struct stack_effect *effect, const u8 *bytes, size_t size,
			      u64 address);

#endif
