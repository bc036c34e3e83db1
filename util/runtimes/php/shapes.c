// SPDX-License-Identifier: GPL-2.0-only
/*
 * The shapes by which PHP's frames are copied. They hang from executor_globals, to which no thread
 * points, unless PHP is built for threads. So that is searched for: among the variables of a
 * program that is PHP, and through the stack of a web server that may have it as a module.
 */
#include "runtimes/php/php.h"

#define DATA_REACH     (384 * KiB)
#define STACK_WORDS    8192
#define MAPPED_REACH   (1ULL << 38) /* from the thread pointer to whatever else is mapped */
#define MAX_RESOURCES  16
#define MAX_FRAME_PAGE (4 * MiB)
#define WORD	       8

static const struct php_layout layouts[] = {
#include "runtimes/php/layouts.h"
};

static const char *const programs[] = { "php", "lsphp" }, *const servers[] = { "apache2", "httpd" };

enum {
	PROGRAM,
	SERVER = PROGRAM + ARRAY_SIZE(programs),
	DATA = SERVER + ARRAY_SIZE(servers),
	MARK_IN_DATA,
	STACK,
	LAST_FRAME,
	MAIN_FRAME,
	SYMBOLS,
	THREAD_ENTRY,
	RESOURCES,
	RESOURCE,
	GLOBALS,
	/* A pointer to a frame may lead to these three. */
	USER_FRAME,
	PLACEHOLDER,
	OTHER_FRAME,
	GENERATOR,
	SUSPENDED_FRAME,
	OPLINE,
	USER_FUNCTION,
	OTHER_FUNCTION,
	CLASS,
	STRING,
	/* One of each for each layout. */
	CURRENT_FRAME,
	SOURCE = CURRENT_FRAME + ARRAY_SIZE(layouts),
	NR_SHAPES = SOURCE + ARRAY_SIZE(layouts),
};

const struct php_layout *php_layout__of(u32 version)
{
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		if (layouts[i].version == version)
			return &layouts[i];
	}
	return NULL;
}

/* These number shapes as the list above does. describe() then adds their place in the map. */
static struct shape_link to(int offset, u16 first, u8 nr)
{
	return (struct shape_link){ (short)offset, .first = first, nr };
}

static struct shape_link inside(int offset, u16 first, u8 nr)
{
	return (struct shape_link){ (short)offset, .first = first, nr, LINK_INSIDE };
}

static void describe_programs(struct shape *s)
{
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
		s[PROGRAM + i] = (struct shape){ { shape_test__of_program(programs[i]) },
						 { to(ROOT(data), DATA, 1) },
						 .flags = SHAPE_IS_SIGN };
	s[DATA] = (struct shape){ .links = { { 0, 2 * WORD, DATA_REACH / (2 * WORD), MARK_IN_DATA,
					       1, LINK_SEARCHES } } };
	s[MARK_IN_DATA] = (struct shape){ { { ~0ULL, GLOBALS_MARK, DATA_REACH, .base = FROM_DATA },
					    { ~0U, TYPE_ERROR, 1, { 0, GLOBALS_ERROR_TYPE }, 2 } },
					  { inside(0, GLOBALS, 1) } };
}

/* The main script's frame is the last of its chain, and has the globals' table of symbols. */
static void describe_servers(struct shape *s)
{
	for (size_t i = 0; i < ARRAY_SIZE(servers); i++)
		s[SERVER + i] = (struct shape){ { shape_test__of_program(servers[i]) },
						{ to(ROOT(sp), STACK, 1) },
						.flags = SHAPE_IS_SIGN };
	s[STACK] = (struct shape){ .links = { { 0, WORD, STACK_WORDS, LAST_FRAME, 1 } } };
	s[LAST_FRAME] =
		(struct shape){ { { ~0ULL, -MAPPED_REACH, 2 * MAPPED_REACH, .base = FROM_THREAD },
				  { ~0ULL, 0, 1, { FRAME_PREVIOUS }, 1 } },
				{ inside(0, MAIN_FRAME, 1) } };
	s[MAIN_FRAME] = (struct shape){ { { ~0U,
					    TYPE_ERROR,
					    1,
					    { FRAME_SYMBOLS, GLOBALS_ERROR_TYPE - GLOBALS_SYMBOLS },
					    2 } },
					{ to(FRAME_SYMBOLS, SYMBOLS, 1) },
					FRAME_PREVIOUS,
					2 * WORD };
	s[SYMBOLS] = (struct shape){ .links = { inside(-GLOBALS_SYMBOLS, GLOBALS, 1) } };
}

/* A tsrm_tls_entry has an array of resources, their number, and its thread. */
static void describe_threads(struct shape *s, u32 reach)
{
	s[THREAD_ENTRY] =
		(struct shape){ { { ~0ULL, 1ULL - reach, reach, { 2 * WORD }, 1, FROM_THREAD } },
				{ to(0, RESOURCES, 1) },
				.size = 3 * WORD };
	s[RESOURCES] = (struct shape){ .links = { { 0, WORD, MAX_RESOURCES, RESOURCE, 1,
						    LINK_SEARCHES } } };
	s[RESOURCE] =
		(struct shape){ { { ~0ULL, GLOBALS_MARK, 1, { GLOBALS_MARK }, 1, FROM_OBJECT } },
				{ inside(GLOBALS_MARK, GLOBALS, 1) } };
}

/* The first that fits is taken, so each version's field is tried before what lies after it. */
static void describe_layouts(struct shape *s)
{
	struct php_layout last = {};
	size_t nr_current = 0, nr_sources = 0;

	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		short current = (short)layouts[i].current_frame,
		      file = (short)layouts[i].function_file;

		if (current > last.current_frame)
			s[CURRENT_FRAME + nr_current++] =
				(struct shape){ { { ~0ULL,
						    4 * KiB,
						    MAX_FRAME_PAGE,
						    { (short)(current - WORD) },
						    1 } },
						{ to(current, USER_FRAME, 3) } };
		if (file > last.function_file)
			s[SOURCE + nr_sources++] = (struct shape){
				{ { STRING_TYPE_MASK, (u64)STRING_TYPE << 32, 1, { file, 0 }, 2 },
				  { ~0ULL, 1, MAX_PHP_STRING, { file, STRING_LENGTH }, 2 } },
				{ to(file, STRING, 1) },
				file,
				2 * WORD
			};
		last.current_frame = max(last.current_frame, layouts[i].current_frame);
		last.function_file = max(last.function_file, layouts[i].function_file);
	}
	s[GLOBALS] = (struct shape){ { { ~0ULL, 0, 1, { 0 }, 1, FROM_OBJECT },
				       { ~0U, TYPE_ERROR, 1, { GLOBALS_ERROR_TYPE }, 1 } },
				     { inside(0, CURRENT_FRAME, nr_current) },
				     GLOBALS_ERROR_TYPE,
				     last.current_frame + WORD - GLOBALS_ERROR_TYPE,
				     .flags = SHAPE_IS_SHARED };
	shape__link(&s[USER_FUNCTION], inside(0, SOURCE, nr_sources));
}

static void describe_frames(struct shape *s)
{
	const struct shape frame = { .size = FRAME_PREVIOUS + WORD, .flags = SHAPE_IS_FRAME };

	s[USER_FRAME] = s[PLACEHOLDER] = s[OTHER_FRAME] = frame;
	s[USER_FRAME].tests[0] = (struct shape_test){
		0xff, FUNCTION_USER, FUNCTION_EVAL - FUNCTION_USER + 1, { FRAME_FUNCTION, 0 }, 2
	};
	shape__link(&s[USER_FRAME], to(FRAME_FUNCTION, USER_FUNCTION, 1));
	shape__link(&s[USER_FRAME], to(FRAME_OPLINE, OPLINE, 1));
	s[SUSPENDED_FRAME] = s[USER_FRAME];
	s[PLACEHOLDER].tests[0] = (struct shape_test){ ~0ULL, 0, 1, { FRAME_FUNCTION }, 1 };
	s[PLACEHOLDER].tests[1] =
		(struct shape_test){ 0xff, TYPE_OBJECT, 1, { FRAME_CALL_INFO }, 1 };
	shape__link(&s[PLACEHOLDER], to(FRAME_THIS, GENERATOR, 1));
	shape__link(&s[OTHER_FRAME], to(FRAME_FUNCTION, OTHER_FUNCTION, 1));
	for (int kind = USER_FRAME; kind <= OTHER_FRAME; kind++)
		shape__link(&s[kind], to(FRAME_PREVIOUS, USER_FRAME, 3));
	s[GENERATOR] = (struct shape){ .links = { to(GENERATOR_FRAME, SUSPENDED_FRAME, 1),
						  to(GENERATOR_INNER, GENERATOR, 1) } };
}

static void describe_functions(struct shape *s)
{
	s[OPLINE] = (struct shape){ .start = OP_DETAIL, OP_CODE + 1 - OP_DETAIL };
	s[USER_FUNCTION] = s[OTHER_FUNCTION] = (struct shape){
		.links = { to(FUNCTION_NAME, STRING, 1), to(FUNCTION_CLASS, CLASS, 1) },
		.size = FUNCTION_CLASS + WORD
	};
	s[CLASS] = (struct shape){ .links = { to(CLASS_NAME, STRING, 1) }, CLASS_NAME, WORD };
	s[STRING] = (struct shape){ { { STRING_TYPE_MASK, (u64)STRING_TYPE << 32, 1, { 0 }, 1 } },
				    .size = STRING_DATA,
				    STRING_LENGTH,
				    1,
				    MAX_PHP_STRING };
	for (int kind = OPLINE; kind <= STRING; kind++)
		s[kind].flags = SHAPE_IS_SHARED;
}

/* Returns the number of the first shape. */
static u16 describe(struct object_map *map, const struct pthread_layout *pthread)
{
	u16 base = object_map__add(map, NR_SHAPES);
	struct shape *shapes = map->shapes + base;

	describe_programs(shapes);
	describe_servers(shapes);
	describe_threads(shapes, pthread->reach);
	describe_frames(shapes);
	describe_functions(shapes);
	describe_layouts(shapes);
	for (int kind = 0; kind < NR_SHAPES; kind++) {
		for (int i = 0; i < MAX_SHAPE_LINKS; i++)
			shapes[kind].links[i].first += base;
	}
	object_map__link_keys(map, pthread, base + THREAD_ENTRY, 1);
	object_map__link_roots(map, base + PROGRAM, DATA - PROGRAM);
	return base;
}

void php__describe(struct object_map *map, const struct pthread_layout *pthread)
{
	describe(map, pthread);
}

struct search {
	u16 shape;
	u64 found;
};

static bool visit(void *arg, const struct found_object *object)
{
	struct search *search = arg;

	if (object->shape == search->shape && !search->found)
		search->found = object->address;
	return !search->found;
}

u64 php__find_globals(const struct script_source *from)
{
	struct object_map *map __free = xzalloc(sizeof(*map));
	struct search search = { describe(map, from->pthread) + GLOBALS };

	object_map__walk(map, from->memory, &from->roots, visit, &search);
	return search.found;
}
