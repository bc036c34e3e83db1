// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/written-stack.h"

#include "base/text.h"

const char *line__seek(const char *line, const char *end, const char *prefix)
{
	while (line < end && !starts_with(line, prefix))
		line = line__next(line);
	return line < end ? line : NULL;
}

void line__copy(const char *line, struct buffer *to)
{
	size_t length = strcspn(line, "\n");

	if (length < MAX_WRITTEN_LINE && line[length])
		buffer__add(to, line, length + 1);
	else
		buffer__puts(to, "?\n");
}

void written_stack__excerpt(const char *text, struct buffer *to)
{
	size_t before = to->size;

	for (const struct interpreter *const *at = interpreters; *at; at++) {
		if ((*at)->writer && to->size == before)
			(*at)->writer->excerpt(text, to);
	}
}

void written_stack__name_logs(const struct snapshot *snapshot, struct buffer *paths)
{
	struct strings named __cleanup(strings__exit) = {};

	for (const struct interpreter *const *at = interpreters; *at; at++) {
		if ((*at)->writer && (*at)->writer->name_logs &&
		    interpreter__is_loaded(*at, &snapshot->space))
			(*at)->writer->name_logs(snapshot, &named);
	}
	vec__for_each(path, &named.list)
		buffer__printf(paths, "%s\n", *path);
}

bool written_stack__is_expected(const struct interpreter *interpreter,
				const struct snapshot *snapshot, const struct stack *native)
{
	bool has_generated_code = false;

	vec__for_each(frame, &native->frames) {
		if (interpreter->owns(frame))
			return true;
		has_generated_code |= !frame->module;
	}
	return has_generated_code && interpreter__is_loaded(interpreter, &snapshot->space);
}

static bool is_of_signal(const char *excerpt, const struct snapshot *snapshot, u64 sp)
{
	const struct stack native = { { &(struct frame){ .sp = sp }, 1 } };
	bool fits = false;

	for (const struct interpreter *const *at = interpreters; *at && !fits; at++) {
		struct script script __cleanup(script__exit) = { *at };

		if ((*at)->writer)
			(*at)->writer->parse(&script, excerpt, snapshot, &native);
		fits = script.is_closed;
	}
	return fits;
}

bool written_stack__is_of_crash(const char *excerpt, const struct snapshot *snapshot)
{
	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(delivery, &thread->deliveries) {
			if (is_of_signal(excerpt, snapshot, delivery->sp))
				return true;
		}
	}
	return false;
}

void written_stack__read(struct script *script, const struct snapshot *snapshot,
			 const struct thread *thread, const struct stack *native)
{
	if (!snapshot->last_words.stack || !native->frames.nr)
		return;
	vec__for_each(delivery, &thread->deliveries) {
		if (delivery->sp == native->frames.at->sp) {
			script->interpreter->writer->parse(script, snapshot->last_words.stack,
							   snapshot, native);
			return;
		}
	}
}
