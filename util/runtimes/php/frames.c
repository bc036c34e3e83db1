// SPDX-License-Identifier: GPL-2.0-only
/* Decodes PHP's frames, and names them as its own backtraces do. */
#include "base/text.h"
#include "runtimes/php/php.h"

struct decoder {
	struct script *script;
	const struct memory *memory;
	const struct php_layout *layout;
};

static u64 word_at(const struct decoder *d, u64 address)
{
	return memory__word(d->memory, address);
}

static u32 number_at(const struct decoder *d, u64 address, size_t size)
{
	u32 number = 0;

	return memory__read(d->memory, address, &number, size) == size ? number : 0;
}

/* For the caller to free; NULL unless it is all there. An anonymous class's name ends at a NUL. */
static char *read_string(const struct decoder *d, u64 string)
{
	u64 length = word_at(d, string + STRING_LENGTH);
	char *text __free = NULL;

	if ((word_at(d, string) & STRING_TYPE_MASK) >> 32 != STRING_TYPE || length > MAX_PHP_STRING)
		return NULL;
	text = xzalloc(length + 1);
	return memory__read(d->memory, string + STRING_DATA, text, length) == length && *text ?
		       take_string(&text) :
		       NULL;
}

static char *read_name(const struct decoder *d, u64 function)
{
	u64 class = word_at(d, function + FUNCTION_CLASS);
	char *name __free = read_string(d, word_at(d, function + FUNCTION_NAME));
	char *prefix __free = class ? read_string(d, word_at(d, class + CLASS_NAME)) : NULL;

	if (!name || (class && !prefix))
		return NULL;
	/* Since 8.4 it goes on with a path and a line, which would change a fingerprint. */
	return xasprintf("%s%s%s", prefix ?: "", prefix ? "::" : "",
			 starts_with(name, "{closure:") ? "{closure}" : name);
}

static bool is_scripted(const struct decoder *d, u64 frame)
{
	u32 kind = number_at(d, word_at(d, frame + FRAME_FUNCTION), 1);

	return kind == FUNCTION_USER || kind == FUNCTION_EVAL;
}

/* A file's own code goes by what made it run. */
static const char *name_of_body(const struct decoder *d, u64 frame)
{
	static const char *const ways[] = { "eval", "include", "include_once", "require",
					    "require_once" };
	u64 caller = word_at(d, frame + FRAME_PREVIOUS), opline = word_at(d, caller + FRAME_OPLINE);

	if (!is_scripted(d, caller) || number_at(d, opline + OP_CODE, 1) != OP_INCLUDE)
		return "{main}";
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		if (number_at(d, opline + OP_DETAIL, sizeof(u32)) == 1U << i)
			return ways[i];
	}
	return "{main}";
}

static void add_scripted(const struct decoder *d, u64 frame, bool may_end_run)
{
	u64 function = word_at(d, frame + FRAME_FUNCTION);
	u64 file = function + d->layout->function_file;
	u32 line = number_at(d, word_at(d, frame + FRAME_OPLINE) + OP_LINE, sizeof(u32));
	u64 lines = word_at(d, file + FILE_LINES);
	u32 first_line = lines, last_line = lines >> 32;
	struct script_frame found = {
		word_at(d, function + FUNCTION_NAME) ? read_name(d, function) :
						       xstrdup(name_of_body(d, frame)),
		read_string(d, word_at(d, file)),
		.ends_run = may_end_run && (word_at(d, frame + FRAME_CALL_INFO) & CALL_IS_TOP),
	};

	/* While an exception is thrown, the opline is none of the function's. */
	if (found.file && line >= first_line && line <= last_line) {
		found.line = line;
		found.first_line = first_line;
	}
	/* Only its length tells a closure from others in its file, wherever an edit moves it. */
	if (found.file && found.function && strstr(found.function, "{closure}")) {
		found.is_anonymous = true;
		found.size = last_line - first_line + 1;
		found.start = first_line;
		found.offset = found.line ? 1 + line - first_line : 0;
	}
	script__add_frame(d->script, found);
}

/* It stands for the generators that yield from the one that runs, and leads to the outermost. */
static bool add_delegating(const struct decoder *d, u64 placeholder)
{
	u64 generator = word_at(d, placeholder + FRAME_THIS), inner, frames[MAX_INVOCATIONS];
	size_t nr = 0;

	for (; (inner = word_at(d, generator + GENERATOR_INNER)); generator = inner) {
		if (nr + d->script->frames.nr >= MAX_INVOCATIONS)
			return false;
		frames[nr++] = word_at(d, generator + GENERATOR_FRAME);
	}
	/* Unless the chain has led to the generator that runs, some of it was not copied. */
	if (word_at(d, word_at(d, generator + GENERATOR_FRAME) + FRAME_PREVIOUS) != placeholder)
		return false;
	while (nr--) {
		if (!is_scripted(d, frames[nr]))
			return false;
		add_scripted(d, frames[nr], false);
	}
	return true;
}

/* Returns false if it is not all there. The engine's own frames have no function, or no name. */
static bool add_frame(const struct decoder *d, u64 frame)
{
	u64 function = word_at(d, frame + FRAME_FUNCTION), name;

	if (!function)
		return number_at(d, frame + FRAME_CALL_INFO, 1) != TYPE_OBJECT ||
		       add_delegating(d, frame);
	if (!memory__read_word(d->memory, function + FUNCTION_NAME, &name))
		return false;
	if (is_scripted(d, frame))
		add_scripted(d, frame, true);
	else if (number_at(d, function, 1) != FUNCTION_INTERNAL)
		return false;
	else if (name)
		script__add_frame(d->script, (struct script_frame){ read_name(d, function),
								    .is_library = true });
	return true;
}

void php__read(struct script *script, const struct script_source *from)
{
	const struct decoder d = { script, from->memory, php_layout__of(from->version) };
	u64 globals = d.layout ? php__find_globals(from) : 0, previous;
	u64 frame = globals ? word_at(&d, globals + d.layout->current_frame) : 0;

	for (int i = 0; frame && i < MAX_INVOCATIONS && script->frames.nr < MAX_INVOCATIONS; i++) {
		if (!memory__read_word(d.memory, frame + FRAME_PREVIOUS, &previous) ||
		    !add_frame(&d, frame))
			break;
		frame = previous;
	}
	script->is_cut = frame && script->frames.nr;
}
