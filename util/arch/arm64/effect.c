// SPDX-License-Identifier: GPL-2.0-only
/* Breaks an instruction into steps, each of which does one thing with the general registers. */
#include "arch/arm64/decode.h"
#include "arch/arm64/transfer.h"

/* No instruction names these two, so they can hold what one step hands to the next. */
#define TEMPORARY	ARM64_ORIG_X0
#define OTHER_TEMPORARY ARM64_SYSCALL

#define MAX_SHIFT 16

struct steps {
	struct effect *at;
	size_t nr;
	u32 insn;
	u64 address;
};

static u8 width_of(const struct steps *s)
{
	return field(s->insn, 31, 1) ? WORD_SIZE : sizeof(u32);
}

static struct effect *add_step(struct steps *s, enum effect_kind kind, int to)
{
	bool is_discarded = to == NO_REG && (kind == EFFECT_SUM || kind == EFFECT_MASK);

	s->at[s->nr] = (struct effect){ is_discarded ? EFFECT_OTHER : kind,
					s->address,
					.part = s->nr,
					.size = width_of(s),
					.width = width_of(s),
					.to = to,
					.from = NO_REG,
					.base = NO_REG,
					.index = NO_REG,
					.written = bit_of(to) };
	return &s->at[s->nr++];
}

static struct effect *add_sum(struct steps *s, int to, int base, int index, s32 scale)
{
	struct effect *sum = add_step(s, EFFECT_SUM, to);

	sum->base = base;
	sum->index = index;
	sum->scale = scale;
	return sum;
}

static struct effect *add_widening(struct steps *s, int to, int from, struct extension extension)
{
	struct effect *step = add_sum(s, to, from, NO_REG, 0);

	step->size = extension.size;
	step->extends_sign = extension.is_signed;
	return step;
}

/* Returns the register that then has @reg's value, widened. */
static int widen(struct steps *s, int reg, struct extension extension, int temporary)
{
	if (extension.size == WORD_SIZE || reg == NO_REG)
		return reg;
	add_widening(s, temporary, reg, extension)->width = WORD_SIZE;
	return temporary;
}

static void something_else(struct steps *s)
{
	add_step(s, EFFECT_OTHER, reg_or_zero(s->insn, RD));
}

static void nothing_of_note(struct steps *s)
{
	add_step(s, EFFECT_OTHER, NO_REG);
}

static void add_vector_length(struct steps *s)
{
	add_step(s, EFFECT_OTHER, reg_or_sp(s->insn, RD));
}

static void page_address(struct steps *s)
{
	s64 offset = signed_field(s->insn, 5, 19) * 4 + field(s->insn, 29, 2);
	struct effect *step = add_step(s, EFFECT_SUM, reg_or_zero(s->insn, RD));

	step->size = step->width = WORD_SIZE;
	step->is_relative = true;
	step->displacement = (s64)(field(s->insn, 31, 1) ? ((s->address >> 12) + offset) << 12 :
							   s->address + offset);
}

static s32 sign_of(const struct steps *s)
{
	return field(s->insn, 30, 1) ? -1 : 1;
}

/* One that sets the flags cannot write the stack pointer. */
static int destination_of_sum(const struct steps *s)
{
	return field(s->insn, 29, 1) ? reg_or_zero(s->insn, RD) : reg_or_sp(s->insn, RD);
}

static void add_constant(struct steps *s)
{
	s64 constant = (s64)field(s->insn, 10, 12) << 12 * field(s->insn, 22, 1);

	add_sum(s, destination_of_sum(s), reg_or_sp(s->insn, RN), NO_REG, 0)->displacement =
		sign_of(s) * constant;
}

static void add_shifted(struct steps *s)
{
	u32 shift = field(s->insn, 10, 6);

	if (shift > MAX_SHIFT || (shift && field(s->insn, 22, 2)))
		something_else(s);
	else
		add_sum(s, reg_or_zero(s->insn, RD), reg_or_zero(s->insn, RN),
			reg_or_zero(s->insn, RM), sign_of(s) * (1 << shift));
}

static void add_extended(struct steps *s)
{
	int index = widen(s, reg_or_zero(s->insn, RM), extension__of(field(s->insn, 13, 3)),
			  TEMPORARY);

	add_sum(s, destination_of_sum(s), reg_or_sp(s->insn, RN), index,
		sign_of(s) * (1 << field(s->insn, 10, 3)));
}

static void move_register(struct steps *s)
{
	add_sum(s, reg_or_zero(s->insn, RD), reg_or_zero(s->insn, RM), NO_REG, 0);
}

static void move_constant(struct steps *s)
{
	u64 constant = (u64)field(s->insn, 5, 16) << 16 * field(s->insn, 21, 2);

	add_step(s, EFFECT_SUM, reg_or_zero(s->insn, RD))->displacement =
		(s64)(field(s->insn, 30, 1) ? constant : ~constant);
}

/* A run of ones, rotated within an element that then repeats. */
static u64 bit_pattern_of(u32 insn)
{
	u32 lengths = field(insn, 22, 1) << 6 | (~field(insn, 10, 6) & 63);
	u32 size = 1U << (31 - __builtin_clz(lengths | 1));
	u32 nr_ones = field(insn, 10, 6) % size + 1, rotation = field(insn, 16, 6) % size;
	u64 pattern = 0;

	for (u32 bit = 0; bit < 64; bit++)
		pattern |= (u64)((bit + rotation) % size < nr_ones) << bit;
	return pattern;
}

static void logic_with_constant(struct steps *s)
{
	enum { AND, OR, XOR, AND_WITH_FLAGS } operation = field(s->insn, 29, 2);
	int to = operation == AND_WITH_FLAGS ? reg_or_zero(s->insn, RD) : reg_or_sp(s->insn, RD);
	int from = reg_or_zero(s->insn, RN);
	struct effect *step;

	if (operation == AND || operation == AND_WITH_FLAGS)
		step = add_step(s, EFFECT_MASK, to);
	else
		step = add_step(s, from == NO_REG ? EFFECT_SUM : EFFECT_OTHER, to);
	step->from = from;
	step->displacement = (s64)bit_pattern_of(s->insn);
}

/* Of sbfm and ubfm, the forms that widen a number, shift it left, or do both. */
static void move_bits(struct steps *s)
{
	u32 bits = 8 * width_of(s), rotation = field(s->insn, 16, 6),
	    kept = field(s->insn, 10, 6) + 1;
	u32 shift = (bits - rotation) % bits;
	struct extension extension = { kept / 8, !field(s->insn, 30, 1) };
	int to = reg_or_zero(s->insn, RD), from = reg_or_zero(s->insn, RN);
	bool is_number = kept == 8 || kept == 16 || kept == 32;

	if (!rotation && is_number)
		add_widening(s, to, from, extension);
	else if (shift > MAX_SHIFT || kept > rotation || (kept != rotation && !is_number))
		something_else(s);
	else
		add_sum(s, to, NO_REG,
			kept == rotation ? from : widen(s, from, extension, TEMPORARY), 1 << shift);
}

static void multiply_and_add(struct steps *s)
{
	struct extension extension = { field(s->insn, 21, 1) ? sizeof(u32) : WORD_SIZE,
				       !field(s->insn, 23, 1) };
	int first = widen(s, reg_or_zero(s->insn, RN), extension, TEMPORARY);
	int second = widen(s, reg_or_zero(s->insn, RM), extension, OTHER_TEMPORARY);

	add_sum(s, TEMPORARY, first, second, 0)->kind = EFFECT_PRODUCT;
	add_sum(s, reg_or_zero(s->insn, RD), reg_or_zero(s->insn, RA), TEMPORARY,
		field(s->insn, 15, 1) ? -1 : 1);
}

static void select_register(struct steps *s)
{
	struct effect *step = add_step(s, EFFECT_SELECT, reg_or_zero(s->insn, RD));

	step->from = reg_or_zero(s->insn, RN);
	step->base = reg_or_zero(s->insn, RM);
}

static void read_thread_pointer(struct steps *s)
{
	add_step(s, EFFECT_SUM, reg_or_zero(s->insn, RD))->is_thread_local = true;
}

static void padding(struct steps *s)
{
	add_step(s, EFFECT_NONE, NO_REG);
}

static void stop(struct steps *s)
{
	add_step(s, EFFECT_STOP, NO_REG);
}

static void system_call(struct steps *s)
{
	add_step(s, EFFECT_OTHER, 0);
}

static struct effect *add_branch(struct steps *s, bool is_call)
{
	struct effect *step = add_step(s, is_call ? EFFECT_CALL : EFFECT_JUMP, NO_REG);

	step->size = step->width = WORD_SIZE;
	step->written = is_call ? bit_of(ARM64_LR) : 0;
	return step;
}

static void branch(struct steps *s)
{
	add_branch(s, field(s->insn, 31, 1))->target = s->address +
						       signed_field(s->insn, 0, 26) * INSN_SIZE;
}

static void branch_if(struct steps *s)
{
	bool tests_bit = (s->insn & 0x7e000000) == 0x36000000;

	add_step(s, EFFECT_BRANCH, NO_REG)->target =
		s->address + signed_field(s->insn, 5, tests_bit ? 14 : 19) * INSN_SIZE;
}

static void branch_to_register(struct steps *s)
{
	enum { JUMP, CALL } kind = field(s->insn, 21, 3);

	if (kind == JUMP || kind == CALL)
		add_branch(s, kind == CALL)->base = reg_or_zero(s->insn, RN);
	else
		add_step(s, EFFECT_RETURN, NO_REG);
}

static void add_access(struct steps *s, const struct transfer *t, int index, u32 nr)
{
	bool loads = t->access == MAPPING_READ;
	struct effect *step = add_sum(s, loads ? t->regs[nr] : NO_REG, t->base, index, t->scale);

	step->kind = !loads ? EFFECT_STORE : step->to == NO_REG ? EFFECT_OTHER : EFFECT_LOAD;
	step->from = loads || !t->is_plain ? NO_REG : t->regs[nr];
	step->in_memory = true;
	step->size = t->size ?: WORD_SIZE;
	step->width = t->width;
	step->extends_sign = t->extends_sign;
	step->is_relative = t->base == NO_REG;
	step->displacement = t->displacement + (s64)nr * t->size +
			     (step->is_relative ? (s64)s->address : 0);
}

static void transfer_memory(struct steps *s, const struct transfer *t)
{
	/* A load into the base itself must come last. */
	u32 first = t->count == 2 && t->regs[0] == t->base;
	int index = widen(s, t->index, t->extension, TEMPORARY);
	struct effect *step;

	if (!t->access || !t->has_address)
		nothing_of_note(s);
	for (u32 i = 0; i < t->count && t->access && t->has_address; i++)
		add_access(s, t, index, i ^ first);
	if (t->step) {
		step = add_sum(s, t->base, t->base, NO_REG, 0);
		step->size = step->width = WORD_SIZE;
		step->displacement = t->step;
	} else if (!t->is_plain) {
		s->at[s->nr - 1].written |= t->written;
	}
}

/* The first that matches counts. What none matches writes no general register. */
static const struct {
	u32 mask, value;
	void (*decode)(struct steps *s);
} forms[] = {
	{ 0x1f000000, 0x10000000, page_address },
	{ 0x1f800000, 0x11000000, add_constant },
	{ 0x1f800000, 0x12000000, logic_with_constant },
	{ 0x3f800000, 0x12800000, move_constant },
	{ 0x3f800000, 0x13000000, move_bits },
	{ 0x1c000000, 0x10000000, something_else },

	{ 0x7fe0ffe0, 0x2a0003e0, move_register },
	{ 0x1f200000, 0x0b000000, add_shifted },
	{ 0x1fe00000, 0x0b200000, add_extended },
	{ 0x7fe00c00, 0x1a800000, select_register },
	{ 0x7fe00000, 0x1b000000, multiply_and_add },
	{ 0xff600000, 0x9b200000, multiply_and_add },
	{ 0x1fe00000, 0x1a400000, nothing_of_note }, /* ccmp */
	{ 0x0e000000, 0x0a000000, something_else },

	{ 0x7c000000, 0x14000000, branch },
	{ 0xff000000, 0x54000000, branch_if },
	{ 0x7c000000, 0x34000000, branch_if },
	{ 0xfe000000, 0xd6000000, branch_to_register },
	{ 0xffff0000, 0x00000000, stop },
	{ 0xffe0001f, 0xd4200000, stop },
	{ 0xffe0001f, 0xd4000001, system_call },
	{ 0xfffff01f, 0xd503201f, padding }, /* with bti, and the signing of return addresses */
	{ 0xffffffe0, 0xd53bd040, read_thread_pointer },
	{ 0xffe00000, 0xd5200000, something_else }, /* mrs */

	/* From a vector or floating-point register. */
	{ 0x5f26fc00, 0x1e220000, nothing_of_note },
	{ 0x5f27fc00, 0x1e270000, nothing_of_note },
	{ 0x5f20fc00, 0x1e200000, something_else },
	{ 0x5f3e0000, 0x1e180000, something_else },
	{ 0xbfe0ec00, 0x0e002c00, something_else },
	/* SVE's counts of elements. */
	{ 0xff20e000, 0x0420e000, something_else },
	{ 0xff20f800, 0x04205000, add_vector_length },
	{ 0xff3f8000, 0x25208000, something_else },
};

size_t arm64__decode_steps(struct effect steps[MAX_INSN_STEPS], const u8 *bytes, size_t size,
			   u64 address)
{
	struct steps s = { steps, .address = address };
	struct transfer transfer;
	size_t i = 0;

	if (address % INSN_SIZE || !read_insn(&s.insn, bytes, size))
		return 0;
	while (i < ARRAY_SIZE(forms) && (s.insn & forms[i].mask) != forms[i].value)
		i++;
	if (i < ARRAY_SIZE(forms))
		forms[i].decode(&s);
	else if (transfer__decode(&transfer, s.insn))
		transfer_memory(&s, &transfer);
	else
		nothing_of_note(&s);
	steps[s.nr - 1].length = INSN_SIZE;
	return s.nr;
}

bool arm64__decode_effect(struct effect *effect, const u8 *bytes, size_t size, u64 address)
{
	struct effect steps[MAX_INSN_STEPS];
	size_t nr = arm64__decode_steps(steps, bytes, size, address);

	if (!nr)
		return false;
	*effect = steps[nr - 1];
	effect->kind = nr == 1 ? effect->kind : EFFECT_OTHER;
	for (size_t i = 0; i < nr; i++)
		effect->written |= steps[i].written;
	effect->written &= ~(bit_of(TEMPORARY) | bit_of(OTHER_TEMPORARY));
	return true;
}
