// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/frames.h"

#include "base/text.h"
#include "runtimes/go/go.h"
#include "runtimes/script.h"

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !starts_with(text, *prefixes))
		prefixes++;
	return *prefixes;
}

/* Every abort passes through these, and they pick their code by CPU. */
bool frame__is_runtime(const struct frame *frame)
{
	static const char *const libraries[] = { "libc.so",  "libc-",	 "libpthread",
						 "libm.so",  "ld-",	 "libstdc++",
						 "libc++",   "libgcc_s", "libasan",
						 "libubsan", "[vdso]",	 "libsegvmon-heap",
						 NULL };
	/* The same, linked statically. */
	static const char *const functions[] = {
		"__",	     "std::",	    "core::",	    "rust_",
		"<std::",    "<core::",	    "<alloc::",	    "malloc_printerr",
		"_int_free", "_int_malloc", "pthread_kill", NULL
	};

	/* A bad jump has no code of its own: its caller is where the bug shows. */
	if (!frame->module)
		return !frame->function;
	if (starts_with_any(path__base(frame->module->path), libraries))
		return true;
	return frame->own_name && (starts_with_any(frame->function, functions) ||
				   go__is_runtime(frame->function) || frame__is(frame, "raise") ||
				   frame__is(frame, "gsignal") || frame__is(frame, "abort"));
}

const struct frame *stack__place(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (!frame__is_runtime(frame))
			return frame;
	}
	return stack->frames.at;
}

static bool is_source_of_runtime(const char *file)
{
	return starts_with(file, "/rustc/") || starts_with(file, "/rust/deps/") ||
	       starts_with(file, "library/") || strstr(file, "/rustlib/src/") ||
	       strstr(file, "/include/c++/");
}

static bool is_of_interpreter(const struct frame *frame)
{
	for (const struct interpreter *const *at = interpreters; *at; at++) {
		if ((*at)->owns(frame))
			return true;
	}
	return false;
}

bool frame__is_plumbing(const struct frame *frame)
{
	static const char *const functions[] = { "_start", "start_thread", "clone3", "clone",
						 NULL };
	static const char *const prefixes[] = { "panic_abort::", "panic_unwind::", "alloc::",
						NULL };
	struct frame nameless = { .module = frame->module };

	if (!frame->module)
		return !frame->function;
	if (frame__is_runtime(&nameless) || starts_with(path__base(frame->module->path), "libstd-"))
		return true;
	if (is_of_interpreter(frame) || (frame->function && go__is_plumbing(frame->function)))
		return true;
	/* A program may name its own functions as a runtime would. */
	if (frame->file)
		return is_source_of_runtime(frame->file) ||
		       (frame->function && starts_with(frame->function, "std::"));
	for (const char *const *name = functions; *name; name++) {
		if (frame__is(frame, *name))
			return true;
	}
	return frame__is_runtime(frame) ||
	       (frame->function && starts_with_any(frame->function, prefixes));
}

const struct frame *stack__own_frame(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (!frame__is_plumbing(frame))
			return frame;
	}
	return NULL;
}

bool module__is_libc(const struct module *module)
{
	static const char *const names[] = { "libc.so", "libc-", "ld-musl", NULL };

	return module && starts_with_any(path__base(module->path), names);
}
