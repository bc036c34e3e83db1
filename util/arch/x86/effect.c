// SPDX-License-Identifier: GPL-2.0-only
/* Reduces an instruction to what it does with the general registers. */
#include "arch/x86/decode.h"
#include "arch/x86/zydis.h"

#define MAX_SHIFT 16

static int register_of(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? general_register(operand->reg.value) :
							      NO_REG;
}

static bool take_address(struct effect *effect, const ZydisDecodedOperand *memory)
{
	effect->base = general_register(memory->mem.base);
	effect->index = general_register(memory->mem.index);
	effect->scale = memory->mem.scale;
	effect->displacement = memory->mem.disp.value;
	if (memory->mem.base == ZYDIS_REGISTER_RIP)
		effect->displacement += (s64)(effect->address + effect->length);
	return memory->mem.segment != ZYDIS_REGISTER_FS && memory->mem.segment != ZYDIS_REGISTER_GS;
}

static enum effect_kind describe_move(struct effect *effect, const ZydisDecodedOperand *to,
				      const ZydisDecodedOperand *from)
{
	effect->size = from->size / 8;
	if (to->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		effect->from = register_of(from);
		effect->size = to->size / 8;
		return take_address(effect, to) ? EFFECT_STORE : EFFECT_OTHER;
	}
	/* A write of 8 or 16 bits leaves the rest of the register as it was. */
	if (effect->to == NO_REG || to->size < 32)
		return EFFECT_OTHER;
	if (from->type == ZYDIS_OPERAND_TYPE_MEMORY)
		return take_address(effect, from) ? EFFECT_LOAD : EFFECT_OTHER;
	if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		effect->displacement = to->size == 32 ? (u32)from->imm.value.u : from->imm.value.s;
		return EFFECT_CONSTANT;
	}
	effect->base = register_of(from);
	return effect->base != NO_REG ? EFFECT_COPY : EFFECT_OTHER;
}

/* Only sums of the full width, which can be undone. */
static enum effect_kind describe_sum(struct effect *effect, ZydisMnemonic mnemonic,
				     const ZydisDecodedOperand *from)
{
	bool is_number = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

	if (mnemonic == ZYDIS_MNEMONIC_LEA)
		return take_address(effect, from) ? EFFECT_SUM : EFFECT_OTHER;
	if (mnemonic == ZYDIS_MNEMONIC_SHL) {
		if (!is_number || from->imm.value.u > MAX_SHIFT)
			return EFFECT_OTHER;
		effect->index = effect->to;
		effect->scale = 1 << from->imm.value.u;
		return EFFECT_SUM;
	}
	effect->base = effect->to;
	if (is_number) {
		effect->displacement = mnemonic == ZYDIS_MNEMONIC_ADD ? from->imm.value.s :
									-from->imm.value.s;
		return EFFECT_SUM;
	}
	effect->index = register_of(from);
	effect->scale = mnemonic == ZYDIS_MNEMONIC_ADD ? 1 : -1;
	return effect->index != NO_REG ? EFFECT_SUM : EFFECT_OTHER;
}

/* A register times a constant, as for the size of an element. */
static enum effect_kind describe_product(struct effect *effect, const struct decoded *decoded)
{
	const ZydisDecodedOperand *operands = decoded->operands;

	if (decoded->insn.operand_count_visible != 3 || operands[0].size != 64)
		return EFFECT_OTHER;
	effect->to = register_of(&operands[0]);
	effect->index = register_of(&operands[1]);
	effect->scale = (s32)operands[2].imm.value.s;
	return effect->index != NO_REG ? EFFECT_SUM : EFFECT_OTHER;
}

static enum effect_kind describe_flow(struct effect *effect, const struct decoded *decoded)
{
	const ZydisDecodedOperand *target = &decoded->operands[0];

	if (decoded->insn.operand_count_visible && target->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
	    target->imm.is_relative)
		effect->target = effect->address + effect->length + target->imm.value.u;
	switch (decoded->insn.meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return EFFECT_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		return EFFECT_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
	case ZYDIS_CATEGORY_RET:
		return EFFECT_LEAVE;
	default:
		return EFFECT_OTHER;
	}
}

static enum effect_kind describe(struct effect *effect, const struct decoded *decoded)
{
	const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];

	switch (decoded->insn.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
		effect->to = register_of(to);
		return describe_move(effect, to, from);
	case ZYDIS_MNEMONIC_AND:
		effect->to = register_of(to);
		return effect->to != NO_REG && from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ?
			       EFFECT_MASK :
			       EFFECT_OTHER;
	case ZYDIS_MNEMONIC_LEA:
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_SHL:
		effect->to = register_of(to);
		return effect->to != NO_REG && to->size == 64 ?
			       describe_sum(effect, decoded->insn.mnemonic, from) :
			       EFFECT_OTHER;
	case ZYDIS_MNEMONIC_IMUL:
		return describe_product(effect, decoded);
	default:
		return describe_flow(effect, decoded);
	}
}

bool x86__decode_effect(struct effect *effect, const u8 *bytes, size_t size, u64 address)
{
	struct decoded decoded;

	if (!decoded__init(&decoded, bytes, size, false))
		return false;
	*effect = (struct effect){ .address = address,
				   .length = decoded.insn.length,
				   .to = NO_REG,
				   .from = NO_REG,
				   .base = NO_REG,
				   .index = NO_REG };
	for (int i = 0; i < decoded.insn.operand_count; i++) {
		int reg = register_of(&decoded.operands[i]);

		if (reg != NO_REG &&
		    (decoded.operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			effect->written |= 1ULL << reg;
	}
	effect->kind = describe(effect, &decoded);
	return true;
}
