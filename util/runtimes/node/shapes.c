// SPDX-License-Identifier: GPL-2.0-only
/*
 * What to copy of V8. A thread-local word points to the thread's isolate, which has the frame by
 * which JavaScript last called out. BPF cannot know the version, so each object is tried with the
 * type that it has in each.
 */
#include "runtimes/node/node.h"

#define MAX_SOURCE_LENGTH (768 * KiB)
#define MAX_SCOPE_LOCALS  1024
#define SCOPE_TAIL	  5 /* words after the locals: a name, its slot, another name, a range */
#define MAX_DEOPT_WORDS	  1024
#define MAX_INLINED	  128
#define CODE_HEADER	  64
#define STACK_SPAN	  (8 * MiB)
/* The words of an isolate that have its exit frame in some version. */
#define ISOLATE_TOP	 256
#define ISOLATE_TOP_SIZE 256

/* The shapes of all versions. Neighbours are what one link may find. */
enum {
	ISOLATE,
	EXIT_FRAME,
	ENTRY_FRAME,
	FUNCTION_FRAME,
	OTHER_FRAME,
	CALL_SITE,
	RETURN_ADDRESS,
	SHORT_STREAM,
	LONG_STREAM,
	FUNCTION,
	MAP,
	BYTES,
	NARROW_NAME,
	WIDE_NAME,
	INDIRECT_NAME,
	NARROW_SOURCE,
	WIDE_SOURCE,
	INDIRECT_SOURCE,
	EXTERNAL_SOURCE,
	NARROW_TEXT,
	WIDE_TEXT,
	WHOLE_STREAM,
	NR_COMMON
};

/* Those that each version has one of. */
enum {
	SHARED,
	SCOPE,
	LARGE_SCOPE,
	SCRIPT,
	DEBUG,
	BYTECODE,
	BODY,
	CODE,
	OPTIMISED,
	DEOPT,
	LITERALS,
	MAGLEV,
	TRANSLATIONS,
	BYTECODES,
	NR_KINDS
};

struct builder {
	struct shape *shapes;
	u16 base; /* their number in the map */
	size_t version; /* the index of the one in hand */
};

static const struct locals_sign locals_sign = { "node", 256, 640 };
static const struct shape_test is_tagged = { 0xffff000000000001, 1, 1 };

static int of_any_version(int kind)
{
	return NR_COMMON + kind * NR_V8_LAYOUTS;
}

static int of_version(const struct builder *b, int kind)
{
	return of_any_version(kind) + (int)b->version;
}

static struct shape_link to(const struct builder *b, int offset, int first, u8 nr)
{
	return (struct shape_link){ (short)offset, .first = b->base + first, nr };
}

static struct shape_link with(u8 flags, struct shape_link link)
{
	link.flags = flags;
	return link;
}

static struct shape_link to_each(int stride, u16 count, struct shape_link link)
{
	link.stride = (short)stride;
	link.count = count;
	return link;
}

static struct shape_link to_any_version(const struct builder *b, int offset, int kind)
{
	return with(LINK_TO_ALL, to(b, offset, of_any_version(kind), NR_V8_LAYOUTS));
}

static struct shape_link to_name(const struct builder *b, int offset)
{
	return to(b, offset, NARROW_NAME, 3);
}

/* An object whose type, masked, is as given. */
static struct shape typed(const struct builder *b, u64 mask, u64 type, size_t size)
{
	return (struct shape){ { is_tagged,
				 { mask << 32, type << 32, 1, { 0, MAP_INSTANCE_TYPE - 4 }, 2 } },
			       { to(b, 0, MAP, 1) },
			       .size = size,
			       .flags = SHAPE_IS_SHARED };
}

static struct shape with_elements(struct shape shape, u16 length_at, u16 unit, u32 max_length)
{
	shape.length_at = length_at;
	shape.unit = unit;
	shape.max_length = max_length;
	return shape;
}

static struct shape array(u16 unit, u32 max_length)
{
	return with_elements(
		(struct shape){ { is_tagged }, .size = ANY_DATA, .flags = SHAPE_IS_SHARED },
		ANY_LENGTH, unit, max_length);
}

static struct shape frame(const struct builder *b, struct shape_test test, short start)
{
	return (struct shape){ { { ~0ULL, -STACK_SPAN, 2 * STACK_SPAN, .base = FROM_STACK }, test },
			       { with(LINK_INSIDE, to(b, 0, CALL_SITE, 1)) },
			       start,
			       2 * WORD_SIZE - start,
			       .flags = SHAPE_IS_SHARED };
}

static struct shape_test has_marker(u64 least, u64 limit)
{
	return (struct shape_test){ ~0ULL, least, limit - least, { FRAME_CONTEXT }, 1 };
}

static void describe_frames(const struct builder *b)
{
	/* The types of functions differ by one between the versions. */
	const struct shape_test has_function = { 0xffffULL << 32,
						 (v8_layouts->function_type - 1ULL) << 32,
						 (NR_FUNCTION_TYPES + 1ULL) << 32,
						 { FRAME_FUNCTION, 0, MAP_INSTANCE_TYPE - 4 },
						 3 };
	const struct shape_test has_caller = { ~0ULL, 1, STACK_SPAN, { 0 }, 1, FROM_OBJECT };
	struct shape_link to_caller = to(b, 0, EXIT_FRAME, 4);
	struct shape *s = b->shapes;

	s[ISOLATE] = (struct shape){ { { ~0ULL, 0, 1, { ISOLATE_SELF }, 1, FROM_OBJECT } },
				     { to_each(WORD_SIZE, ISOLATE_TOP_SIZE / WORD_SIZE,
					       to(b, ISOLATE_TOP, EXIT_FRAME, 1)),
				       with(LINK_FROM_ROOTS, to(b, ROOT(fp), EXIT_FRAME, 4)),
				       with(LINK_FROM_ROOTS, to(b, ROOT(ip), RETURN_ADDRESS, 1)) },
				     .size = ISOLATE_TOP + ISOLATE_TOP_SIZE,
				     .flags = SHAPE_IS_SIGN | SHAPE_IS_SHARED };
	/* Any frame with a marker is taken for one, and leads on in the same way. */
	s[EXIT_FRAME] = frame(b, has_marker(LEAST_OTHER_MARKER, MARKER_LIMIT), FRAME_CONTEXT);
	s[ENTRY_FRAME] = frame(b, has_marker(ENTRY_MARKER, LEAST_OTHER_MARKER), ENTRY_NEXT_X86);
	s[ENTRY_FRAME].links[0] = to(b, ENTRY_NEXT_ARM64, EXIT_FRAME, 1);
	s[ENTRY_FRAME].links[1] = to(b, ENTRY_NEXT_X86, EXIT_FRAME, 1);
	s[FUNCTION_FRAME] = frame(b, has_function, FRAME_OFFSET);
	s[FUNCTION_FRAME].links[2] = s[FUNCTION_FRAME].links[0];
	s[FUNCTION_FRAME].links[0] = to(b, FRAME_FUNCTION, FUNCTION, 1);
	s[FUNCTION_FRAME].links[1] = to_any_version(b, FRAME_BYTECODE, BYTECODE);
	s[FUNCTION_FRAME].flags |= SHAPE_IS_FRAME;
	s[OTHER_FRAME] = frame(b, has_caller, FRAME_FUNCTION);
	shape__link(&s[EXIT_FRAME], to_caller);
	shape__link(&s[FUNCTION_FRAME], to_caller);
	shape__link(&s[OTHER_FRAME], to_caller);
}

/* Nothing points to the code that a frame runs, so it is sought before the return address. */
static void describe_search_for_code(const struct builder *b)
{
	struct shape *s = b->shapes;

	s[CALL_SITE] = (struct shape){ { { 1, 1, 1, { 0, FRAME_CONTEXT }, 2 },
					 { 1, 1, 1, { 0, FRAME_FUNCTION }, 2 } },
				       { to(b, FRAME_RETURN, RETURN_ADDRESS, 1) } };
	s[RETURN_ADDRESS] = (struct shape){
		.links = { to_each(-CODE_ALIGNMENT, CODE_SEARCH,
				   with(LINK_INSIDE | LINK_SEARCHES, to(b, 0, SHORT_STREAM, 2))) },
		.flags = SHAPE_IS_SHARED,
		.alignment = CODE_ALIGNMENT
	};
	for (int kind = SHORT_STREAM; kind <= LONG_STREAM; kind++) {
		short start = kind == SHORT_STREAM ? -16 : -32;

		/* Few instructions look like its map, which lies early in a page of the heap. */
		s[kind] = (struct shape){ { { 0xffff00000003c007, 1, 1, { start }, 1 },
					    { ~0ULL,
					      0,
					      1,
					      { (short)(start + STREAM_CODE), CODE_START },
					      2,
					      FROM_OBJECT } },
					  { to_any_version(b, start + STREAM_CODE, CODE) },
					  start,
					  2 * WORD_SIZE,
					  .flags = SHAPE_IS_SHARED };
	}
}

static void describe_strings(const struct builder *b)
{
	const u64 is_string = 0x10000 - STRING_TYPE_LIMIT;
	struct shape *s = b->shapes;

	for (int wide = 0; wide < 2; wide++) {
		struct shape head = typed(b, is_string | STRING_FORM | STRING_IS_NARROW,
					  wide ? 0 : STRING_IS_NARROW, ANY_DATA);

		s[NARROW_NAME + wide] = with_elements(head, ANY_LENGTH, 1 + wide, MAX_NAME_LENGTH);
		s[NARROW_SOURCE + wide] = head;
		shape__link(&s[NARROW_SOURCE + wide],
			    with(LINK_INSIDE, to(b, 0, NARROW_TEXT + wide, 1)));
		s[NARROW_TEXT + wide] =
			with_elements((struct shape){ .start = ANY_DATA,
						      .flags = SHAPE_IS_SHARED | SHAPE_IS_SOURCE },
				      ANY_LENGTH, 1 + wide, MAX_SOURCE_LENGTH);
	}
	s[INDIRECT_NAME] = s[INDIRECT_SOURCE] = typed(b, is_string | 1, 1,
						      STRING_SECOND + WORD_SIZE);
	shape__link(&s[INDIRECT_NAME], to_name(b, STRING_FIRST));
	shape__link(&s[INDIRECT_NAME], to_name(b, STRING_SECOND));
	shape__link(&s[INDIRECT_SOURCE], to(b, STRING_FIRST, NARROW_SOURCE, 4));
	s[EXTERNAL_SOURCE] = typed(b, is_string | STRING_FORM, STRING_EXTERNAL,
				   STRING_SECOND + WORD_SIZE);
}

static struct shape *add_typed(const struct builder *b, int kind, u16 type, size_t size)
{
	struct shape *shape = &b->shapes[of_version(b, kind)];

	*shape = typed(b, 0xffff, type, size);
	return shape;
}

static void describe_scope(const struct builder *b, const struct v8_layout *l, bool is_large)
{
	int names = (1 + l->scope_header + is_large) * (int)WORD_SIZE;
	struct shape *scope = add_typed(b, SCOPE + is_large, l->scope_type,
					names + SCOPE_TAIL * WORD_SIZE);

	scope->tests[0] =
		(struct shape_test){ ~0ULL,
				     is_large ? (u64)MAX_LISTED_LOCALS << 32 : 0,
				     (u64)(is_large ? MAX_SCOPE_LOCALS : MAX_LISTED_LOCALS) << 32,
				     { SCOPE_NR_LOCALS },
				     1 };
	*scope = with_elements(*scope, SCOPE_NR_LOCALS + 4, (2 - is_large) * WORD_SIZE,
			       MAX_LISTED_LOCALS + MAX_SCOPE_LOCALS);
	shape__link(scope, to_each(2 * WORD_SIZE, 2, with(LINK_AFTER_ELEMENTS, to_name(b, names))));
}

static void describe_function(const struct builder *b, const struct v8_layout *l)
{
	struct shape *shared = add_typed(b, SHARED, l->shared_type, l->shared_script + WORD_SIZE);
	struct shape *script = add_typed(b, SCRIPT, l->script_type, SCRIPT_FIRST_LINE + WORD_SIZE);

	shape__link(shared, to(b, l->shared_name, of_version(b, SCOPE), 1));
	shape__link(shared, to(b, l->shared_name, of_version(b, LARGE_SCOPE), 1));
	shape__link(shared, to_name(b, l->shared_name));
	shape__link(shared, to(b, l->shared_script, of_version(b, SCRIPT), 1));
	shape__link(shared, to(b, l->shared_script, of_version(b, DEBUG), !!l->debug_script));
	shape__link(add_typed(b, DEBUG, l->debug_type, l->debug_script + WORD_SIZE),
		    to(b, l->debug_script, of_version(b, SCRIPT), 1));
	shape__link(script, to_name(b, SCRIPT_NAME));
	shape__link(script, to(b, SCRIPT_SOURCE, NARROW_SOURCE, 4));
	describe_scope(b, l, false);
	describe_scope(b, l, true);
}

static void describe_code(const struct builder *b, const struct v8_layout *l)
{
	struct shape *code = add_typed(b, CODE, l->code_type, CODE_HEADER);
	struct shape *body = add_typed(b, BODY, l->bytecode_type, l->bytecode_data);
	struct shape *deopt = &b->shapes[of_version(b, DEOPT)];
	struct shape *literals = &b->shapes[of_version(b, LITERALS)];

	shape__link(add_typed(b, BYTECODE, l->bytecode_type, l->bytecode_positions + WORD_SIZE),
		    to(b, l->bytecode_positions, BYTES, 1));
	*body = with_elements(*body, ANY_LENGTH, 1, MAX_TABLE_SIZE);
	shape__link(code, to(b, l->code_table, BYTES, 1));
	shape__link(code, to(b, l->code_data, of_version(b, BODY), 1));
	shape__link(code, with(LINK_INSIDE, to(b, 0, of_version(b, OPTIMISED), 1)));
	b->shapes[of_version(b, OPTIMISED)] = (struct shape){
		{ { CODE_KIND, l->baseline_kind + 1, CODE_KIND, { (short)l->code_flags }, 1 } },
		{ to(b, l->code_data, of_version(b, DEOPT), 1) }
	};
	*deopt = array(WORD_SIZE, MAX_DEOPT_WORDS);
	shape__link(deopt, to(b, ANY_DATA + l->sites_index * 8, BYTES, 1));
	shape__link(deopt, to(b, ANY_DATA + l->literals_index * 8, of_version(b, LITERALS), 1));
	*literals = array(WORD_SIZE, MAX_INLINED);
	shape__link(literals,
		    to_each(WORD_SIZE, MAX_INLINED,
			    with(LINK_PER_ELEMENT, to(b, ANY_DATA, of_version(b, SHARED), 1))));
}

/* The safepoints can be had only with the instructions before them. */
static void describe_translations(const struct builder *b, const struct v8_layout *l)
{
	struct shape *s = b->shapes;

	shape__link(&s[of_version(b, CODE)], with(LINK_INSIDE, to(b, 0, of_version(b, MAGLEV), 1)));
	s[of_version(b, MAGLEV)] = (struct shape){
		{ { CODE_KIND, l->baseline_kind + 1, 1, { (short)l->code_flags }, 1 } },
		{ to(b, l->code_data, of_version(b, TRANSLATIONS), 1),
		  to(b, CODE_STREAM, WHOLE_STREAM, 1) }
	};
	s[of_version(b, TRANSLATIONS)] = (struct shape){
		.links = { to(b, ANY_DATA, BYTES, 1), to(b, ANY_DATA + (l->literals_index - 1) * 8,
							 of_version(b, BYTECODES), 1) }
	};
	s[of_version(b, BYTECODES)] = array(WORD_SIZE, MAX_INLINED);
	shape__link(&s[of_version(b, BYTECODES)],
		    to_each(WORD_SIZE, MAX_INLINED,
			    with(LINK_PER_ELEMENT, to(b, ANY_DATA, of_version(b, BYTECODE), 1))));
	s[WHOLE_STREAM] =
		with_elements((struct shape){ .size = l->stream_header, .flags = SHAPE_IS_SHARED },
			      STREAM_SIZE, 1, CODE_SEARCH * CODE_ALIGNMENT);
}

void node__describe(struct object_map *map, const struct pthread_layout *pthread)
{
	u16 base = object_map__add(map, of_any_version(NR_KINDS));
	struct builder b = { map->shapes + base, base };
	struct shape *s = b.shapes;

	object_map__link_locals(map, pthread, &locals_sign, base + ISOLATE, 1);
	describe_frames(&b);
	describe_search_for_code(&b);
	describe_strings(&b);
	s[MAP] = (struct shape){ .start = MAP_INSTANCE_TYPE - 4,
				 WORD_SIZE,
				 .flags = SHAPE_IS_SHARED };
	s[BYTES] = array(1, MAX_TABLE_SIZE);
	s[FUNCTION] = (struct shape){ .links = { to(&b, 0, MAP, 1), to_any_version(&b, 24, SHARED),
						 to_any_version(&b, 32, SHARED) },
				      .size = 40,
				      .flags = SHAPE_IS_SHARED };
	for (; b.version < NR_V8_LAYOUTS; b.version++) {
		describe_function(&b, &v8_layouts[b.version]);
		describe_code(&b, &v8_layouts[b.version]);
		if (v8_layouts[b.version].translation_operands)
			describe_translations(&b, &v8_layouts[b.version]);
	}
}
