// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/process/scripts.h"

#include <elf.h>

#include "runtimes/written-stack.h"

#define MAX_SEARCHED_THREADS 64
#define SEARCH_BYTES	     (256 * KiB)
#define MAX_SEARCHED_BYTES   (128 * MiB)

static const struct script none;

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

static bool find_text(void *image, const char *text, char *to, size_t size)
{
	u8 *piece __free = xzalloc(SEARCH_BYTES);
	size_t length = strlen(text);
	u64 address = image__next_loaded(image, 0, PF_R);

	for (size_t done = 0; address != ~0ULL && done < MAX_SEARCHED_BYTES; done += SEARCH_BYTES) {
		size_t got = image__read(image, address, piece, SEARCH_BYTES);
		const u8 *found = memmem(piece, got, text, length);

		if (found)
			return image__read(image, address + (found - piece) + length, to, size) ==
			       size;
		/* The text may lie across two pieces. */
		address += got == SEARCH_BYTES ? got - length : max(got, 1UL);
		address = image__next_loaded(image, address, PF_R);
	}
	return false;
}

static u32 version_in(const struct interpreter *interpreter, const struct view *view,
		      const struct module *module)
{
	struct placed_image placed;

	if (!symbols__place(view->symbols, module, &placed))
		return 0;
	return interpreter->version_by_exports(
		&(struct exports){ has_export, read_export, find_text, placed.image });
}

/* The binary knows best. Without it, its name will do. */
static u32 find_version(const struct interpreter *interpreter, const struct view *view,
			const struct frame *loop)
{
	u32 version = loop ? version_in(interpreter, view, loop->module) : 0, by_path = 0;

	vec__for_each(module, &view->space->modules.list) {
		u32 named = interpreter->version_by_path(module->path);

		if (!version && !module->info.removed &&
		    (named || (module->info.flags & MODULE_EXE) ||
		     interpreter->owns(&(struct frame){ .module = module })))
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
	struct object_map *map __free = NULL;

	if (interpreter->writer)
		return written_stack__is_expected(interpreter, snapshot, stack);
	vec__for_each(frame, &stack->frames) {
		if (interpreter->owns(frame))
			return true;
	}
	if (snapshot->invocations.nr)
		return snapshot->invocations.at->invocation.language == interpreter->language;
	map = interpreter__map(interpreter, &snapshot->host.arch->pthread);
	for (size_t i = 0; i < min(snapshot->threads.nr, MAX_SEARCHED_THREADS); i++) {
		struct walk_roots roots = walk_roots__of(snapshot, &snapshot->threads.at[i]);

		if (object_map__walk(map, &snapshot->space.memory, &roots, NULL, NULL))
			return true;
	}
	return false;
}

void scripts__init(struct scripts *scripts, const struct view *view, const struct stack *stack)
{
	const struct interpreter *const *at = interpreters;

	while (*at && !has_sign_of(*at, view->snapshot, stack))
		at++;
	*scripts = (struct scripts){ view->snapshot, *at, .crashed = stack, *view };
	if (!*at)
		return;
	if (!(*at)->writer)
		scripts->version = find_version(*at, view, find_loop(*at, stack));
	if (scripts__version_is_known(scripts))
		scripts->of_threads = xzalloc(view->snapshot->threads.nr * sizeof(struct script));
}

void scripts__exit(struct scripts *scripts)
{
	for (size_t i = 0; scripts->of_threads && i < scripts->snapshot->threads.nr; i++)
		script__exit(&scripts->of_threads[i]);
	free(scripts->of_threads);
}

static size_t read_constant(void *view, u64 address, void *to, size_t size)
{
	return view__read_constant(view, address, to, size);
}

static void read_objects(struct script *script, const struct scripts *scripts,
			 const struct thread *thread)
{
	const struct snapshot *snapshot = scripts->snapshot;
	struct space binaries = { .modules = snapshot->space.modules };
	struct view view = { scripts->view.symbols, snapshot, &binaries, scripts->view.tai };
	struct memory constants = { .fetch = read_constant, &view };

	scripts->interpreter->read(
		script,
		&(struct script_source){
			&snapshot->space.memory, &snapshot->host.arch->pthread,
			walk_roots__of(snapshot, thread), scripts->version, snapshot, &constants,
			view.tai, thread->deliveries.nr && thread->deliveries.at->trap.kind });
}

const struct script *scripts__of(const struct scripts *scripts, const struct thread *thread)
{
	const struct snapshot *snapshot = scripts->snapshot;
	struct script *script;

	if (!scripts->of_threads)
		return &none;
	script = &scripts->of_threads[thread - snapshot->threads.at];
	if (script->interpreter)
		return script;
	script->interpreter = scripts->interpreter;
	if (scripts->interpreter->writer) {
		written_stack__read(script, snapshot, thread, scripts->crashed);
		return script;
	}
	vec__for_each(found, &snapshot->invocations) {
		if (scripts->interpreter->line_of && found->tid == thread->tid &&
		    found->invocation.version == scripts->version)
			script__add(script, &found->invocation, &snapshot->space.memory);
	}
	if (!snapshot->invocations.nr)
		read_objects(script, scripts, thread);
	return script;
}

const struct script *scripts__for_signature(const struct scripts *scripts,
					    const struct thread *thread)
{
	return !scripts->interpreter || scripts->interpreter->writer ? &none :
								       scripts__of(scripts, thread);
}
