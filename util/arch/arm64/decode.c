// SPDX-License-Identifier: GPL-2.0-only
/* The instruction that trapped: its operand by transfer.c, and its text by Capstone. */
#include "arch/arm64/decode.h"

#include <capstone/capstone.h>
#include <stdio.h>

#include "arch/arm64/features.h"
#include "arch/arm64/transfer.h"

#define STACK_ALIGNMENT 16

/* The checks of a return address, which Capstone 4 takes for mere hints or does not know. */
static const char *name_of_check(u32 word)
{
	switch (word) {
	case 0xd50323bf:
		return "autiasp";
	case 0xd50323ff:
		return "autibsp";
	case 0xd65f0bff:
		return "retaa";
	case 0xd65f0fff:
		return "retab";
	default:
		return NULL;
	}
}

static bool disassemble(struct insn *insn, const u8 *bytes, u64 ip)
{
	static csh handle;
	cs_insn *text;

	if ((!handle && cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle)) ||
	    !cs_disasm(handle, bytes, INSN_SIZE, ip, 1, &text))
		return false;
	snprintf(insn->text, sizeof(insn->text), "%s%s%.90s", text->mnemonic,
		 *text->op_str ? " " : "", text->op_str);
	cs_free(text, 1);
	return true;
}

static u64 value_of(int reg, const struct registers *regs)
{
	return reg == NO_REG ? 0 : regs->value[reg];
}

static void add_operand(struct insn *insn, const struct transfer *t, const struct registers *regs)
{
	struct operand *to = &insn->operands[insn->nr_operands++];

	*to = (struct operand){
		.size = max(t->size * t->count, 1U),
		.access = t->access,
		.base = t->base,
		.index = t->index,
		.base_value = regs->value[t->base == NO_REG ? ARM64_PC : t->base],
		.index_value = extension__apply(t->extension, value_of(t->index, regs)),
		.scale = t->scale,
		.displacement = t->displacement,
		.known = t->has_address,
	};
	to->address = to->base_value + to->index_value * to->scale + to->displacement;
	if (untagged(to->address) <= ARM64_MAX_ADDRESS)
		to->address = untagged(to->address);
	/* For any other, a CPU may report an address that is only near. */
	to->exact = to->known && t->size && !t->is_vector && to->address % to->size == 0;
	if (t->base == ARM64_SP && to->base_value % STACK_ALIGNMENT)
		insn->alignment = STACK_ALIGNMENT;
	else if (t->needs_alignment)
		insn->alignment = to->size;
	if (t->is_vector)
		insn->kind = INSN_VECTOR_MOVE;
}

static bool is_udf(u32 word)
{
	return !(word >> 16);
}

/* brk and hlt. */
static bool is_breakpoint(u32 word)
{
	return (word & 0xffe0001f) == 0xd4200000 || (word & 0xffe0001f) == 0xd4400000;
}

/* hvc, smc, eret; and a system register or operation that is not for level 0. */
static bool is_privileged(u32 word)
{
	return (word & 0xffe0001e) == 0xd4000002 || word == 0xd69f03e0 ||
	       ((word & 0xffc00000) == 0xd5000000 && field(word, 16, 3) != 3);
}

void arm64__decode(struct insn *insn, const u8 *bytes, size_t size,
		   const struct insn_context *context)
{
	struct transfer transfer;
	u32 word;

	*insn = (struct insn){};
	if (context->compat || !read_insn(&word, bytes, size))
		return;
	insn->length = INSN_SIZE;
	insn->isa = arm64__isa_of(word);
	if (is_udf(word))
		snprintf(insn->text, sizeof(insn->text), "udf #%u", word);
	else if (name_of_check(word))
		snprintf(insn->text, sizeof(insn->text), "%s", name_of_check(word));
	else if (!disassemble(insn, bytes, context->regs->value[ARM64_PC]) && insn->isa)
		snprintf(insn->text, sizeof(insn->text), ".inst 0x%08x (%s)", word, insn->isa);
	insn->isa = insn->isa ?: "A64";
	insn->valid = *insn->text;
	if (is_udf(word) || is_breakpoint(word))
		insn->kind = INSN_TRAP;
	else if (is_privileged(word))
		insn->kind = INSN_PRIVILEGED;
	else if (insn->valid && transfer__decode(&transfer, word) && transfer.access)
		add_operand(insn, &transfer, context->regs);
}
