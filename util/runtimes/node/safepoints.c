// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/node/safepoints.h"

#define MAX_OPERANDS 6

/* The first two opcodes begin a frame of the interpreter, and the last repeats earlier ones. */
enum { NR_INTERPRETED = 2, BEGIN = 14, BEGIN_WITH_FEEDBACK };

struct safepoints_header {
	u32 nr_slots, nr_entries;
	u32 has_exits : 1, registers_size : 3, offset_size : 3, exit_size : 3;
	u32 nr_tagged;
};

struct operation {
	size_t opcode;
	u64 operands[MAX_OPERANDS];
};

static u64 take_number(struct cursor *from, size_t size)
{
	u64 number = 0;

	cursor__copy(from, &number, size);
	return number;
}

/* An entry has its exit's number and offset plus one, so that 0 is none. */
s64 v8_safepoints__find(struct cursor table, u64 offset)
{
	struct safepoints_header header;

	if (!cursor__read(&table, &header) || !header.has_exits)
		return -1;
	for (u32 i = 0; i < header.nr_entries && !table.overrun; i++) {
		u64 returns_to = take_number(&table, header.offset_size);
		u64 exit = take_number(&table, header.exit_size);
		u64 exit_offset = take_number(&table, header.offset_size);

		if (cursor__take(&table, 1 + header.registers_size) &&
		    (returns_to == offset || exit_offset == offset + 1))
			return (s64)exit - 1;
	}
	return -1;
}

/* A byte beyond the last opcode is short for that, with its operand. */
static bool take_operation(const char *operands, struct cursor *from, struct operation *to)
{
	size_t nr_opcodes = strlen(operands);
	u8 opcode;

	if (!cursor__read(from, &opcode))
		return false;
	*to = (struct operation){ opcode };
	if (to->opcode >= nr_opcodes)
		*to = (struct operation){ nr_opcodes - 1, { to->opcode - nr_opcodes } };
	else
		for (int i = 0; i < min(operands[to->opcode] - 'a', MAX_OPERANDS); i++)
			to->operands[i] = cursor__varint(from);
	return !from->overrun;
}

static bool is_begin(const struct operation *operation)
{
	return operation->opcode == BEGIN || operation->opcode == BEGIN_WITH_FEEDBACK;
}

static bool begin_at(const char *operands, struct cursor *all, size_t start,
		     struct operation *begin)
{
	cursor__take(all, start);
	return take_operation(operands, all, begin) && is_begin(begin);
}

/* Its lowest bit is its sign. */
static s64 signed_operand(const struct operation *operation, int nr)
{
	s64 size = (u32)operation->operands[nr] >> 1;

	return operation->operands[nr] & 1 ? -size : size;
}

/* A translation may repeat what an earlier one has at the same places, so the two go in step. */
size_t v8_translation__read(const struct v8_layout *layout, struct cursor all, size_t start,
			    struct v8_translated frames[MAX_TRANSLATED])
{
	const char *operands = layout->translation_operands;
	struct operation now, earlier;
	struct cursor basis = all;
	u64 nr_repeated = 0;
	size_t nr = 0;

	if (!begin_at(operands, &all, start, &now) ||
	    !begin_at(operands, &basis, start - now.operands[0], &earlier))
		return 0;
	while (nr_repeated || all.left) {
		bool has_earlier = take_operation(operands, &basis, &earlier);

		if (!nr_repeated && !take_operation(operands, &all, &now))
			return 0;
		if (!nr_repeated && is_begin(&now))
			break;
		if (!nr_repeated && !operands[now.opcode + 1])
			nr_repeated = now.operands[0];
		if (nr_repeated) {
			if (!has_earlier)
				return 0;
			now = earlier;
			nr_repeated--;
		}
		if (now.opcode >= NR_INTERPRETED)
			continue;
		if (nr == MAX_TRANSLATED)
			return 0;
		frames[nr++] = (struct v8_translated){ signed_operand(&now, 0),
						       signed_operand(&now, 1),
						       signed_operand(&now, 2) };
	}
	return nr;
}
