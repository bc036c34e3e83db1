// SPDX-License-Identifier: GPL-2.0-only
/* arm64's instructions: the decoder's own tables, against Capstone and against the assembler. */
#include <capstone/capstone.h>
#include "arch/arm64/decode.h"
#include "arch/arm64/transfer.h"
#include "unit.h"

#define ADDRESS 0x400000

static int number_of(arm64_reg reg)
{
	if (reg >= ARM64_REG_X0 && reg <= ARM64_REG_X28)
		return (int)(reg - ARM64_REG_X0);
	if (reg >= ARM64_REG_W0 && reg <= ARM64_REG_W30)
		return (int)(reg - ARM64_REG_W0);
	if (reg == ARM64_REG_X29 || reg == ARM64_REG_X30)
		return reg == ARM64_REG_X29 ? ARM64_FP : ARM64_LR;
	return reg == ARM64_REG_SP || reg == ARM64_REG_WSP ? ARM64_SP : NO_REG;
}

static bool address_agrees(const cs_insn *theirs, const struct transfer *ours)
{
	const cs_arm64 *detail = &theirs->detail->arm64;

	for (const cs_arm64_op *op = detail->operands; op < detail->operands + detail->op_count;
	     op++) {
		if (op->type == ARM64_OP_MEM)
			return number_of(op->mem.base) == ours->base &&
			       number_of(op->mem.index) == ours->index &&
			       op->mem.disp == ours->displacement;
	}
	return ours->base == NO_REG;
}

static bool has_prefix(const cs_insn *insn, const char *prefix)
{
	return !strncmp(insn->mnemonic, prefix, strlen(prefix));
}

/* The first operand is the result, but in these. */
static bool has_result(const cs_insn *insn)
{
	static const char *const others[] = { "st",   "cmp", "cmn", "ccm", "tst", "tbz",
					      "tbnz", "cb",  "br",  "blr", "ret", "msr",
					      "sys",  "dc",  "ic",  "at",  "tlbi" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (has_prefix(insn, others[i]))
			return false;
	}
	return insn->detail->arm64.op_count && insn->detail->arm64.operands->type == ARM64_OP_REG;
}

static void check_word(const cs_insn *theirs, u32 word)
{
	int result = has_result(theirs) ? number_of(theirs->detail->arm64.operands->reg) : NO_REG;
	bool loads = has_prefix(theirs, "ld"), stores = has_prefix(theirs, "st");
	struct transfer transfer;
	struct effect effect;

	assert_true(arm64__decode_effect(&effect, (const u8 *)&word, sizeof(word), ADDRESS));
	if (result != NO_REG && !(effect.written >> result & 1))
		fail_msg("%08x, %s %s, writes its result", word, theirs->mnemonic, theirs->op_str);
	if (!loads && !stores)
		return;
	if (!transfer__decode(&transfer, word) || !address_agrees(theirs, &transfer) ||
	    !(transfer.access & (loads ? MAPPING_READ : MAPPING_WRITE)))
		fail_msg("%08x is %s %s", word, theirs->mnemonic, theirs->op_str);
}

TEST(random_words_agree_with_capstone)
{
	size_t nr_valid = 0;
	u64 seed = 1;
	cs_insn *insn;
	csh handle;

	assert_int_equal(cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle), CS_ERR_OK);
	cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
	for (int i = 0; i < 300000; i++) {
		u32 word = next_random(&seed);

		if (!cs_disasm(handle, (const u8 *)&word, sizeof(word), ADDRESS, 1, &insn))
			continue;
		check_word(insn, word);
		cs_free(insn, 1);
		nr_valid++;
	}
	cs_close(&handle);
	assert_true(nr_valid > 50000);
}

static size_t steps_of(struct effect steps[MAX_INSN_STEPS], u32 word)
{
	return arm64__decode_steps(steps, (const u8 *)&word, sizeof(word), ADDRESS);
}

TEST(a_load_into_its_own_base_comes_last)
{
	struct effect steps[MAX_INSN_STEPS];

	assert_int_equal(steps_of(steps, 0xa9410400), 2); /* ldp x0, x1, [x0, #16] */
	assert_true(steps[0].to == 1 && steps[0].displacement == 24 && !steps[0].length);
	assert_true(steps[1].to == 0 && steps[1].displacement == 16 &&
		    steps[1].length == INSN_SIZE);
}

TEST(a_mask_is_unfolded)
{
	struct effect steps[MAX_INSN_STEPS];

	steps_of(steps, 0x927cec01); /* and x1, x0, #-16 */
	assert_true(steps->kind == EFFECT_MASK && steps->displacement == -16);
	steps_of(steps, 0x9200cc00); /* and x0, x0, #0x0f0f0f0f0f0f0f0f */
	assert_true(steps->displacement == 0x0f0f0f0f0f0f0f0f);
}

TEST(a_frame_record_is_saved_where_the_stack_then_ends)
{
	const u32 word = 0xa9be7bfd; /* stp x29, x30, [sp, #-32]! */
	struct stack_effect effect;

	arm64__decode_stack_effect(&effect, (const u8 *)&word, sizeof(word), ADDRESS);
	assert_true(effect.move == SP_ADDED_TO && effect.amount == -32 && effect.nr_slots == 2);
	assert_true(effect.slots[1].reg == ARM64_LR && effect.slots[1].offset == 8);
}

TEST(what_capstone_lacks_still_has_its_operand)
{
	const u32 word = 0xf8e00020; /* ldaddal x0, x0, [x1] */
	struct registers regs = { .value[1] = 0x1004 };
	struct insn insn;

	arm64__decode(&insn, (const u8 *)&word, sizeof(word), &(struct insn_context){ &regs });
	assert_true(insn.valid && insn.nr_operands == 1 && insn.alignment == 8);
	assert_true(insn.operands->address == 0x1004 && (insn.operands->access & MAPPING_WRITE));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_words_agree_with_capstone),
		cmocka_unit_test(a_load_into_its_own_base_comes_last),
		cmocka_unit_test(a_mask_is_unfolded),
		cmocka_unit_test(a_frame_record_is_saved_where_the_stack_then_ends),
		cmocka_unit_test(what_capstone_lacks_still_has_its_operand),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
