// SPDX-License-Identifier: GPL-2.0-only
/* What an instruction does to its frame. */
#include "arch/x86/decode.h"
#include "arch/x86/zydis.h"

static enum stack_flow flow_of(const ZydisDecodedInstruction *insn)
{
	if (insn->mnemonic == ZYDIS_MNEMONIC_HLT || insn->mnemonic == ZYDIS_MNEMONIC_UD2 ||
	    insn->mnemonic == ZYDIS_MNEMONIC_INT3)
		return FLOW_STOP;
	switch (insn->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return FLOW_JUMP;
	case ZYDIS_CATEGORY_RET:
		return FLOW_RETURN;
	default:
		return FLOW_ON;
	}
}

/* The register that the instruction adds a constant to for its result, or NO_REG. */
static int find_sum(const struct decoded *decoded, s64 *amount)
{
	const ZydisDecodedOperand *from = &decoded->operands[1];
	ZydisMnemonic mnemonic = decoded->insn.mnemonic;

	if (mnemonic == ZYDIS_MNEMONIC_MOV)
		return register_in(from);
	if (mnemonic == ZYDIS_MNEMONIC_LEA && from->mem.index == ZYDIS_REGISTER_NONE) {
		*amount = from->mem.disp.value;
		return general_register(from->mem.base);
	}
	if ((mnemonic != ZYDIS_MNEMONIC_ADD && mnemonic != ZYDIS_MNEMONIC_SUB) ||
	    from->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return NO_REG;
	*amount = mnemonic == ZYDIS_MNEMONIC_ADD ? from->imm.value.s : -from->imm.value.s;
	return register_in(&decoded->operands[0]);
}

static void describe_sum(struct stack_effect *effect, const struct decoded *decoded)
{
	int to = register_in(&decoded->operands[0]);
	s64 amount = 0;
	int base = find_sum(decoded, &amount);

	if (to == RSP && (base == RSP || base == RBP))
		effect->move = base == RSP ? SP_ADDED_TO : SP_FROM_FP;
	else if (to == RBP && base == RSP)
		effect->move = SP_TO_FP;
	else if (effect->written >> RSP & 1)
		effect->move = SP_LOST;
	else
		return;
	effect->amount = amount;
}

static void add_slot(struct stack_effect *effect, int reg, bool is_popped)
{
	if (reg != NO_REG)
		effect->slots[effect->nr_slots++] =
			(struct stack_slot){ reg, is_popped ? -(s64)WORD_SIZE : 0, is_popped };
}

static void describe_move(struct stack_effect *effect, const struct decoded *decoded)
{
	ZydisInstructionCategory category = decoded->insn.meta.category;

	if (category == ZYDIS_CATEGORY_PUSH) {
		effect->amount = -(s64)WORD_SIZE;
		add_slot(effect, register_in(&decoded->operands[0]), false);
	} else if (category == ZYDIS_CATEGORY_POP) {
		effect->amount = WORD_SIZE;
		add_slot(effect, register_in(&decoded->operands[0]), true);
	} else if (decoded->insn.mnemonic == ZYDIS_MNEMONIC_LEAVE) {
		effect->move = SP_FROM_FP;
		effect->amount = WORD_SIZE;
		add_slot(effect, RBP, true);
	} else if (effect->written & (1ULL << RSP | 1ULL << RBP)) {
		describe_sum(effect, decoded);
	}
}

bool x86__decode_stack_effect(struct stack_effect *effect, const u8 *bytes, size_t size,
			      u64 address)
{
	const ZydisDecodedOperand *first;
	struct decoded decoded;

	if (!decoded__init(&decoded, bytes, size, false))
		return false;
	first = &decoded.operands[0];
	*effect = (struct stack_effect){ flow_of(&decoded.insn), decoded.insn.length };
	effect->written = decoded__written(&decoded);
	if (effect->flow == FLOW_ON)
		describe_move(effect, &decoded);
	else if (decoded.insn.operand_count_visible &&
		 first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && first->imm.is_relative)
		effect->target = address + effect->length + first->imm.value.u;
	return true;
}
