/* SPDX-License-Identifier: GPL-2.0-only */
/* A frame of an interpreter, as it lies in memory. Format 2 has these; a runtime's folder finds
 * them. */
#ifndef SEGVMON_MODEL_INVOCATION_H
#define SEGVMON_MODEL_INVOCATION_H

#include "base/types.h"

enum language {
	LANGUAGE_PYTHON = 1,
	LANGUAGE_RUBY,
	LANGUAGE_JAVA,
	LANGUAGE_PHP,
	LANGUAGE_JAVASCRIPT,
};

/* A string or a table in the target. */
struct script_text {
	u64 address;
	u32 size, width; /* in bytes: of it all, and of a character */
};

/* Unicode's two separators are among them. */
static inline bool is_line_break(u32 character)
{
	return character == '\n' || character == '\r' || (character | 1) == 0x2029;
}

enum invocation_flag {
	INVOCATION_ENTRY = 1 << 0, /* native code called it */
	INVOCATION_HIDDEN = 1 << 1, /* the language's own traceback leaves it out */
	INVOCATION_OUTERMOST = 1 << 2,
};

/* An interpreter's frame, as it was found. */
struct invocation {
	struct script_text name, file, lines;
	u64 anchor; /* of an entry: an address in the native frame that runs it, or 0 */
	s32 position; /* in its bytecode */
	u32 first_line;
	u16 language, version; /* whose layout it fitted */
	u16 depth; /* 0 is the innermost */
	u16 flags;
};

#endif
