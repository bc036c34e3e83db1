// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/frames.h"

#include <ctype.h>

#include "base/text.h"
#include "runtimes/go/go.h"
#include "runtimes/sanitizer.h"
#include "runtimes/script.h"

/* "17h", sixteen digits and "E" end a symbol of Rust's older scheme. */
#define RUST_HASH_LENGTH 20

bool module__is_libc(const struct module *module)
{
	const char *name = module ? path__base(module->path) : "";

	return starts_with_any(name, LIST("libc.so", "ld-musl")) ||
	       (starts_with(name, "libc-") && isdigit((u8)name[strlen("libc-")]));
}

/* Every abort passes through these, and they pick their code by CPU. */
bool module__is_runtime(const struct module *module)
{
	return module__is_libc(module) || sanitizer__is_library(module) ||
	       starts_with_any(path__base(module->path),
			       LIST("libpthread.", "libpthread-", "libm.so", "ld-linux", "ld-2.",
				    "libstdc++", "libc++", "libgcc_s", "[vdso]",
				    "libsegvmon-heap"));
}

/* C++ may have a namespace "core" too. */
static bool may_be_rust(const char *symbol)
{
	const char *hash = symbol ? find_last(symbol, "17h") : NULL;

	return !symbol || starts_with(symbol, "_R") ||
	       (hash && strnlen(hash, RUST_HASH_LENGTH) == RUST_HASH_LENGTH &&
		hash[RUST_HASH_LENGTH - 1] == 'E');
}

/* The same runtimes, linked statically. */
static bool is_named_as_runtime(const struct frame *frame)
{
	const char *name = frame->function;

	if (starts_with_any(name, LIST("core::", "<core::", "<std::", "<alloc::")))
		return may_be_rust(frame->symbol);
	/* Cython and Fortran begin a program's own functions with two underscores. */
	if (starts_with(name, "__"))
		return !frame->beside_libc ||
		       starts_with_any(name + strspn(name, "_"),
				       LIST("cxa_", "cxx", "gnu_cxx::", "gxx_", "gcc_", "clang_",
					    "dynamic_cast", "static_initialization", "do_global",
					    "tcf_", "tls_", "libc_", "stack_chk", "divti3",
					    "udivti3", "modti3", "umodti3", "udivmodti4", "x86",
					    "aarch64_", "rust", "rdl_", "rg_", "asan", "hwasan",
					    "lsan", "msan", "tsan", "ubsan", "sanitizer",
					    "interceptor_"));
	return starts_with_any(name, LIST("std::", "rust_panic", "rust_begin_unwind", "rust_oom",
					  "rust_eh_", "malloc_printerr", "_int_free", "_int_malloc",
					  "pthread_kill")) ||
	       go__is_runtime(name) || is_any_of(name, LIST("raise", "gsignal", "abort"));
}

static bool is_of_interpreter(const struct frame *frame)
{
	for (const struct interpreter *const *at = interpreters; *at; at++) {
		if ((*at)->owns(frame))
			return true;
	}
	return false;
}

static bool is_source_of_system(const char *file)
{
	return starts_with_any(file, LIST("/rustc/", "/rust/deps/", "library/", "/usr/include/",
					  "/usr/local/include/", "/usr/lib/gcc/")) ||
	       contains_any(file, LIST("/rustlib/src/", "/include/c++/", "/lib/clang/",
				       "/sysroot/usr/include/"));
}

static bool is_support(const struct frame *frame)
{
	const char *name = frame->function ?: "";

	if (starts_with(path__base(frame->module->path), "libstd-") || is_of_interpreter(frame) ||
	    go__is_plumbing(name) || starts_with(name, "std::"))
		return true;
	if (frame->file)
		return is_source_of_system(frame->file);
	return is_any_of(name, LIST("_start", "start_thread", "clone3", "clone")) ||
	       (starts_with_any(name, LIST("panic_abort::", "panic_unwind::", "alloc::")) &&
		may_be_rust(frame->symbol));
}

static bool is_library(const struct frame *frame)
{
	if (frame->file && contains_any(frame->file, LIST("/.cargo/registry/", "/pkg/mod/")))
		return true;
	return !(frame->module->info.flags & MODULE_EXE) &&
	       starts_with_any(frame->module->path, LIST("/lib", "/usr/lib", "/usr/local/lib"));
}

enum frame_role frame__role(const struct frame *frame)
{
	const struct interpreter *interpreter = frame->language ?
							interpreter__find(frame->language) :
							NULL;

	if (frame->role)
		return frame->role;
	if (interpreter)
		return interpreter->is_library(frame->file ?: "") ? ROLE_LIBRARY : ROLE_USER;
	/* A bad jump has no code of its own: its caller is where the bug shows. */
	if (!frame->module)
		return frame->function ? ROLE_USER : ROLE_RUNTIME;
	/* A program may name its own functions as a runtime would, and its source shows that. */
	if (module__is_runtime(frame->module) ||
	    (frame->own_name && frame->function && !frame->file && is_named_as_runtime(frame)))
		return ROLE_RUNTIME;
	if (is_support(frame))
		return ROLE_SUPPORT;
	return is_library(frame) ? ROLE_LIBRARY : ROLE_USER;
}

const struct frame *stack__place(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (!frame__is_runtime(frame) && frame->found_by != FOUND_BY_TAIL_CALL)
			return frame;
	}
	return stack->frames.at;
}

const struct frame *stack__own_frame(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (!frame__is_plumbing(frame) && frame->found_by != FOUND_BY_TAIL_CALL)
			return frame;
	}
	return NULL;
}

const struct frame *stack__own_script_frame(const struct stack *script)
{
	vec__for_each(frame, &script->frames) {
		if (frame__role(frame) == ROLE_USER)
			return frame;
	}
	return script->frames.nr ? script->frames.at : NULL;
}

/* A script's function says more than its interpreter's, or than an offset. */
const struct frame *stack__headline(const struct stack *stack, const struct frame *scripted)
{
	const struct frame *own = stack__own_frame(stack);

	if (!scripted || !scripted->function)
		return own ?: stack__place(stack);
	for (const struct frame *frame = stack->frames.at; own && frame < own; frame++) {
		if (is_of_interpreter(frame))
			return scripted;
	}
	return own && own->function ? own : scripted;
}
