/* SPDX-License-Identifier: GPL-2.0-only */
/* Where one version of CPython keeps what a traceback needs. */
#ifndef SEGVMON_RUNTIMES_PYTHON_LAYOUT_H
#define SEGVMON_RUNTIMES_PYTHON_LAYOUT_H

#include "base/types.h"

#define PYTHON_VERSION(major, minor) ((major) << 8 | (minor))

/*
 * Offsets in bytes, unless said otherwise. One that a version lacks is left out. Those that a
 * shape tests are signed, as its own are.
 */
struct python_layout {
	u16 version;

	/* PyThreadState. It has the innermost frame, or else a _PyCFrame that has. */
	short thread_id;
	u16 thread_frame, thread_cframe;
	/* A _PyCFrame lies in the native frame of each run of the interpreter's loop. */
	u16 cframe_frame, cframe_previous;

	/* A frame. Its position is an index if it is an object, and else a pointer. */
	short frame_code;
	u16 frame_previous, frame_position;
	u16 frame_size, position_unit; /* if it is an object; the latter in bytes */
	u16 frame_is_entry, frame_owner;
	u16 frame_copy; /* which thread's copy of the bytecode it runs */
	u16 owner_generator, owner_native; /* values; from the latter on, a frame is a marker */

	/* PyCodeObject. */
	u16 code_size, code_name, code_file, code_lines, code_first_line;
	u16 code_start, code_first_traceable, code_copies, copies_first;

	/* Any object, a type, bytes and a string. */
	short object_type, type_size, string_state;
	u16 object_length, bytes_data, ascii_data, compact_data;
	u16 kind_bit, compact_bit, ascii_bit; /* in the state */
};

#endif
