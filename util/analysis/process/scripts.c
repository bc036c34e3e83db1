// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/process/scripts.h"

struct thread_script {
	VEC(const struct invocation *) pending;
	struct script script;
};

static bool has_export(void *image, const char *name)
{
	u64 address;

	return image__find_symbol(image, name, &address);
}

static bool read_export(void *image, const char *name, u64 *word)
{
	u64 address;

	return image__find_symbol(image, name, &address) &&
	       image__read(image, address, word, sizeof(*word)) == sizeof(*word);
}

static u32 version_in(const struct interpreter *interpreter, const struct view *view,
		      const struct module *module)
{
	struct placed_image placed;

	if (!symbols__place(view->symbols, module, &placed))
		return 0;
	return interpreter->version_by_exports(
		&(struct exports){ has_export, read_export, placed.image });
}

/* The binary knows best. Without it, its name will do. */
static u32 find_version(const struct interpreter *interpreter, const struct view *view,
			const struct frame *loop)
{
	u32 version = loop ? version_in(interpreter, view, loop->module) : 0, by_path = 0;

	vec__for_each(module, &view->space->modules.list) {
		u32 named = interpreter->version_by_path(module->path);

		if (!version && !module->info.removed &&
		    (named || (module->info.flags & MODULE_EXE)))
			version = version_in(interpreter, view, module);
		by_path = by_path ?: named;
	}
	return version ?: by_path;
}

static const struct frame *find_loop(const struct interpreter *interpreter,
				     const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (frame__is(frame, interpreter->loop))
			return frame;
	}
	return NULL;
}

static bool has_sign_of(const struct interpreter *interpreter, const struct snapshot *snapshot,
			const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (interpreter->owns(frame))
			return true;
	}
	return snapshot->invocations.nr &&
	       snapshot->invocations.at->invocation.language == interpreter->language;
}

static void sort_by_thread(struct scripts *scripts)
{
	vec__for_each(found, &scripts->snapshot->invocations) {
		struct thread_script *thread = hashmap__get(&scripts->by_tid, found->tid);

		if (found->invocation.language != scripts->interpreter->language ||
		    found->invocation.version != scripts->version)
			continue;
		if (!thread) {
			thread = xzalloc(sizeof(*thread));
			thread->script.interpreter = scripts->interpreter;
			hashmap__put(&scripts->by_tid, found->tid, thread);
		}
		vec__push(&thread->pending, &found->invocation);
	}
}

void scripts__init(struct scripts *scripts, const struct view *view, const struct stack *stack)
{
	const struct interpreter *const *at = interpreters;

	while (*at && !has_sign_of(*at, view->snapshot, stack))
		at++;
	*scripts = (struct scripts){ view->snapshot, *at };
	if (!*at)
		return;
	scripts->version = find_version(*at, view, find_loop(*at, stack));
	if (scripts__version_is_known(scripts))
		sort_by_thread(scripts);
}

static void thread_script__delete(void *value)
{
	struct thread_script *thread = value;

	vec__exit(&thread->pending);
	script__exit(&thread->script);
	free(thread);
}

void scripts__exit(struct scripts *scripts)
{
	hashmap__exit(&scripts->by_tid, thread_script__delete);
}

const struct script *scripts__of(const struct scripts *scripts, u32 tid)
{
	struct thread_script *thread = hashmap__get(&scripts->by_tid, tid);
	static const struct script none;

	if (!thread)
		return &none;
	vec__for_each(invocation, &thread->pending)
		script__add(&thread->script, *invocation, &scripts->snapshot->space.memory);
	vec__exit(&thread->pending);
	return &thread->script;
}
