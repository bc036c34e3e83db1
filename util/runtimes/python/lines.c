// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/python/lines.h"

#include <limits.h>

#include "runtimes/python/layout.h"

#define CODE_UNIT    2
#define NO_LINE_3_10 (-128)

/* The forms of an entry since 3.11. Those before the first stay on their line. */
enum { FORM_SAME_LINE = 10, FORM_NO_COLUMNS = 13, FORM_LONG, FORM_NO_LINE };

#define STARTS_ENTRY 0x80
#define MORE_DIGITS  0x40

/* 3.9: each pair says how much further on the line changes, and by how much. */
static s64 search_steps(struct cursor table, s64 line, s64 position, bool is_whole)
{
	const u8 *pair;

	while ((pair = cursor__take(&table, 2))) {
		position -= pair[0];
		if (position < 0)
			return line;
		line += (signed char)pair[1];
	}
	return is_whole ? line : 0;
}

/* 3.10: each pair is a range of bytecode, and how its line differs from the last. */
static s64 search_ranges(struct cursor table, s64 line, s64 position)
{
	const u8 *pair;

	while ((pair = cursor__take(&table, 2))) {
		bool has_line = (signed char)pair[1] != NO_LINE_3_10;

		line += has_line ? (signed char)pair[1] : 0;
		position -= pair[0];
		if (position < 0)
			return has_line ? line : 0;
	}
	return 0;
}

/* Six bits a byte, lowest first, with the sign in the lowest. */
static s64 read_change(struct cursor *table)
{
	u8 byte = MORE_DIGITS;
	s64 value = 0;

	for (int shift = 0; (byte & MORE_DIGITS) && shift < 36; shift += 6) {
		cursor__read(table, &byte);
		value |= (s64)(byte & (MORE_DIGITS - 1)) << shift;
	}
	return value & 1 ? -(value >> 1) : value >> 1;
}

/* Since 3.11: an entry has its form and length in one byte, and its columns last. */
static s64 search_locations(struct cursor table, s64 line, s64 position)
{
	u8 head;

	while (cursor__read(&table, &head)) {
		int form = head >> 3 & 15, nr_units = (head & 7) + 1;

		if (!(head & STARTS_ENTRY))
			continue;
		if (form == FORM_NO_COLUMNS || form == FORM_LONG)
			line += read_change(&table);
		else if (form > FORM_SAME_LINE && form < FORM_NO_COLUMNS)
			line += form - FORM_SAME_LINE;
		position -= (s64)nr_units * CODE_UNIT;
		if (position < 0)
			return form == FORM_NO_LINE || table.overrun ? 0 : line;
	}
	return 0;
}

u32 python__line_of(const struct invocation *invocation, struct cursor table)
{
	s64 line = invocation->first_line, position = invocation->position;

	if (position < 0)
		return line;
	if (invocation->version >= PYTHON_VERSION(3, 11))
		line = search_locations(table, line, position);
	else if (invocation->version == PYTHON_VERSION(3, 10))
		line = search_ranges(table, line, position);
	else
		line = search_steps(table, line, position, table.left == invocation->lines.size);
	return line > 0 && line <= INT_MAX ? line : 0;
}
