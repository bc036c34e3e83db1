// SPDX-License-Identifier: GPL-2.0-only
/* Reduces an instruction to what it does with the general registers. */
#include "arch/x86/decode.h"
#include "arch/x86/zydis.h"

#define MAX_SHIFT 16

/* ah and its kin are not the low bytes of anything. */
static int register_of(const ZydisDecodedOperand *operand)
{
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
	    (operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH))
		return NO_REG;
	return general_register(operand->reg.value);
}

/* Makes the sum a register, a constant or the address of memory. */
static bool take_operand(struct effect *effect, const ZydisDecodedOperand *operand)
{
	effect->size = min(operand->size / 8, 255);
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		effect->size = effect->width;
		effect->displacement = operand->imm.value.s;
		return true;
	}
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY) {
		effect->base = register_of(operand);
		return effect->base != NO_REG;
	}
	effect->base = general_register(operand->mem.base);
	effect->index = general_register(operand->mem.index);
	effect->scale = operand->mem.scale;
	effect->displacement = operand->mem.disp.value;
	effect->is_relative = operand->mem.base == ZYDIS_REGISTER_RIP;
	effect->is_thread_local = operand->mem.segment == ZYDIS_REGISTER_FS;
	if (effect->is_relative)
		effect->displacement += (s64)(effect->address + effect->length);
	if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
		effect->size = effect->width;
		return true;
	}
	effect->in_memory = operand->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
			    operand->mem.segment != ZYDIS_REGISTER_GS;
	return effect->in_memory;
}

static enum effect_kind describe_move(struct effect *effect, const ZydisDecodedOperand *from)
{
	if (!take_operand(effect, from))
		return EFFECT_OTHER;
	return effect->in_memory ? EFFECT_LOAD : EFFECT_SUM;
}

/* to = to + @sign * from. */
static enum effect_kind describe_addition(struct effect *effect, const ZydisDecodedOperand *from,
					  int sign)
{
	if (!take_operand(effect, from))
		return EFFECT_OTHER;
	if (effect->in_memory) {
		effect->from = effect->to;
		effect->factor = sign;
		return EFFECT_ADD_LOADED;
	}
	effect->index = effect->base;
	effect->base = effect->to;
	effect->scale = sign;
	effect->displacement *= sign;
	return EFFECT_SUM;
}

static enum effect_kind describe_product(struct effect *effect, int reg, s32 factor)
{
	effect->index = reg;
	effect->scale = factor;
	return reg != NO_REG ? EFFECT_SUM : EFFECT_OTHER;
}

/* One whose first operand is a register that it writes in full. */
static enum effect_kind describe_result(struct effect *effect, const struct decoded *decoded)
{
	const ZydisDecodedOperand *from = &decoded->operands[1];
	ZydisMnemonic mnemonic = decoded->insn.mnemonic;
	bool is_number = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

	switch (mnemonic) {
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
		effect->extends_sign = true;
		return describe_move(effect, from);
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_LEA:
		return describe_move(effect, from);
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		return describe_addition(effect, from, mnemonic == ZYDIS_MNEMONIC_ADD ? 1 : -1);
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
		effect->base = effect->to;
		effect->displacement = mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1;
		return EFFECT_SUM;
	case ZYDIS_MNEMONIC_NEG:
		return describe_product(effect, effect->to, -1);
	case ZYDIS_MNEMONIC_SHL:
		if (!is_number || from->imm.value.u > MAX_SHIFT)
			return EFFECT_OTHER;
		return describe_product(effect, effect->to, 1 << from->imm.value.u);
	case ZYDIS_MNEMONIC_IMUL:
		if (decoded->insn.operand_count_visible != 3)
			return EFFECT_OTHER;
		effect->factor = (s32)from[1].imm.value.s;
		if (from->type == ZYDIS_OPERAND_TYPE_MEMORY)
			return take_operand(effect, from) ? EFFECT_ADD_LOADED : EFFECT_OTHER;
		return describe_product(effect, register_of(from), effect->factor);
	case ZYDIS_MNEMONIC_XOR:
		return register_of(from) == effect->to ? EFFECT_SUM : EFFECT_OTHER;
	case ZYDIS_MNEMONIC_AND:
		effect->from = effect->to;
		effect->displacement = from->imm.value.s;
		return is_number ? EFFECT_MASK : EFFECT_OTHER;
	default:
		if (decoded->insn.meta.category != ZYDIS_CATEGORY_CMOV)
			return EFFECT_OTHER;
		effect->from = effect->to;
		return take_operand(effect, from) ? EFFECT_SELECT : EFFECT_OTHER;
	}
}

static enum effect_kind describe_stack(struct effect *effect, const ZydisDecodedOperand *operand,
				       bool pushes)
{
	effect->base = RSP;
	effect->size = effect->width = WORD_SIZE;
	effect->in_memory = true;
	effect->stack_step = pushes ? -(s32)WORD_SIZE : (s32)WORD_SIZE;
	if (pushes) {
		effect->displacement = effect->stack_step;
		effect->from = register_of(operand);
		return EFFECT_STORE;
	}
	effect->to = register_of(operand);
	return effect->to != NO_REG ? EFFECT_LOAD : EFFECT_OTHER;
}

static enum effect_kind describe_branch(struct effect *effect, const ZydisDecodedOperand *target,
					enum effect_kind kind)
{
	if (target->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && target->imm.is_relative)
		effect->target = effect->address + effect->length + target->imm.value.u;
	else
		take_operand(effect, target);
	/* The return undoes what a call does to the stack pointer. */
	effect->written &= ~(1ULL << RSP);
	return kind;
}

static enum effect_kind describe_data(struct effect *effect, const struct decoded *decoded)
{
	const ZydisDecodedOperand *to = &decoded->operands[0];

	if (!decoded->insn.operand_count || !(to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
		return EFFECT_OTHER;
	if (to->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		if (decoded->insn.mnemonic == ZYDIS_MNEMONIC_MOV)
			effect->from = register_of(&to[1]);
		return take_operand(effect, to) ? EFFECT_STORE : EFFECT_OTHER;
	}
	/* A write of 8 or 16 bits leaves the rest of the register as it was. */
	if (register_of(to) == NO_REG || to->size < 32)
		return EFFECT_OTHER;
	effect->to = register_of(to);
	effect->size = effect->width = to->size / 8;
	return describe_result(effect, decoded);
}

static enum effect_kind describe(struct effect *effect, const struct decoded *decoded)
{
	const ZydisDecodedOperand *first = &decoded->operands[0];

	switch (decoded->insn.mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_ENDBR64:
		return EFFECT_NONE;
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_INT3:
		return EFFECT_STOP;
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_POP:
		return describe_stack(effect, first, decoded->insn.mnemonic == ZYDIS_MNEMONIC_PUSH);
	case ZYDIS_MNEMONIC_DIV:
	case ZYDIS_MNEMONIC_IDIV:
		return take_operand(effect, first) ? EFFECT_DIVIDE : EFFECT_OTHER;
	default:
		break;
	}
	switch (decoded->insn.meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return describe_branch(effect, first, EFFECT_CALL);
	case ZYDIS_CATEGORY_COND_BR:
		return describe_branch(effect, first, EFFECT_BRANCH);
	case ZYDIS_CATEGORY_UNCOND_BR:
		return describe_branch(effect, first, EFFECT_JUMP);
	case ZYDIS_CATEGORY_RET:
		return EFFECT_RETURN;
	case ZYDIS_CATEGORY_SYSCALL:
		effect->written |= 1ULL << RAX;
		return EFFECT_OTHER;
	default:
		return describe_data(effect, decoded);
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
	effect->written = decoded__written(&decoded);
	effect->kind = describe(effect, &decoded);
	return true;
}
