// SPDX-License-Identifier: GPL-2.0-only
/*
 * The interpreter keeps each thread's state under a pthread key, or since 3.15 in a thread-local
 * variable, whether or not the thread holds the GIL.
 * Which layout it has is told by the size of its code objects.
 */
#include "runtimes/python/frames.h"
#include "runtimes/python/layout.h"

#define STATE_SIZE	192 /* as far as any layout's thread_id */
#define MAX_NAME_LENGTH 1024
#define MAX_LINE_TABLE	(64 * KiB)
#define MAX_CODE_COPIES 64

static const struct locals_sign locals_sign = { "python", 40, 96 };

static const struct python_layout layouts[] = {
#include "runtimes/python/layouts.h"
};

/* The shapes of one layout, but for its thread's state. A marker is where native code called. */
enum {
	MARKER,
	FRAME,
	FIRST_RUN,
	RUN,
	CODE,
	TYPE,
	ASCII,
	NARROW,
	WIDE,
	WIDEST,
	LINES,
	COPIES,
	NR_SHAPES
};

static struct shape_link to(u16 offset, u16 first, u8 nr)
{
	return (struct shape_link){ (short)offset, .first = first, nr };
}

static bool has_runs(const struct python_layout *l)
{
	return l->thread_cframe && !l->owner_native;
}

static bool is_local(const struct python_layout *l)
{
	return l->version >= PYTHON_VERSION(3, 15);
}

static void describe_frames(struct shape *shapes, u16 base, const struct python_layout *l)
{
	u16 size = round_up(max(max(l->frame_position, l->frame_copy), l->frame_owner) + 1,
			    sizeof(u64));
	u64 owner_unit = 1ULL << 8 * (l->frame_owner % sizeof(u64));

	/* Without markers, no number is in this range. */
	shapes[MARKER] = (struct shape){
		{ { 0xff * owner_unit,
		    l->owner_native * owner_unit,
		    l->owner_native ? 0x100 * owner_unit - l->owner_native * owner_unit : 0,
		    { (short)(l->frame_owner & -sizeof(u64)) },
		    1 } },
		{ to(l->frame_previous, base + MARKER, 2) },
		.size = size
	};
	shapes[FRAME] = (struct shape){
		{ { ~0ULL, l->code_size, 1, { l->frame_code, l->object_type, l->type_size }, 3 } },
		{ to(l->frame_code, base + CODE, 1) },
		.size = size,
		.flags = SHAPE_IS_FRAME
	};
	if (l->frame_size) {
		shapes[FRAME].tests[1] = (struct shape_test){
			~0ULL, l->frame_size, 1, { l->object_type, l->type_size }, 2
		};
		shape__link(&shapes[FRAME], to(l->object_type, base + TYPE, 1));
	}
	shape__link(&shapes[FRAME], to(l->frame_previous, base + MARKER, 2));
	shapes[FIRST_RUN] = (struct shape){ .links = { to(l->cframe_frame, base + MARKER, 2) },
					    .size = 3 * sizeof(u64) };
	shapes[RUN] = (struct shape){ .links = { to(l->cframe_previous, base + RUN, 1) },
				      .size = 3 * sizeof(u64) };
}

static void describe_code(struct shape *shapes, u16 base, const struct python_layout *l)
{
	u64 bits = 1ULL << l->compact_bit | 1ULL << l->ascii_bit | 7ULL << l->kind_bit;

	shapes[CODE] = (struct shape){
		.links = { to(l->object_type, base + TYPE, 1), to(l->code_name, base + ASCII, 4),
			   to(l->code_file, base + ASCII, 4), to(l->code_lines, base + LINES, 1),
			   to(l->code_copies, base + COPIES, !!l->code_copies) },
		.size = l->code_size
	};
	shapes[TYPE] = (struct shape){ .start = l->type_size, sizeof(u64) };
	for (int kind = ASCII; kind <= WIDEST; kind++) {
		u16 width = kind == ASCII ? 1 : 1 << (kind - NARROW);
		u64 state = 1ULL << l->compact_bit | (u64)(kind == ASCII) << l->ascii_bit |
			    (u64)width << l->kind_bit;

		shapes[kind] = (struct shape){ { { bits, state, 1, { l->string_state }, 1 } },
					       .size = kind == ASCII ? l->ascii_data :
								       l->compact_data,
					       l->object_length,
					       width,
					       MAX_NAME_LENGTH };
	}
	shapes[LINES] =
		(struct shape){ .size = l->bytes_data, l->object_length, 1, MAX_LINE_TABLE };
	shapes[COPIES] = (struct shape){ .size = l->copies_first, 0, sizeof(u64), MAX_CODE_COPIES };
	for (int kind = CODE; kind < NR_SHAPES; kind++)
		shapes[kind].flags = SHAPE_IS_SHARED;
}

/* Returns the number of the layout's first shape. */
static u16 describe_layout(struct object_map *map, u16 state_nr, const struct python_layout *l,
			   u32 reach)
{
	u16 base = object_map__add(map, NR_SHAPES);
	struct shape *state = &map->shapes[state_nr];

	*state = (struct shape){
		{ { ~0ULL, 1ULL - reach, reach, { l->thread_id }, 1, FROM_THREAD } },
		.size = STATE_SIZE,
		.flags = is_local(l) ? SHAPE_IS_SHARED : 0 /* two variables point to it */
	};
	shape__link(state, l->thread_frame ? to(l->thread_frame, base + MARKER, 2) :
					     to(l->thread_cframe, base + FIRST_RUN, 1));
	if (has_runs(l))
		shape__link(state, to(l->thread_cframe, base + RUN, 1));
	describe_frames(map->shapes + base, base, l);
	describe_code(map->shapes + base, base, l);
	return base;
}

void python__describe(struct object_map *map, const struct pthread_layout *pthread)
{
	u16 states = object_map__add(map, ARRAY_SIZE(layouts));
	u8 nr_keyed = 0;

	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		describe_layout(map, states + i, &layouts[i], pthread->reach);
		nr_keyed += !is_local(&layouts[i]);
	}
	object_map__link_keys(map, pthread, states, nr_keyed);
	object_map__link_locals(map, pthread, &locals_sign, states + nr_keyed,
				ARRAY_SIZE(layouts) - nr_keyed);
}

struct decoder {
	struct script *script;
	const struct memory *memory;
	const struct python_layout *layout;
	u16 state_shape, base;
	u64 run; /* the _PyCFrame of the frame in hand, which lies in its native frame */
};

static u64 number_at(const struct decoder *d, u64 address, size_t size)
{
	u64 number = 0;

	memory__read(d->memory, address, &number, size);
	return number;
}

/* A code object's strings are always compact. */
static struct script_text find_string(const struct decoder *d, u64 pointer)
{
	const struct python_layout *l = d->layout;
	u64 object = memory__word(d->memory, pointer),
	    state = memory__word(d->memory, object + l->string_state);
	u64 length = memory__word(d->memory, object + l->object_length);
	u32 width = state >> l->kind_bit & 7;

	if (!(state >> l->compact_bit & 1) || length > MAX_NAME_LENGTH)
		return (struct script_text){};
	return (struct script_text){ object + (state >> l->ascii_bit & 1 ? l->ascii_data :
									   l->compact_data),
				     length * width, width };
}

/* In its bytecode, in bytes. */
static s32 position_of(const struct decoder *d, u64 frame, u64 code)
{
	const struct python_layout *l = d->layout;
	u64 start = code + l->code_start;

	if (l->position_unit)
		return (s32)(number_at(d, frame + l->frame_position, sizeof(s32)) *
			     l->position_unit);
	if (l->code_copies)
		start = memory__word(
			d->memory,
			memory__word(d->memory, code + l->code_copies) + l->copies_first +
				number_at(d, frame + l->frame_copy, sizeof(u32)) * sizeof(u64));
	return (s32)(memory__word(d->memory, frame + l->frame_position) - start);
}

static void read_frame(struct decoder *d, struct invocation *to, u64 frame)
{
	const struct python_layout *l = d->layout;
	u64 code = memory__word(d->memory, frame + l->frame_code) & -sizeof(u64);
	u64 lines = memory__word(d->memory, code + l->code_lines);

	to->position = position_of(d, frame, code);
	to->name = find_string(d, code + l->code_name);
	to->file = find_string(d, code + l->code_file);
	to->first_line = number_at(d, code + l->code_first_line, sizeof(u32));
	to->lines = (struct script_text){
		lines + l->bytes_data,
		min(memory__word(d->memory, lines + l->object_length), MAX_LINE_TABLE), 1
	};
	/* A traceback leaves out a frame that has not got to its first line, as some never do. */
	if (l->code_first_traceable &&
	    number_at(d, frame + l->frame_owner, 1) != l->owner_generator &&
	    to->position < 2 * (s64)number_at(d, code + l->code_first_traceable, sizeof(u32)))
		to->flags |= INVOCATION_HIDDEN;
	if (l->frame_size || (l->frame_is_entry && number_at(d, frame + l->frame_is_entry, 1))) {
		to->flags |= INVOCATION_ENTRY;
		to->anchor = d->run;
		d->run = d->run ? memory__word(d->memory, d->run + l->cframe_previous) : 0;
	}
}

static bool visit(void *arg, const struct found_object *object)
{
	struct decoder *d = arg;
	struct invocation found = { .language = LANGUAGE_PYTHON,
				    d->layout->version,
				    d->script->nr_invocations };
	int kind = object->shape - d->base;
	u64 previous;

	if (object->shape == d->state_shape && d->script->nr_invocations)
		return false;
	if (object->shape == d->state_shape && has_runs(d->layout))
		d->run = memory__word(d->memory, object->address + d->layout->thread_cframe);
	if (kind != MARKER && kind != FRAME)
		return kind <= FIRST_RUN;
	if (!memory__read_word(d->memory, object->address + d->layout->frame_previous, &previous))
		return false;
	found.flags = previous ? 0 : INVOCATION_OUTERMOST;
	if (kind == FRAME) {
		read_frame(d, &found, object->address);
	} else {
		found.flags |= INVOCATION_HIDDEN | INVOCATION_ENTRY;
		found.anchor = object->address;
	}
	script__add(d->script, &found, d->memory);
	return true;
}

void python__read(struct script *script, const struct script_source *from)
{
	struct object_map *map __free = xzalloc(sizeof(*map));

	for (size_t i = 0; i < ARRAY_SIZE(layouts) && !script->nr_invocations; i++) {
		struct decoder d = { script, from->memory, &layouts[i] };

		if (layouts[i].version != from->version)
			continue;
		memset(map, 0, sizeof(*map));
		d.state_shape = object_map__add(map, 1);
		if (is_local(d.layout))
			object_map__link_locals(map, from->pthread, &locals_sign, d.state_shape, 1);
		else
			object_map__link_keys(map, from->pthread, d.state_shape, 1);
		d.base = describe_layout(map, d.state_shape, d.layout, from->pthread->reach);
		object_map__walk(map, from->memory, &from->roots, visit, &d);
	}
}
