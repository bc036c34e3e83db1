// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/insn.h"
#include <Zydis/Zydis.h>

static ZydisMachineMode mode_of(bool compat)
{
	return compat ? ZYDIS_MACHINE_MODE_LONG_COMPAT_32 : ZYDIS_MACHINE_MODE_LONG_64;
}

static void init_decoder(ZydisDecoder *decoder, bool compat)
{
	ZydisDecoderInit(decoder, mode_of(compat),
			 compat ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
}

/* The general register that @reg is, or is part of. */
static int general(ZydisRegister reg)
{
	static const u8 regs[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
				   R8,	R9,  R10, R11, R12, R13, R14, R15 };
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

	return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ?
		       regs[whole - ZYDIS_REGISTER_RAX] :
		       NO_REG;
}

static u64 low_bits(u64 value, u32 bits)
{
	return bits < 64 ? value & ((1ULL << bits) - 1) : value;
}

static u64 value_of(ZydisRegister reg, const struct regs *regs)
{
	bool high_byte = reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;

	if (general(reg) == NO_REG)
		return 0;
	return low_bits(regs->r[general(reg)] >> (high_byte ? 8 : 0),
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

	*to = (struct operand){
		.size = max(from->size / 8, 1),
		.access = (from->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? MAPPING_READ : 0) |
			  (from->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? MAPPING_WRITE : 0),
		.base = relative ? RIP : general(from->mem.base),
		.index = general(from->mem.index),
		.base_value = relative ? regs__ip(context->regs) + decoded->length :
					 value_of(from->mem.base, context->regs),
		.index_value = value_of(from->mem.index, context->regs),
		.scale = from->mem.scale,
		.displacement = from->mem.disp.value,
		.known = from->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
			 from->mem.segment != ZYDIS_REGISTER_GS,
	};
	to->implicit_stack = from->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && to->base == RSP;
	if (to->implicit_stack && (to->access & MAPPING_WRITE))
		to->displacement -= to->size;
	to->address = to->base_value + to->index_value * to->scale + to->displacement;
	if (!to->implicit_stack)
		to->address = low_bits(to->address, decoded->address_width);
	to->exact = to->known && !has_loose_extent(decoded);
	if (from->mem.segment == ZYDIS_REGISTER_FS) {
		to->address += context->thread_pointer;
		to->base = to->index = NO_REG; /* they are offsets, not pointers */
		to->exact = false;
	}
}

static enum insn_kind kind_of(const ZydisDecodedInstruction *decoded)
{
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

void insn__decode(struct insn *insn, const u8 *bytes, size_t size,
		  const struct insn_context *context)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	*insn = (struct insn){};
	init_decoder(&decoder, context->compat);
	if (!size || ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded, operands)))
		return;
	insn->valid = true;
	insn->length = decoded.length;
	insn->kind = kind_of(&decoded);
	insn->isa = ZydisISASetGetString(decoded.meta.isa_set);
	format(insn, &decoded, operands, regs__ip(context->regs));
	for (int i = 0; i < decoded.operand_count && insn->nr_operands < MAX_OPERANDS; i++) {
		if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    operands[i].mem.type != ZYDIS_MEMOP_TYPE_AGEN)
			add_operand(insn, &decoded, &operands[i], context);
	}
	if (insn->nr_operands)
		insn->alignment = alignment_of(&decoded, insn->operands[0].size);
	if (!decoded.operand_count_visible)
		return;
	insn->source.size = operands[0].size / 8;
	if (operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY && insn->nr_operands) {
		insn->source.memory = &insn->operands[0];
	} else if (operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER) {
		insn->source.name = ZydisRegisterGetString(operands[0].reg.value);
		insn->source.value = value_of(operands[0].reg.value, context->regs);
	}
}

bool insn__ends_with_call(const u8 before[MAX_CALL_LENGTH])
{
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	init_decoder(&decoder, false);
	for (int length = 2; length <= MAX_CALL_LENGTH; length++) {
		if (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
			    &decoder, NULL, before + MAX_CALL_LENGTH - length, length, &decoded)) &&
		    decoded.length == length && decoded.mnemonic == ZYDIS_MNEMONIC_CALL)
			return true;
	}
	return false;
}

bool insn__dividend_may_overflow(const struct insn *insn, const struct regs *regs)
{
	u32 bits = clamp(insn->source.size, 1U, 8U) * 8;
	u64 low = low_bits(regs->r[RAX], bits), sign = 1ULL << (bits - 1);
	u64 high = low_bits(bits == 8 ? regs->r[RAX] >> 8 : regs->r[RDX], bits);

	if (insn->kind == INSN_DIVIDE)
		return high;
	return low == sign || high != (low & sign ? low_bits(~0ULL, bits) : 0);
}
