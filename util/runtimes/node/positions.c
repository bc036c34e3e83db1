// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/node/positions.h"

#define IN_OTHER_FILE 1 /* as the positions of V8's own builtins are */
#define OFFSET_BITS   30
#define SITE_BITS     16
#define NR_PREFIXES   4 /* wide and extra wide, and the same with a breakpoint */
#define NR_WIDTHS     3

static const struct v8_position nowhere = { -1, -1 };

struct v8_position v8_position__unpack(u64 packed)
{
	if (packed & IN_OTHER_FILE)
		return nowhere;
	return (struct v8_position){ (s64)((packed >> 1) % (1ULL << OFFSET_BITS)) - 1,
				     (s64)((packed >> (1 + OFFSET_BITS)) % (1ULL << SITE_BITS)) -
					     1 };
}

/* Each entry is a step in the code, which begins at -1, and a signed change of the position. */
struct v8_position v8_position__at(const struct v8_layout *layout, struct cursor table,
				   bool is_whole, s64 offset)
{
	struct v8_position found = nowhere;
	u64 code = 0, packed = 0;

	while (table.left) {
		u64 step = cursor__varint(&table), change = cursor__varint(&table);

		if (table.overrun)
			return nowhere;
		code += (u32)step >> layout->step_flags;
		if ((s64)code - 1 > offset)
			return found;
		packed += (change >> 1) ^ -(change & 1);
		found = v8_position__unpack(packed);
	}
	return is_whole ? found : nowhere;
}

/* Takes one bytecode, with its prefix. Returns false if it is none. */
static bool skip_bytecode(const struct v8_layout *layout, size_t nr_codes, struct cursor *bytecode)
{
	size_t width = 0;
	u8 code = 0;

	if (cursor__read(bytecode, &code) && code < NR_PREFIXES) {
		width = 1 + code % 2;
		cursor__read(bytecode, &code);
	}
	if (code >= nr_codes)
		return false;
	cursor__take(bytecode, layout->bytecode_sizes[width * nr_codes + code] - 'a' - 1);
	return !bytecode->overrun;
}

/* The two must end together, which they would not if the sizes were another version's. */
s64 v8_bytecode__at(const struct v8_layout *layout, struct cursor bytecode, struct cursor table,
		    u64 offset)
{
	size_t nr_codes = strlen(layout->bytecode_sizes) / NR_WIDTHS, size = bytecode.left;
	u64 end = cursor__varint(&table); /* of the prologue */
	s64 found = -1;

	while (table.left) {
		u64 start = end;

		end += cursor__varint(&table);
		if (start < offset && offset <= end)
			found = (s64)(size - bytecode.left);
		if (table.overrun || !skip_bytecode(layout, nr_codes, &bytecode))
			return -1;
	}
	return bytecode.left ? -1 : found;
}
