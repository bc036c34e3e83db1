/* SPDX-License-Identifier: GPL-2.0-only */
/* What the decoders that use Zydis share. */
#ifndef SEGVMON_ARCH_X86_ZYDIS_H
#define SEGVMON_ARCH_X86_ZYDIS_H

#include <Zydis/Zydis.h>

#include "arch/x86/regs.h"
#include "model/registers.h"

struct decoded {
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static inline bool decoded__init(struct decoded *decoded, const u8 *bytes, size_t size, bool compat)
{
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder,
			 compat ? ZYDIS_MACHINE_MODE_LONG_COMPAT_32 : ZYDIS_MACHINE_MODE_LONG_64,
			 compat ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	return size && ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded->insn,
							   decoded->operands));
}

/* The general register that @reg is, or is part of; else NO_REG. */
static inline int general_register(ZydisRegister reg)
{
	static const u8 regs[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
				   R8,	R9,  R10, R11, R12, R13, R14, R15 };
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

	return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ?
		       regs[whole - ZYDIS_REGISTER_RAX] :
		       NO_REG;
}

/* The same for an operand of any kind. */
static inline int register_in(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? general_register(operand->reg.value) :
							      NO_REG;
}

/* A bit for each general register that it writes. */
static inline u64 decoded__written(const struct decoded *decoded)
{
	u64 written = 0;

	for (int i = 0; i < decoded->insn.operand_count; i++) {
		int reg = register_in(&decoded->operands[i]);

		if (reg != NO_REG &&
		    (decoded->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			written |= 1ULL << reg;
	}
	return written;
}

#endif
