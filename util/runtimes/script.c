// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/script.h"

#include <ctype.h>

#include "base/buffer.h"
#include "runtimes/frames.h"

#define MAX_TEXT_SIZE	(64 * KiB)
#define MAX_CHARACTER	0x10ffff
#define REPLACEMENT	0xfffd
#define ESCAPED_BYTES	0xdc00 /* plus a byte of a file's name that was no UTF-8 */
#define FIRST_SURROGATE 0xd800
#define LOW_SURROGATE	0xdc00U
#define NR_SURROGATES	0x400U /* of each kind */
#define LAST_SURROGATE	0xdfff

const struct interpreter *const interpreters[] = { &python_interpreter, &node_interpreter,
						   &php_interpreter,	&ruby_interpreter,
						   &java_interpreter,	NULL };

static void put_character(struct buffer *to, u32 code)
{
	static const u8 leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more;

	if (code - ESCAPED_BYTES - 0x80 < 0x80) {
		buffer__putc(to, (char)code);
		return;
	}
	if (!code || code > MAX_CHARACTER || (code >= FIRST_SURROGATE && code <= LAST_SURROGATE))
		code = REPLACEMENT;
	more = (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
	buffer__putc(to, (char)(leads[more] | code >> 6 * more));
	while (more--)
		buffer__putc(to, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

char *script__to_utf8(struct cursor from, u32 width)
{
	struct buffer utf8 = {};

	for (u32 code = 0; from.left && cursor__copy(&from, &code, width); code = 0) {
		struct cursor rest = from;
		u16 low;

		if (width == sizeof(low) && code - FIRST_SURROGATE < NR_SURROGATES &&
		    cursor__read(&rest, &low) && low - LOW_SURROGATE < NR_SURROGATES) {
			code = 0x10000 + (code - FIRST_SURROGATE) * NR_SURROGATES + low -
			       LOW_SURROGATE;
			from = rest;
		}
		put_character(&utf8, code);
	}
	return buffer__take_string(&utf8);
}

/* Appends as much of its beginning as was copied. */
static void read_text(struct buffer *to, const struct script_text *text, const struct memory *texts)
{
	size_t size = min(text->size, MAX_TEXT_SIZE);

	if (size)
		to->size = memory__read(texts, text->address, buffer__reserve(to, size), size);
}

/* As UTF-8, for the caller to free; NULL unless it is all there. */
static char *read_string(const struct script_text *text, const struct memory *texts)
{
	struct buffer raw __buffer = {};

	read_text(&raw, text, texts);
	if (!raw.size || raw.size != text->size || !text->width || text->width > sizeof(u32))
		return NULL;
	return raw.size % text->width ?
		       NULL :
		       script__to_utf8(cursor__of(raw.data, raw.size), text->width);
}

void script__add_frame(struct script *script, struct script_frame frame)
{
	frame.is_library |= frame.file && script->interpreter->is_library(frame.file);
	vec__push(&script->frames, frame);
}

static void add_frame(struct script *script, const struct invocation *invocation,
		      const struct memory *texts)
{
	struct script_frame frame = { read_string(&invocation->name, texts),
				      read_string(&invocation->file, texts),
				      .first_line = invocation->first_line };
	struct buffer table __buffer = {};

	read_text(&table, &invocation->lines, texts);
	frame.line = script->interpreter->line_of(invocation, cursor__of(table.data, table.size));
	script__add_frame(script, frame);
}

void script__add(struct script *script, const struct invocation *invocation,
		 const struct memory *texts)
{
	struct script_frame *last;

	script->is_closed |= invocation->depth != script->nr_invocations ||
			     invocation->depth >= 2 * MAX_INVOCATIONS;
	if (script->is_closed)
		return;
	script->nr_invocations++;
	script->is_closed = invocation->flags & INVOCATION_OUTERMOST;
	script->is_cut = !script->is_closed;
	if (!(invocation->flags & INVOCATION_HIDDEN))
		add_frame(script, invocation, texts);
	last = script->frames.nr ? vec__last(&script->frames) : NULL;
	if (last && !last->ends_run && (invocation->flags & INVOCATION_ENTRY)) {
		last->ends_run = true;
		last->anchor = invocation->anchor;
	}
}

void script__exit(struct script *script)
{
	vec__for_each(frame, &script->frames) {
		free(frame->function);
		free(frame->file);
	}
	vec__exit(&script->frames);
}

const struct script_frame *script__own_frame(const struct script *script)
{
	vec__for_each(frame, &script->frames) {
		if (!frame->is_library)
			return frame;
	}
	return script->frames.nr ? script->frames.at : NULL;
}

struct frame script__as_frame(const struct script *script, const struct script_frame *frame)
{
	if (!frame)
		return (struct frame){};
	return (struct frame){ .function = frame->function,
			       .file = frame->file,
			       .line = frame->line,
			       .found_by = FOUND_BY_INTERPRETER,
			       .role = frame->is_library ? ROLE_LIBRARY : ROLE_USER,
			       .language = script->interpreter->name };
}

static bool is_same_function(const struct script_frame *a, const struct script_frame *b)
{
	return (a->size ? a->start == b->start : a->first_line == b->first_line) &&
	       !strcmp(a->function ?: "", b->function ?: "") &&
	       !strcmp(a->file ?: "", b->file ?: "");
}

size_t script__count_calls(const struct script *script, const struct script_frame *frame)
{
	size_t count = 0;

	vec__for_each(other, &script->frames)
		count += is_same_function(other, frame);
	return count;
}

bool script__begins_cycle(const struct script *script, const struct script_frame *frame,
			  size_t repeats)
{
	for (const struct script_frame *inner = script->frames.at; inner < frame; inner++) {
		if (is_same_function(inner, frame))
			return false;
	}
	return script__count_calls(script, frame) >= repeats;
}

/* The innermost frame may have no module because of a bad jump. */
static bool is_generated(const struct interpreter *interpreter, const struct frame *frame)
{
	return interpreter->compiles && !frame->module && frame->found_by != FOUND_BY_REGISTERS;
}

struct stack interpreter__steady_callees(const struct interpreter *interpreter,
					 const struct stack *native)
{
	struct stack steady = *native;
	bool has_extension = false;

	if (!interpreter || !interpreter->compiles)
		return steady;
	steady.frames.nr = 0;
	vec__for_each(frame, &native->frames) {
		if (is_generated(interpreter, frame) ||
		    (has_extension && interpreter->owns(frame)) ||
		    (interpreter->is_glue && interpreter->is_glue(frame))) {
			steady.end = STACK_OUTERMOST;
			break;
		}
		has_extension |= frame->module && !(frame->module->info.flags & MODULE_EXE) &&
				 !frame__is_plumbing(frame);
		steady.frames.nr++;
	}
	return steady;
}

struct placer {
	const struct script *script;
	struct stack *native, *placed;
	size_t next; /* of the script's frames */
};

/* The last frame of the run that comes next. */
static const struct script_frame *end_of_run(const struct placer *m)
{
	const struct script_frame *frame = &m->script->frames.at[m->next];

	while (!frame->ends_run && frame != vec__last(&m->script->frames))
		frame++;
	return frame;
}

/* In a stripped interpreter, parts of its loop have no name; so an anchor comes first. */
static bool has_next_run(const struct placer *m, const struct frame *frame)
{
	const struct frame *caller = frame, *last = vec__last(&m->native->frames);
	u64 anchor = end_of_run(m)->anchor;

	while (caller != last && caller->inlined)
		caller++;
	if (!anchor || caller == last)
		return frame__is(caller, m->script->interpreter->loop);
	return anchor >= caller->sp && anchor < caller[1].sp &&
	       caller[1].found_by != FOUND_BY_SIGNAL_FRAME;
}

static void add_run(struct placer *m, size_t nr_outer)
{
	const struct script_frame *end = end_of_run(m), *frame;

	do {
		frame = &m->script->frames.at[m->next++];
		vec__push(&m->placed->frames, script__as_frame(m->script, frame))->nr_outer =
			nr_outer;
	} while (frame != end);
}

/* Where the runs go that no native frame was found for: before all that starts the interpreter. */
static const struct frame *find_last_resort(const struct placer *m)
{
	const struct frame *found = NULL;

	if (m->native->end != STACK_OUTERMOST)
		return NULL;
	vec__for_each(frame, &m->native->frames) {
		if (m->script->interpreter->owns(frame))
			found = frame;
	}
	return found;
}

void script__place(const struct script *script, struct stack *native, struct stack *placed)
{
	struct placer m = { script, native, placed };
	size_t nr = script->frames.nr;
	const struct frame *last_resort = nr ? find_last_resort(&m) : NULL;

	vec__for_each(frame, &native->frames) {
		/* The instruction that failed comes first, even if it is the loop's own. */
		bool is_top = frame->found_by == FOUND_BY_REGISTERS;
		size_t nr_outer = vec__last(&native->frames) - frame + !is_top;

		if (m.next < nr && !frame->inlined && has_next_run(&m, frame))
			add_run(&m, nr_outer);
		while (m.next < nr && frame == last_resort)
			add_run(&m, nr_outer);
		frame->only_interprets = !is_top && m.next &&
					 (script->interpreter->owns(frame) ||
					  is_generated(script->interpreter, frame));
	}
	while (m.next < nr)
		add_run(&m, 0);
}

const struct interpreter *interpreter__find(const char *name)
{
	const struct interpreter *const *at = interpreters;

	while (*at && strcmp((*at)->name, name ?: "") != 0)
		at++;
	return *at;
}

bool interpreter__is_loaded(const struct interpreter *interpreter, const struct space *space)
{
	vec__for_each(module, &space->modules.list) {
		if (interpreter->owns(&(struct frame){ .module = module }))
			return true;
	}
	return false;
}

u32 interpreter__parse_version(const char *text, const char **rest)
{
	char *end;
	unsigned long major = strtoul(text, &end, 10), minor;

	if (*end != '.' || !isdigit((u8)end[1]))
		return 0;
	minor = strtoul(end + 1, &end, 10);
	if (rest)
		*rest = end;
	return major <= 0xff && minor <= 0xff ? major << 8 | minor : 0;
}

struct object_map *interpreter__map(const struct interpreter *interpreter,
				    const struct pthread_layout *pthread)
{
	struct object_map *map = xzalloc(sizeof(*map));

	for (const struct interpreter *const *at = interpreters; *at; at++) {
		if ((*at)->describe && (!interpreter || *at == interpreter))
			(*at)->describe(map, pthread);
	}
	return map;
}
