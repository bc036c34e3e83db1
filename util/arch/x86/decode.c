// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/decode.h"

#include "arch/x86/zydis.h"
#include "base/text.h"
#include "model/codes.h"

static u64 low_bits(u64 value, u32 bits)
{
	return bits < 64 ? value & ((1ULL << bits) - 1) : value;
}

static u64 value_of(ZydisRegister reg, const struct registers *regs)
{
	bool high_byte = reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;

	if (general_register(reg) == NO_REG)
		return 0;
	return low_bits(regs->value[general_register(reg)] >> (high_byte ? 8 : 0),
			ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, reg));
}

/* Those that reach beyond their operand, or may skip parts of it. */
static bool has_loose_extent(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_XSAVE:
	case ZYDIS_CATEGORY_XSAVEOPT:
	case ZYDIS_CATEGORY_BITBYTE:
	case ZYDIS_CATEGORY_AMX_TILE:
	case ZYDIS_CATEGORY_CET:
	case ZYDIS_CATEGORY_CLZERO:
	case ZYDIS_CATEGORY_MISC:
	case ZYDIS_CATEGORY_MOVDIR:
	case ZYDIS_CATEGORY_SYSTEM:
		return true;
	default:
		return decoded->mnemonic == ZYDIS_MNEMONIC_POP ||
		       decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
	}
}

static void add_operand(struct insn *insn, const ZydisDecodedInstruction *decoded,
			const ZydisDecodedOperand *from, const struct insn_context *context)
{
	struct operand *to = &insn->operands[insn->nr_operands++];
	bool relative = from->mem.base == ZYDIS_REGISTER_RIP ||
			from->mem.base == ZYDIS_REGISTER_EIP;
	bool pushes_or_pops;

	*to = (struct operand){
		.size = max(from->size / 8, 1),
		.access = (from->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? MAPPING_READ : 0) |
			  (from->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? MAPPING_WRITE : 0),
		.base = general_register(from->mem.base),
		.index = general_register(from->mem.index),
		.base_value = relative ? context->regs->value[RIP] + decoded->length :
					 value_of(from->mem.base, context->regs),
		.index_value = value_of(from->mem.index, context->regs),
		.scale = from->mem.scale,
		.displacement = from->mem.disp.value,
		.known = from->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
			 from->mem.segment != ZYDIS_REGISTER_GS,
	};
	pushes_or_pops = from->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && to->base == RSP;
	if (pushes_or_pops && (to->access & MAPPING_WRITE))
		to->displacement -= to->size;
	to->address = to->base_value + to->index_value * to->scale + to->displacement;
	if (!pushes_or_pops)
		to->address = low_bits(to->address, decoded->address_width);
	to->exact = to->known && !has_loose_extent(decoded);
	if (from->mem.segment == ZYDIS_REGISTER_FS) {
		to->address += context->thread_pointer;
		to->base = to->index = NO_REG; /* they are offsets, not pointers */
		to->exact = false;
	}
}

static bool is_block_move(const ZydisDecodedInstruction *decoded)
{
	const char *name = ZydisMnemonicGetString(decoded->mnemonic);

	return (decoded->attributes & ZYDIS_ATTRIB_HAS_REP) &&
	       (starts_with(name, "movs") || starts_with(name, "stos"));
}

static bool is_vector_move(const ZydisDecodedInstruction *decoded)
{
	const char *name = ZydisMnemonicGetString(decoded->mnemonic);

	name += *name == 'v';
	return starts_with(name, "movdq") || starts_with(name, "movup") ||
	       starts_with(name, "movap") || starts_with(name, "movnt");
}

static enum insn_kind kind_of(const ZydisDecodedInstruction *decoded)
{
	if (is_block_move(decoded))
		return INSN_BLOCK_MOVE;
	if (is_vector_move(decoded))
		return INSN_VECTOR_MOVE;
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_CALL:
		return INSN_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return INSN_JUMP;
	case ZYDIS_MNEMONIC_RET:
		return INSN_RETURN;
	case ZYDIS_MNEMONIC_DIV:
		return INSN_DIVIDE;
	case ZYDIS_MNEMONIC_IDIV:
		return INSN_SIGNED_DIVIDE;
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
		return INSN_TRAP;
	case ZYDIS_MNEMONIC_HLT:
		return INSN_HALT;
	case ZYDIS_MNEMONIC_CLI:
	case ZYDIS_MNEMONIC_STI:
		return INSN_PRIVILEGED;
	default:
		return (decoded->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) ||
				       decoded->meta.category == ZYDIS_CATEGORY_IO ?
			       INSN_PRIVILEGED :
			       INSN_OTHER;
	}
}

static u32 alignment_of(const ZydisDecodedInstruction *decoded, u32 size)
{
	const char *name = ZydisMnemonicGetString(decoded->mnemonic);

	if (starts_with(name, "xsave") || starts_with(name, "xrstor"))
		return 64;
	if (starts_with(name, "fxsave") || starts_with(name, "fxrstor"))
		return 16;
	if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
		return starts_with(name, "vmovap") || starts_with(name, "vmovdqa") ||
				       starts_with(name, "vmovnt") ?
			       size :
			       0;
	if (starts_with(name, "movup") || strstr(name, "dqu") ||
	    (starts_with(name, "pcmp") && strstr(name, "str")))
		return 0;
	return size == 16 ? 16 : 0;
}

static void format(struct insn *insn, const ZydisDecodedInstruction *decoded,
		   const ZydisDecodedOperand *operands, u64 ip)
{
	ZydisFormatter formatter;

	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
				  ZYDIS_PADDING_DISABLED);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_DISP_PADDING,
				  ZYDIS_PADDING_DISABLED);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_IMM_PADDING,
				  ZYDIS_PADDING_DISABLED);
	ZydisFormatterFormatInstruction(&formatter, decoded, operands,
					decoded->operand_count_visible, insn->text,
					sizeof(insn->text), ip, NULL);
}

static void describe_source(struct insn *insn, const ZydisDecodedOperand *first,
			    const struct registers *regs)
{
	u32 bits = clamp(first->size, 8, 64);

	insn->source.size = first->size / 8;
	if (first->type == ZYDIS_OPERAND_TYPE_MEMORY && insn->nr_operands) {
		insn->source.memory = &insn->operands[0];
	} else if (first->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		insn->source.name = ZydisRegisterGetString(first->reg.value);
		insn->source.value = value_of(first->reg.value, regs);
	}
	insn->dividend_low = low_bits(regs->value[RAX], bits);
	insn->dividend_high = low_bits(bits == 8 ? regs->value[RAX] >> 8 : regs->value[RDX], bits);
}

void x86__decode(struct insn *insn, const u8 *bytes, size_t size,
		 const struct insn_context *context)
{
	const ZydisDecodedOperand *operands;
	struct decoded decoded;

	*insn = (struct insn){};
	if (!decoded__init(&decoded, bytes, size, context->compat))
		return;
	operands = decoded.operands;
	insn->valid = true;
	insn->length = decoded.insn.length;
	insn->kind = kind_of(&decoded.insn);
	insn->isa = ZydisISASetGetString(decoded.insn.meta.isa_set);
	format(insn, &decoded.insn, operands, context->regs->value[RIP]);
	for (int i = 0; i < decoded.insn.operand_count && insn->nr_operands < MAX_OPERANDS; i++) {
		if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    operands[i].mem.type != ZYDIS_MEMOP_TYPE_AGEN)
			add_operand(insn, &decoded.insn, &operands[i], context);
	}
	if (insn->nr_operands)
		insn->alignment = alignment_of(&decoded.insn, insn->operands[0].size);
	if (insn->kind == INSN_BLOCK_MOVE)
		insn->bytes_left = context->regs->value[RCX] * insn->operands[0].size;
	if (decoded.insn.operand_count_visible)
		describe_source(insn, &operands[0], context->regs);
}
