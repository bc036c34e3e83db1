// SPDX-License-Identifier: GPL-2.0-only
/*
 * A switch loads a small entry from its table, scales it, adds it to a label and jumps there. Any
 * byte leads somewhere, so the table's length has to come from the comparison that guards it.
 */
#include "arch/arm64/decode.h"
#include "arch/arm64/transfer.h"

#define MAX_GUARD_DISTANCE 24 /* instructions */

struct code {
	const u8 *bytes;
	u64 address;
};

static u32 insn_at(const struct code *code, size_t nr)
{
	u32 insn = 0;

	read_insn(&insn, code->bytes + nr * INSN_SIZE, INSN_SIZE);
	return insn;
}

/* Moves *@nr back to the nearest instruction that writes @reg, and gives its steps. Or 0. */
static size_t find_writer(const struct code *code, size_t *nr, int reg,
			  struct effect steps[MAX_INSN_STEPS])
{
	while (*nr) {
		size_t at = --*nr * INSN_SIZE;
		size_t nr_steps = arm64__decode_steps(steps, code->bytes + at, INSN_SIZE,
						      code->address + at);

		if (nr_steps && (steps[nr_steps - 1].written & bit_of(reg)))
			return nr_steps;
	}
	return 0;
}

/* What adr, or adrp and add, have put in @reg before instruction @nr; or 0. */
static u64 find_address(const struct code *code, size_t nr, int reg)
{
	struct effect step[MAX_INSN_STEPS];
	u64 address = 0;

	while (find_writer(code, &nr, reg, step) == 1 && step->kind == EFFECT_SUM &&
	       step->index == NO_REG) {
		address += step->displacement;
		if (step->is_relative)
			return address;
		reg = step->base;
	}
	return 0;
}

static u32 find_length(const struct code *code, size_t nr)
{
	for (size_t back = 1; back <= min(nr, MAX_GUARD_DISTANCE); back++) {
		u32 insn = insn_at(code, nr - back);

		if ((insn & 0x7fc00000) == 0x71000000) /* cmp or subs with a constant */
			return field(insn, 10, 12) + 1;
	}
	return 0;
}

bool arm64__decode_switch(struct jump_table *table, const u8 *bytes, size_t size, u64 address)
{
	struct code code = { bytes, address };
	struct effect steps[MAX_INSN_STEPS], sum;
	size_t nr = size / INSN_SIZE - 1, nr_steps;
	struct transfer load;
	int entry;

	nr_steps = find_writer(&code, &nr, reg_or_zero(insn_at(&code, nr), RN), steps);
	if (!nr_steps || steps[nr_steps - 1].kind != EFFECT_SUM)
		return false;
	sum = steps[nr_steps - 1];
	entry = nr_steps > 1 ? steps->base : sum.index;
	*table = (struct jump_table){ .base = find_address(&code, nr, sum.base),
				      .scale = sum.scale,
				      .is_signed = steps->extends_sign };
	if (!find_writer(&code, &nr, entry, steps) ||
	    !transfer__decode(&load, insn_at(&code, nr)) || load.index == NO_REG)
		return false;
	table->address = find_address(&code, nr, load.base);
	table->entry_size = load.size;
	table->is_signed |= load.extends_sign;
	table->nr = find_length(&code, nr);
	return table->base && table->address && table->entry_size <= sizeof(u32);
}
