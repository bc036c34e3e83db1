// SPDX-License-Identifier: GPL-2.0-only
/* node: which version of V8 a binary has, and which frames and files are its own. */
#include "runtimes/node/node.h"

#include "base/text.h"

#define LEAST_NODE_CODE (8 * MiB) /* other programs are called node too */

const struct v8_layout v8_layouts[] = {
#include "runtimes/node/layouts.h"
};

const struct v8_layout *v8_layout__of(u32 version)
{
	for (size_t i = 0; i < NR_V8_LAYOUTS; i++) {
		if (v8_layouts[i].version == version)
			return &v8_layouts[i];
	}
	return NULL;
}

static bool knows(u32 version)
{
	return v8_layout__of(version);
}

/* A build that compresses its pointers, as Electron's does, is laid out otherwise. */
static u32 version_by_exports(const struct exports *exports)
{
	u64 major, minor, pointer_size;

	if (!exports->read_word(exports->arg, "_ZN2v88internal7Version6major_E", &major) ||
	    !exports->read_word(exports->arg, "_ZN2v88internal7Version6minor_E", &minor) ||
	    (exports->read_word(exports->arg, "v8dbg_TaggedSize", &pointer_size) &&
	     (u32)pointer_size != WORD_SIZE))
		return 0;
	return V8_VERSION((u8)major, (u8)minor);
}

/* The number of libnode stands for its interface, which can outlast a layout. */
static u32 version_by_path(const char *path __maybe_unused)
{
	return 0;
}

static bool is_glue(const struct frame *frame)
{
	return starts_with_any(frame->function ?: "",
			       LIST("Builtins_", "v8::internal::Builtin_", "v8::internal::Runtime_",
				    "v8::internal::FunctionCallbackArguments::",
				    "v8::internal::PropertyCallbackArguments::",
				    "v8::internal::(anonymous namespace)::HandleApiCall"));
}

/* The program has other libraries linked into it, and their frames are not node's. */
static bool owns(const struct frame *frame)
{
	const struct module *module = frame->module;
	const char *function = frame->function ?: "";

	if (!module)
		return false;
	if (starts_with(path__base(module->path), "libnode.so") ||
	    starts_with_any(function, LIST("Builtins_", "v8impl::")))
		return true;
	return starts_with(path__base(module->path), "node") && (module->info.flags & MODULE_EXE) &&
	       module->info.end - module->info.start >= LEAST_NODE_CODE &&
	       starts_with_any(function, LIST("v8::", "node::", "napi_", "uv_"));
}

static bool is_library(const char *file)
{
	return starts_with(file, "node:");
}

const struct interpreter node_interpreter = {
	.language = LANGUAGE_JAVASCRIPT,
	.name = "javascript",
	.title = "JavaScript",
	.knows = knows,
	.engine = "V8 ",
	.known = "those of node 20, 22, 24, 25 and 26",
	.loop = "Builtins_InterpreterEntryTrampoline",
	.version_by_exports = version_by_exports,
	.version_by_path = version_by_path,
	.owns = owns,
	.compiles = true,
	.is_glue = is_glue,
	.is_library = is_library,
	.describe = node__describe,
	.read = node__read,
};
