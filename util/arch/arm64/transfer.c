// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/transfer.h"

#include "model/codes.h"

#define READ_WRITE (MAPPING_READ | MAPPING_WRITE)

enum { POST_INDEX = 1, PRE_INDEX = 3 };

static u32 access_by(u32 is_load)
{
	return is_load ? MAPPING_READ : MAPPING_WRITE;
}

static void take_registers(struct transfer *t, u32 insn, u32 count)
{
	t->is_plain = true;
	t->count = count;
	t->width = t->width ?: max(t->size, sizeof(u32));
	for (u32 i = 0; i < count && !t->is_vector && t->access; i++) {
		t->regs[i] = reg_or_zero(insn, i ? RA : RD);
		t->written |= t->access == MAPPING_READ ? bit_of(t->regs[i]) : 0;
	}
}

static void take_offset(struct transfer *t, s64 offset, u32 mode)
{
	t->displacement = mode == POST_INDEX ? 0 : offset;
	if (mode != POST_INDEX && mode != PRE_INDEX)
		return;
	t->step = offset;
	t->written |= bit_of(t->base);
}

/* One register, whose size and direction are in two pairs of bits. */
static void take_single(struct transfer *t, u32 insn)
{
	u32 operation = field(insn, 22, 2);

	t->size = 1 << field(insn, 30, 2);
	t->access = access_by(t->is_vector ? operation & 1 : operation);
	if (t->is_vector && operation >= 2) {
		t->size = 16;
	} else if (operation >= 2) {
		t->extends_sign = true;
		t->width = operation == 2 ? WORD_SIZE : sizeof(u32);
		t->access = t->size == WORD_SIZE ? 0 : t->access;
	}
	take_registers(t, insn, 1);
}

static void scaled_offset(struct transfer *t, u32 insn)
{
	take_single(t, insn);
	t->displacement = (s64)field(insn, 10, 12) * t->size;
}

static void byte_offset(struct transfer *t, u32 insn)
{
	take_single(t, insn);
	take_offset(t, signed_field(insn, 12, 9), field(insn, 10, 2));
}

static void register_offset(struct transfer *t, u32 insn)
{
	take_single(t, insn);
	t->index = reg_or_zero(insn, RM);
	t->extension = extension__of(field(insn, 13, 3));
	t->scale = field(insn, 12, 1) ? t->size : 1;
}

static void literal(struct transfer *t, u32 insn)
{
	u32 operation = field(insn, 30, 2);

	t->base = NO_REG;
	t->displacement = signed_field(insn, 5, 19) * INSN_SIZE;
	t->access = operation == 3 ? 0 : MAPPING_READ;
	t->extends_sign = operation == 2 && !t->is_vector;
	t->size = t->extends_sign ? sizeof(u32) : sizeof(u32) << operation;
	t->width = t->extends_sign ? WORD_SIZE : 0;
	take_registers(t, insn, 1);
}

static void pair(struct transfer *t, u32 insn)
{
	u32 operation = field(insn, 30, 2);
	bool has_tag = operation == 1 && !t->is_vector && !field(insn, 22, 1);

	t->access = access_by(field(insn, 22, 1));
	t->extends_sign = operation == 1 && !t->is_vector && !has_tag;
	t->size = sizeof(u32) << (t->is_vector ? operation : operation / 2 + has_tag);
	t->width = t->extends_sign ? WORD_SIZE : 0;
	take_registers(t, insn, 2);
	take_offset(t, signed_field(insn, 15, 7) * (has_tag ? 16 : t->size), field(insn, 23, 2));
}

static void atomic(struct transfer *t, u32 insn)
{
	bool only_loads = field(insn, 12, 4) == 0xc;

	t->size = 1 << field(insn, 30, 2);
	t->access = only_loads ? MAPPING_READ : READ_WRITE;
	t->needs_alignment = true;
	t->written = bit_of(reg_or_zero(insn, RD));
	if (only_loads)
		take_registers(t, insn, 1);
}

/* Exclusive and ordered accesses, and compare-and-swap. */
static void ordered(struct transfer *t, u32 insn)
{
	bool is_shared = field(insn, 23, 1), is_double = field(insn, 21, 1);
	int status = reg_or_zero(insn, RM);

	t->size = 1 << field(insn, 30, 2);
	t->needs_alignment = true;
	if (is_double && (is_shared || !field(insn, 31, 1))) {
		t->access = READ_WRITE;
		t->size *= is_shared ? 1 : 8;
		t->written = bit_of(status) |
			     (is_shared ? 0 : bit_of(status) << 1 & ~bit_of(ARM64_SP));
		return;
	}
	t->access = access_by(field(insn, 22, 1));
	take_registers(t, insn, 1 + is_double);
	if (!is_shared && t->access == MAPPING_WRITE) {
		t->is_plain = false;
		t->written = bit_of(status);
	}
}

static void ordered_with_offset(struct transfer *t, u32 insn)
{
	take_single(t, insn);
	t->displacement = signed_field(insn, 12, 9);
	t->needs_alignment = true;
}

/* ld1 to ld4 and their stores: whole vectors, or one element of each. */
static void structures(struct transfer *t, u32 insn)
{
	static const u8 counts[16] = {
		[0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2
	};

	t->access = access_by(field(insn, 22, 1));
	if (!field(insn, 24, 1))
		t->size = counts[field(insn, 12, 4)] * (WORD_SIZE << field(insn, 30, 1));
	if (field(insn, 23, 1))
		t->written = bit_of(t->base);
}

static void zero_block(struct transfer *t, u32 insn)
{
	t->access = MAPPING_WRITE;
	t->is_vector = true;
	t->base = reg_or_zero(insn, RD);
}

/* SVE, SME, cache maintenance, tags, the copy instructions, and whatever comes later. */
static void opaque(struct transfer *t, u32 insn __maybe_unused)
{
	t->access = READ_WRITE;
	t->has_address = false;
}

static void unknown_transfer(struct transfer *t, u32 insn)
{
	opaque(t, insn);
	t->written = bit_of(reg_or_zero(insn, RD)) | bit_of(reg_or_zero(insn, RN)) |
		     bit_of(reg_or_zero(insn, RM));
}

/* The first that matches counts. */
static const struct {
	u32 mask, value;
	void (*decode)(struct transfer *t, u32 insn);
} forms[] = {
	{ 0x3b000000, 0x39000000, scaled_offset },
	{ 0x3b200000, 0x38000000, byte_offset },
	{ 0x3b200c00, 0x38200800, register_offset },
	{ 0x3f200c00, 0x38200000, atomic },
	{ 0x3b000000, 0x18000000, literal },
	{ 0x3a000000, 0x28000000, pair },
	{ 0x3f000000, 0x08000000, ordered },
	{ 0x3f200c00, 0x19000000, ordered_with_offset },
	{ 0xbe000000, 0x0c000000, structures },
	{ 0x0a000000, 0x08000000, unknown_transfer },
	{ 0xffffffe0, 0xd50b7420, zero_block },
	{ 0xfff80000, 0xd5080000, opaque },
	{ 0x9e000000, 0x84000000, opaque },
	{ 0xfe000000, 0xe0000000, opaque },
};

bool transfer__decode(struct transfer *t, u32 insn)
{
	*t = (struct transfer){ .count = 1,
				.regs = { NO_REG, NO_REG },
				.is_vector = field(insn, 26, 1),
				.base = reg_or_sp(insn, RN),
				.index = NO_REG,
				.extension.size = WORD_SIZE,
				.has_address = true };
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if ((insn & forms[i].mask) == forms[i].value) {
			forms[i].decode(t, insn);
			return true;
		}
	}
	return false;
}
