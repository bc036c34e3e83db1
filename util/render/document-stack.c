// SPDX-License-Identifier: GPL-2.0-only
#include "render/document-stack.h"

#include "base/text.h"
#include "model/limits.h"
#include "runtimes/frames.h"
#include "runtimes/script.h"

/* Each real frame can bring several that were inlined. */
#define MAX_LISTED_FRAMES (16 * MAX_FRAMES)

/* Recursion is recognised by equal pointers. */
static const char *intern(struct hashmap *names, const char *name)
{
	const char *known = name ? hashmap__get(names, hash_string(0, name)) : NULL;

	if (name && !known)
		hashmap__put(names, hash_string(0, name), (void *)name);
	return known && !strcmp(known, name) ? known : name;
}

static enum found_by parse_found_by(const char *name)
{
	if (!strcmp(name, "signal_frame"))
		return FOUND_BY_SIGNAL_FRAME;
	if (!strcmp(name, "frame_pointer"))
		return FOUND_BY_FRAME_POINTER;
	return !strcmp(name, "dead_frame") ? FOUND_BY_DEAD_FRAME : FOUND_BY_CFI;
}

static bool is_in_library(struct json_object *frame)
{
	for (const struct interpreter *const *at = interpreters; *at; at++) {
		if (!strcmp((*at)->name, document__text(frame, "language")))
			return (*at)->is_library(document__text(frame, "file"));
	}
	return false;
}

static struct frame find_scripted(struct json_object *owner)
{
	struct json_object *own = document__at(owner, "script_frames", 0);

	document__for_each(frame, owner, "script_frames") {
		if (is_in_library(own) && !is_in_library(frame))
			own = frame;
	}
	return (struct frame){ .function = document__string(own, "function"),
			       .file = document__string(own, "file"),
			       .line = document__number(own, "line") };
}

void document_stack__init(struct document_stack *stack, struct json_object *crash,
			  struct json_object *owner)
{
	const char *exe = document__text(crash, "process.exe");
	size_t nr = min(document__length(owner, "frames"), (size_t)MAX_LISTED_FRAMES);
	struct hashmap names = {};

	*stack = (struct document_stack){ .modules = xzalloc((nr + 1) * sizeof(struct module)) };
	for (size_t i = 0; i < nr; i++) {
		struct json_object *listed = document__at(owner, "frames", i);
		struct frame *frame = vec__push(&stack->stack.frames, (struct frame){});

		stack->modules[i].path = document__string(listed, "module");
		frame->module = stack->modules[i].path ? &stack->modules[i] : NULL;
		if (frame->module && !strcmp(frame->module->path, exe))
			stack->modules[i].info.flags = MODULE_EXE;
		frame->ip = frame->offset = document__hex(listed, "offset");
		frame->function = intern(&names, document__string(listed, "function"));
		frame->own_name = frame->function;
		frame->file = document__string(listed, "file");
		frame->line = document__number(listed, "line");
		frame->inlined = document__is_true(listed, "inlined");
		frame->found_by = parse_found_by(document__text(listed, "found_by"));
		frame->role = frame_role__parse(document__string(listed, "role"));
	}
	hashmap__exit(&names, NULL);
	stack->scripted = find_scripted(owner);
	if (nr) {
		stack->place = stack__headline(&stack->stack, NULL);
		stack->subject = stack__headline(&stack->stack, &stack->scripted);
	}
	/* Only now, or these would pass for the program's own. */
	vec__for_each(frame, &stack->stack.frames) {
		if (!frame->module && !frame->function)
			frame->function = "(no known code)";
	}
}

void document_stack__exit(struct document_stack *stack)
{
	vec__exit(&stack->stack.frames);
	free(stack->modules);
}

void frame__describe(struct buffer *to, const struct frame *frame)
{
	char *name __free = frame__label(frame);

	buffer__puts(to, name);
	if (frame->file && frame->line)
		buffer__printf(to, " at %s:%u", path__base(frame->file), frame->line);
}
