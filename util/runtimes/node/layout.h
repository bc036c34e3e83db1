/* SPDX-License-Identifier: GPL-2.0-only */
/* Where V8, as node builds it, keeps what a stack trace needs. All offsets are in bytes. */
#ifndef SEGVMON_RUNTIMES_NODE_LAYOUT_H
#define SEGVMON_RUNTIMES_NODE_LAYOUT_H

#include "base/types.h"

#define V8_VERSION(major, minor) ((major) << 8 | (minor))

/* What is the same in every version. A small integer is in the upper half of its word. */
enum {
	ISOLATE_SELF = 8,

	/* From a frame pointer. A frame that is no function's has a marker for its context. */
	FRAME_RETURN = 8,
	FRAME_CONTEXT = -8,
	FRAME_FUNCTION = -16,
	FRAME_BYTECODE = -32,
	FRAME_OFFSET = -40, /* in the bytecode, while it is interpreted */
	ENTRY_NEXT_X86 = -64, /* in an entry frame: the exit frame before it, or 0 */
	ENTRY_NEXT_ARM64 = -24,

	MAP_INSTANCE_TYPE = 12, /* each object begins with its map */
	ANY_LENGTH = 12, /* of a string or an array */
	ANY_DATA = 16,
	STRING_FIRST = 16, /* of a string that is made of others */
	STRING_SECOND = 24, /* or where in the first it begins; or an external one's characters */
	SCRIPT_SOURCE = 8,
	SCRIPT_NAME = 16,
	SCRIPT_FIRST_LINE = 24,
	SCOPE_NR_LOCALS = 24,
	SCOPE_RANGE = 32, /* if its header is long enough */
	STREAM_CODE = 8,
	STREAM_SIZE = 24, /* of the code and of the tables after it, where its header has that */
	CODE_STREAM = 32,
	CODE_START = 40,
};

enum { ENTRY_MARKER = 2, CONSTRUCT_ENTRY_MARKER = 4, LEAST_OTHER_MARKER = 6, MARKER_LIMIT = 128 };

/* A string's type. */
enum {
	STRING_FORM = 7, /* one with an odd form is made of others */
	STRING_SEQUENTIAL = 0,
	STRING_JOINED = 1,
	STRING_EXTERNAL = 2,
	STRING_SLICED = 3,
	STRING_IS_NARROW = 8,
	STRING_IS_UNCACHED = 16,
	STRING_TYPE_LIMIT = 128,
};

#define NR_FUNCTION_TYPES 17
#define MAX_LISTED_LOCALS 75 /* from so many on, a scope has their names in a table apart */
#define CODE_KIND	  15 /* in its flags; the kinds after baseline are optimised */
#define CODE_ALIGNMENT	  32
#define CODE_SEARCH	  1536 /* places before a return address, for the start of its code */
#define MAX_NAME_LENGTH	  1024
#define MAX_TABLE_SIZE	  (32 * KiB)

struct v8_layout {
	u16 version;
	u16 exit_frame, first_entry; /* in the isolate; each is null unless JavaScript is running */
	u16 function_type, shared_type, scope_type, script_type, debug_type, bytecode_type,
		code_type;

	u16 function_shared; /* a SharedFunctionInfo is what all closures of a function share */
	u16 shared_name, shared_script;
	u16 debug_script; /* if a debugger's object can take the script's place */
	u16 scope_header; /* in words, less the map */
	u16 bytecode_data, bytecode_positions;
	u16 step_flags; /* bits, in a table of positions */

	u16 stream_header; /* lies before compiled code, and points to its Code */
	u16 code_flags, code_size, baseline_kind;
	/* Baseline code's bytecode and offsets; or else deoptimisation data and positions. */
	u16 code_data, code_table;
	u16 literals_index, sites_index; /* in deoptimisation data */

	/* Each as a letter from 'a': for each bytecode, then when wide, then when extra wide. */
	const char *bytecode_sizes;
	/* Likewise how many each opcode of a translation has; NULL if those are not understood. */
	const char *translation_operands;
};

#define NR_V8_LAYOUTS 5
extern const struct v8_layout v8_layouts[NR_V8_LAYOUTS];

#endif
