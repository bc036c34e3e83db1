// SPDX-License-Identifier: GPL-2.0-only
#include "model/patterns.h"

#include <ctype.h>
#include <string.h>

/* The offset that may have been added to a poison of 32 bits. */
#define MAX_FIELD_OFFSET 256

static u32 poison_in(u64 value)
{
	static const u32 poisons[] = { 0x5a5a5a5a, 0xa5a5a5a5, 0x6b6b6b6b, 0xdddddddd, 0xcdcdcdcd,
				       0xaaaaaaaa, 0xfefefefe, 0xbebebebe, 0xe5e5e5e5, 0xdeadbeef,
				       0xdeadc0de, 0xbaadf00d, 0xfeeefeee };

	for (size_t i = 0; i < ARRAY_SIZE(poisons); i++) {
		if (value >> 32 == poisons[i] || value - poisons[i] < MAX_FIELD_OFFSET)
			return poisons[i];
	}
	return value >> 48 == 0xdead ? 0xdead : 0;
}

static bool is_text(u64 value)
{
	char bytes[sizeof(value) + 1] = "";
	size_t printable = 0;

	memcpy(bytes, &value, sizeof(value));
	while (isprint((u8)bytes[printable]))
		printable++;
	if (printable != strlen(bytes))
		return false;
	/* Six characters make a canonical address; the heap's begin with U or V. */
	return printable > 6 || (printable == 6 && !(value >> 48) && !strchr("UV", bytes[5]));
}

struct pattern pattern__of(u64 value)
{
	if (poison_in(value))
		return (struct pattern){ PATTERN_POISON, poison_in(value) };
	if (is_text(value))
		return (struct pattern){ PATTERN_TEXT };
	if (value && value != ~0ULL && value == (u8)value * 0x0101010101010101ULL)
		return (struct pattern){ PATTERN_REPEATED_BYTE };
	return (struct pattern){};
}
