/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walks a thread's frames in CPython. The interpreter keeps each thread's state under a pthread
 * key, whether or not the thread holds the GIL. Which layout it has is told by trying each, and
 * the reader confirms that against the binary.
 */
#ifndef SEGVMON_BPF_SKEL_PYTHON_BPF_H
#define SEGVMON_BPF_SKEL_PYTHON_BPF_H

#include "../runtimes/python/layout.h"
#include "memory.bpf.h"

#define THREAD_KEYS	   32
#define THREAD_STATE_WORDS 24 /* as far as any layout's thread_id */
#define MAX_BAD_KEYS	   2 /* each costs a kernel fault */
#define REFERENCE_TAGS	   3ULL
#define MAX_NAME_LENGTH	   1024
#define MAX_LINE_TABLE	   (64 * 1024ULL)

static const struct python_layout python_layouts[] = {
#include "../runtimes/python/layouts.h"
};

#define NR_PYTHON_LAYOUTS (sizeof(python_layouts) / sizeof(*python_layouts))

struct python_walk {
	u64 frame; /* the next; 0 if there is none */
	u64 cframe; /* of the run of the interpreter that has that frame */
	struct python_layout layout;
	u64 thread_pointer;
	u64 nr_bad_keys;
	u64 keys[2 * THREAD_KEYS]; /* the value of each is in an odd word, or in the first half */
	u64 state[THREAD_STATE_WORDS];
};

/* The low @size bytes of a number in the target. 0 if it is unreadable. */
static __always_inline u64 user_number(u64 address, const u32 size)
{
	u64 number = 0;

	bpf_probe_read_user(&number, size, (void *)address);
	return number;
}

/* The size of the objects of @object's type, which tells types and versions apart. */
__noinline u64 python_size_of_type(struct python_layout *layout, u64 object)
{
	u64 type;

	if (!layout || !is_user_pointer(object))
		return 0;
	type = user_word(object + layout->object_type);
	return is_user_pointer(type) ? user_word(type + layout->type_size) : 0;
}

/* Whether the frame only marks where native code called the interpreter. */
static __always_inline bool python_is_marker(const struct python_layout *layout, u64 frame)
{
	return layout->owner_native &&
	       user_number(frame + layout->frame_owner, 1) >= layout->owner_native;
}

/* The frame's code object, or 0 if it has none of this layout. */
static __always_inline u64 python_code_of(struct python_layout *layout, u64 frame)
{
	u64 code;

	if (layout->frame_size && python_size_of_type(layout, frame) != layout->frame_size)
		return 0;
	code = user_word(frame + layout->frame_code) & ~REFERENCE_TAGS;
	return python_size_of_type(layout, code) == layout->code_size ? code : 0;
}

static __always_inline u64 python_state_word(const struct python_walk *walk, u64 offset)
{
	u64 nr = offset / sizeof(u64);

	opaque(nr);
	return offset && nr < THREAD_STATE_WORDS ? walk->state[nr] : 0;
}

/* Whether walk->state is this thread's, in layout @nr, and has a frame. The walk then begins. */
__noinline int python_try_layout(struct python_walk *walk, u64 nr)
{
	struct python_layout *layout;
	u64 frame, first;

	opaque(nr);
	if (!walk || nr >= NR_PYTHON_LAYOUTS ||
	    walk->thread_pointer - python_state_word(walk, python_layouts[nr].thread_id) >=
		    PTHREAD_REACH)
		return false;
	layout = &walk->layout;
	*layout = python_layouts[nr];
	walk->cframe = python_state_word(walk, layout->thread_cframe);
	frame = python_state_word(walk, layout->thread_frame);
	if (!layout->thread_frame && is_user_pointer(walk->cframe))
		frame = user_word(walk->cframe + layout->cframe_frame);
	if (!is_user_pointer(frame))
		return false;
	first = python_is_marker(layout, frame) ? user_word(frame + layout->frame_previous) : frame;
	if (!is_user_pointer(first) || !python_code_of(layout, first))
		return false;
	walk->frame = frame;
	return true;
}

/* Returns whether the search is over. */
__noinline int python_try_key(struct python_walk *walk, u64 value)
{
	if (!walk || !is_user_pointer(value))
		return false;
	if (bpf_probe_read_user(walk->state, sizeof(walk->state), (void *)value))
		return ++walk->nr_bad_keys >= MAX_BAD_KEYS;
	for (u32 nr = 0; nr < NR_PYTHON_LAYOUTS; nr++) {
		if (python_try_layout(walk, nr))
			return true;
	}
	return false;
}

/* glibc has a generation before each value, which is odd while the key is in use. */
__noinline int python_try_glibc(struct python_walk *walk)
{
	u64 keys = walk ? arch_glibc_keys(walk->thread_pointer) : 0;

	if (!walk || !keys || bpf_probe_read_user(walk->keys, sizeof(walk->keys), (void *)keys))
		return false;
	for (u32 i = 0; i < 2 * THREAD_KEYS; i += 2) {
		if ((walk->keys[i] & 1) && python_try_key(walk, walk->keys[i + 1]))
			return true;
	}
	return false;
}

__noinline int python_try_musl(struct python_walk *walk)
{
	u64 thread = walk ? walk->thread_pointer - MUSL_THREAD_BELOW : 0, keys;

	if (!walk || user_word(thread) != thread)
		return false;
	keys = user_word(thread + MUSL_THREAD_KEYS);
	if (!is_user_pointer(keys) ||
	    bpf_probe_read_user(walk->keys, THREAD_KEYS * sizeof(u64), (void *)keys))
		return false;
	for (u32 i = 0; i < THREAD_KEYS; i++) {
		if (python_try_key(walk, walk->keys[i]))
			return true;
	}
	return false;
}

/* Sets walk->frame, if the thread with @thread_pointer is running Python. */
static __always_inline void python_begin(struct python_walk *walk, u64 thread_pointer)
{
	walk->frame = walk->nr_bad_keys = 0;
	walk->thread_pointer = thread_pointer;
	if (is_user_pointer(thread_pointer) && !python_try_glibc(walk))
		python_try_musl(walk);
}

/* Says where the characters of the str at @object are. A code object's are always compact. */
__noinline int python_find_string(struct script_text *text, struct python_layout *layout,
				  u64 object)
{
	u64 state, length;

	if (!text || !layout || !is_user_pointer(object))
		return 0;
	state = user_number(object + layout->string_state, sizeof(u32));
	length = user_word(object + layout->object_length);
	if (!(state >> layout->compact_bit & 1) || length > MAX_NAME_LENGTH)
		return 0;
	text->address = object + (state >> layout->ascii_bit & 1 ? layout->ascii_data :
								   layout->compact_data);
	text->width = state >> layout->kind_bit & 7;
	text->size = length * text->width;
	return 0;
}

__noinline int python_describe_code(struct invocation *to, struct python_layout *layout, u64 code)
{
	u64 lines, size;

	if (!to || !layout)
		return 0;
	python_find_string(&to->name, layout, user_word(code + layout->code_name));
	python_find_string(&to->file, layout, user_word(code + layout->code_file));
	to->first_line = user_number(code + layout->code_first_line, sizeof(u32));
	lines = user_word(code + layout->code_lines);
	size = is_user_pointer(lines) ? user_word(lines + layout->object_length) : 0;
	to->lines.address = lines + layout->bytes_data;
	to->lines.size = size < MAX_LINE_TABLE ? size : MAX_LINE_TABLE;
	to->lines.width = 1;
	return 0;
}

/* Where the frame is in its bytecode, in bytes. */
__noinline int python_position(struct python_layout *layout, u64 frame, u64 code)
{
	u64 start, copy;

	if (!layout)
		return 0;
	if (layout->position_unit)
		return (s32)user_number(frame + layout->frame_position, sizeof(s32)) *
		       layout->position_unit;
	start = code + layout->code_start;
	if (layout->code_copies) {
		copy = user_number(frame + layout->frame_copy, sizeof(u32));
		start = user_word(user_word(code + layout->code_copies) + layout->copies_first +
				  copy * sizeof(u64));
	}
	return (s32)(user_word(frame + layout->frame_position) - start);
}

/* A traceback leaves out a frame that has not got to its first line, as some never do. */
static __always_inline bool python_is_incomplete(const struct python_layout *layout, u64 frame,
						 u64 code, s64 position)
{
	return layout->code_first_traceable &&
	       user_number(frame + layout->frame_owner, 1) != layout->owner_generator &&
	       position < 2 * (s64)user_number(code + layout->code_first_traceable, sizeof(u32));
}

static __always_inline bool python_is_entry(const struct python_layout *layout, u64 frame)
{
	return layout->frame_size ||
	       (layout->frame_is_entry && user_number(frame + layout->frame_is_entry, 1));
}

/* Fills in @to, which is all zeros, from the next frame. Returns false if that is no frame. */
__noinline int python_step(struct python_walk *walk, struct invocation *to)
{
	struct python_layout *layout;
	u64 frame, code;

	if (!walk || !to || !is_user_pointer(walk->frame))
		return false;
	layout = &walk->layout;
	frame = walk->frame;
	to->language = LANGUAGE_PYTHON;
	to->version = layout->version;
	if (bpf_probe_read_user(&walk->frame, sizeof(u64),
				(void *)(frame + layout->frame_previous)))
		return false;
	if (!walk->frame)
		to->flags |= INVOCATION_OUTERMOST;
	if (python_is_marker(layout, frame)) {
		to->flags |= INVOCATION_HIDDEN | INVOCATION_ENTRY;
		to->anchor = frame;
		return true;
	}
	code = python_code_of(layout, frame);
	if (!code)
		return false;
	to->position = python_position(layout, frame, code);
	if (python_is_incomplete(layout, frame, code, to->position))
		to->flags |= INVOCATION_HIDDEN;
	else
		python_describe_code(to, layout, code);
	if (python_is_entry(layout, frame)) {
		to->flags |= INVOCATION_ENTRY;
		to->anchor = walk->cframe;
		walk->cframe = walk->cframe ? user_word(walk->cframe + layout->cframe_previous) : 0;
	}
	return true;
}

#endif
