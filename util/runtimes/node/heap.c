// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/node/heap.h"

#include <ctype.h>

#include "base/text.h"

#define MAX_STRING_PARTS 64
#define MAX_COUNTED	 (2 * MiB) /* characters; what is read of a core is kept, under a budget */
#define ANONYMOUS	 "<anonymous>"

/* Characters that lie in a row. */
struct characters {
	const struct memory *memory;
	u64 address;
	u32 length, width;
};

struct counted_source {
	struct characters text;
	u32 nr_counted, last; /* characters, and the last of them */
	VEC(u32) starts; /* of each line but the first */
};

static void counted_source__delete(void *value)
{
	struct counted_source *source = value;

	vec__exit(&source->starts);
	free(source);
}

void v8_heap__exit(struct v8_heap *heap)
{
	hashmap__exit(&heap->sources, counted_source__delete);
}

u64 v8_heap__word(const struct v8_heap *heap, u64 object, s64 offset)
{
	return memory__word(heap->from->memory, (object & -WORD_SIZE) + offset);
}

s32 v8_heap__integer(const struct v8_heap *heap, u64 object, s64 offset)
{
	return (s32)(v8_heap__word(heap, object, offset) >> 32);
}

/* While the collector moves an object, its map's place has an untagged address. */
int v8_heap__type(const struct v8_heap *heap, u64 object)
{
	u64 map = object & 1 ? v8_heap__word(heap, object, 0) : 0;
	u16 type;

	if (!(map & 1) || memory__read(heap->from->memory, map - 1 + MAP_INSTANCE_TYPE, &type,
				       sizeof(type)) != sizeof(type))
		return NO_TYPE;
	return type;
}

static u32 length_of(const struct v8_heap *heap, u64 object)
{
	return v8_heap__integer(heap, object, ANY_LENGTH - 4);
}

bool v8_heap__bytes(const struct v8_heap *heap, u64 array, u16 offset, struct buffer *to)
{
	size_t size = array & 1 ? min(length_of(heap, array), MAX_TABLE_SIZE) : 0;

	if (size)
		to->size = memory__read(heap->from->memory, array - 1 + offset,
					buffer__reserve(to, size), size);
	return size && to->size == length_of(heap, array);
}

static bool is_string(const struct v8_heap *heap, u64 object)
{
	return (u32)v8_heap__type(heap, object) < STRING_TYPE_LIMIT;
}

/* The first piece of a string. Its width is 0 if that cannot be found. */
static struct characters first_piece(const struct v8_heap *heap, u64 string)
{
	u32 length = length_of(heap, string), skipped = 0;

	for (int i = 0; i < MAX_STRING_PARTS && is_string(heap, string); i++) {
		int type = v8_heap__type(heap, string), form = type & STRING_FORM;
		u64 width = type & STRING_IS_NARROW ? 1 : 2;

		length = min(length, length_of(heap, string));
		if (form == STRING_SEQUENTIAL)
			return (struct characters){ heap->from->memory,
						    string - 1 + ANY_DATA + skipped * width, length,
						    width };
		/* The texts of node's own modules are in its binary. */
		if (form == STRING_EXTERNAL && !(type & STRING_IS_UNCACHED))
			return (struct characters){ heap->from->constants,
						    v8_heap__word(heap, string, STRING_SECOND) +
							    skipped * width,
						    length, width };
		if (form == STRING_SLICED)
			skipped += v8_heap__integer(heap, string, STRING_SECOND);
		string = form & 1 ? v8_heap__word(heap, string, STRING_FIRST) : 0;
	}
	return (struct characters){};
}

/* Appends it as UTF-16. Returns whether it was all there. */
static bool put_string(const struct v8_heap *heap, u64 string, struct buffer *to)
{
	u64 pending[MAX_STRING_PARTS] = { string };
	int nr = 1;

	for (int steps = 0; nr && nr < MAX_STRING_PARTS && steps < MAX_NAME_LENGTH; steps++) {
		struct characters piece;

		string = pending[--nr];
		if (is_string(heap, string) &&
		    (v8_heap__type(heap, string) & STRING_FORM) == STRING_JOINED) {
			pending[nr++] = v8_heap__word(heap, string, STRING_SECOND);
			pending[nr++] = v8_heap__word(heap, string, STRING_FIRST);
			continue;
		}
		piece = first_piece(heap, string);
		if (!piece.width || to->size / sizeof(u16) + piece.length > MAX_NAME_LENGTH)
			return false;
		for (u64 i = 0; i < piece.length; i++) {
			u16 unit = 0;

			if (memory__read(piece.memory, piece.address + i * piece.width, &unit,
					 piece.width) != piece.width)
				return false;
			buffer__add(to, &unit, sizeof(unit));
		}
	}
	return !nr;
}

/* As UTF-8, for the caller to free; NULL unless it is a string and all there. */
static char *read_string(const struct v8_heap *heap, u64 string)
{
	struct buffer units __buffer = {};

	return put_string(heap, string, &units) ?
		       script__to_utf8(cursor__of(units.data, units.size), sizeof(u16)) :
		       NULL;
}

static void count_lines(struct counted_source *source, u32 end)
{
	const struct characters *text = &source->text;
	u8 bytes[4 * KiB];

	while (source->nr_counted < end) {
		size_t size = min(sizeof(bytes),
				  (size_t)(text->length - source->nr_counted) * text->width);

		size = memory__read(text->memory,
				    text->address + (u64)source->nr_counted * text->width, bytes,
				    size);
		if (size < text->width)
			return;
		for (size_t at = 0; at + text->width <= size; at += text->width) {
			u32 code = bytes[at] | (text->width > 1 ? bytes[at + 1] << 8 : 0);

			source->nr_counted++;
			if (code == '\n' && source->last == '\r')
				source->starts.nr--;
			if (is_line_break(code))
				vec__push(&source->starts, source->nr_counted);
			source->last = code;
		}
	}
}

/* 0 unless the script's line breaks are known as far as @position. */
static u32 line_at(struct v8_heap *heap, u64 script, s64 position)
{
	struct counted_source *source = hashmap__get(&heap->sources, script);
	s64 line = 1LL + v8_heap__integer(heap, script, SCRIPT_FIRST_LINE);

	if (!source) {
		source = xzalloc(sizeof(*source));
		source->text = first_piece(heap, v8_heap__word(heap, script, SCRIPT_SOURCE));
		hashmap__put(&heap->sources, script, source);
	}
	if ((u64)position >= min(source->text.length, MAX_COUNTED))
		return 0;
	count_lines(source, position);
	for (size_t i = 0; i < source->starts.nr && source->starts.at[i] <= position; i++)
		line++;
	return source->nr_counted >= position && line > 0 ? line : 0;
}

/* A name that the parser has inferred, as from an assignment, counts where there is no other. */
static char *read_name(const struct v8_heap *heap, u64 own, u64 inferred)
{
	char *name = own & 1 ? read_string(heap, own) : xstrdup("");

	if (name && !*name && is_string(heap, inferred)) {
		free(name);
		name = read_string(heap, inferred);
	}
	if (!name || *name)
		return name;
	free(name);
	return xstrdup(ANONYMOUS);
}

/* Only a function's scope has a slot for an inferred name, and V8 does not publish its flags. */
static void read_scope(const struct v8_heap *heap, u64 scope, struct script_frame *frame)
{
	s64 nr = v8_heap__integer(heap, scope, SCOPE_NR_LOCALS);
	s64 header = (1 + heap->layout->scope_header) * (s64)WORD_SIZE;
	s64 names = header + (nr + (nr < MAX_LISTED_LOCALS ? nr : 1)) * (s64)WORD_SIZE;
	s64 range = names + 2 * (s64)WORD_SIZE;
	u64 inferred;

	if (!memory__read_word(heap->from->memory, scope - 1 + range, &inferred))
		return;
	frame->function = read_name(heap, v8_heap__word(heap, scope, names), inferred);
	range = header > SCOPE_RANGE ? SCOPE_RANGE : range + (s64)(inferred & 1) * (s64)WORD_SIZE;
	frame->start = v8_heap__integer(heap, scope, range);
	frame->size = v8_heap__integer(heap, scope, range + (s64)WORD_SIZE) - frame->start;
}

/* A module's name is its URL. */
static char *read_path(const struct v8_heap *heap, u64 script)
{
	char *name __free = read_string(heap, v8_heap__word(heap, script, SCRIPT_NAME));
	struct buffer path = {};

	if (!name || !starts_with(name, "file:///"))
		return name && *name ? xstrdup(name) : NULL;
	for (const char *at = name + strlen("file://"); *at; at++) {
		bool is_escape = *at == '%' && isxdigit((u8)at[1]) && isxdigit((u8)at[2]);
		u8 byte = is_escape ? strtoul((char[]){ at[1], at[2], 0 }, NULL, 16) : 0;

		buffer__putc(&path, (char)(byte ?: *at));
		at += byte ? 2 : 0;
	}
	return buffer__take_string(&path);
}

static u64 script_of(const struct v8_heap *heap, u64 shared)
{
	const struct v8_layout *l = heap->layout;
	u64 script = v8_heap__word(heap, shared, l->shared_script);

	if (l->debug_script && v8_heap__type(heap, script) == l->debug_type)
		script = v8_heap__word(heap, script, l->debug_script);
	return v8_heap__type(heap, script) == l->script_type ? script : 0;
}

bool v8_heap__describe(struct v8_heap *heap, u64 shared, s64 position, struct script_frame *frame)
{
	u64 name = v8_heap__word(heap, shared, heap->layout->shared_name);
	u64 script = script_of(heap, shared);

	*frame = (struct script_frame){};
	if (v8_heap__type(heap, shared) != heap->layout->shared_type)
		return true;
	if (v8_heap__type(heap, name) == heap->layout->scope_type) {
		read_scope(heap, name, frame);
	} else if (!script && (is_string(heap, name) || !(name & 1))) {
		frame->is_library = true;
		frame->function = name & 1 && length_of(heap, name) ? read_string(heap, name) :
								      NULL;
		return frame->function;
	}
	if (!script)
		return true;
	if ((u64)position - frame->start > frame->size)
		position = -1;
	frame->file = read_path(heap, script);
	frame->line = line_at(heap, script, position);
	frame->first_line = frame->size ? line_at(heap, script, frame->start) : 0;
	frame->offset = position < 0 ? 0 : position - frame->start + 1;
	if (frame->function && !strcmp(frame->function, ANONYMOUS))
		frame->is_anonymous = frame->size <
				      length_of(heap, v8_heap__word(heap, script, SCRIPT_SOURCE));
	return true;
}
