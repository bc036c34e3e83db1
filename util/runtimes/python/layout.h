/* SPDX-License-Identifier: GPL-2.0-only */
/* Where one version of CPython keeps what a traceback needs, for the BPF programs. */
#ifndef SEGVMON_RUNTIMES_PYTHON_LAYOUT_H
#define SEGVMON_RUNTIMES_PYTHON_LAYOUT_H

#include <linux/types.h>

#define PYTHON_VERSION(major, minor) ((major) << 8 | (minor))

/* Offsets in bytes, unless said otherwise. One that a version lacks is left out. */
struct python_layout {
	__u16 version;

	/* PyThreadState. It has the innermost frame, or else a _PyCFrame that has. */
	__u16 thread_id, thread_frame, thread_cframe;
	/* A _PyCFrame lies in the native frame of each run of the interpreter's loop. */
	__u16 cframe_frame, cframe_previous;

	/* A frame. Its position is an index if it is an object, and else a pointer. */
	__u16 frame_previous, frame_code, frame_position;
	__u16 frame_size, position_unit; /* if it is an object; the latter in bytes */
	__u16 frame_is_entry, frame_owner;
	__u16 frame_copy; /* which thread's copy of the bytecode it runs */
	__u16 owner_generator, owner_native; /* values; from the latter on, a frame is a marker */

	/* PyCodeObject. */
	__u16 code_size, code_name, code_file, code_lines, code_first_line;
	__u16 code_start, code_first_traceable, code_copies, copies_first;

	/* Any object, a type, bytes and a string. */
	__u16 object_type, type_size, object_length, bytes_data;
	__u16 string_state, ascii_data, compact_data;
	__u16 kind_bit, compact_bit, ascii_bit; /* in the state */
};

#endif
