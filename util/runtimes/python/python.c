// SPDX-License-Identifier: GPL-2.0-only
/* CPython: which version a binary is, and which frames and files are its own. */
#include <ctype.h>

#include "base/text.h"
#include "runtimes/python/frames.h"
#include "runtimes/python/layout.h"
#include "runtimes/python/lines.h"
#include "runtimes/script.h"

#define LOOP		  "_PyEval_EvalFrameDefault"
#define RELEASE_CANDIDATE 0xc /* from this level on, a version's layout is frozen */

static u32 version_by_exports(const struct exports *exports)
{
	/* Before Py_Version, a function that each version was the first to have. */
	static const struct {
		const char *function;
		u16 version;
	} firsts[] = {
		{ "Py_NewRef", PYTHON_VERSION(3, 10) },
		{ "PyFrame_GetCode", PYTHON_VERSION(3, 9) },
		{ "PyConfig_InitPythonConfig", PYTHON_VERSION(3, 8) },
	};
	u64 hex;

	if (!exports->has(exports->arg, LOOP))
		return 0;
	if (exports->read_word(exports->arg, "Py_Version", &hex))
		return (u16)(hex >> 16) |
		       ((hex >> 4 & 15) < RELEASE_CANDIDATE ? UNSETTLED_VERSION : 0);
	/* A program that has linked only what it uses may lack Py_Version, however new it is. */
	if (exports->has(exports->arg, "PyType_GetName"))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(firsts); i++) {
		if (exports->has(exports->arg, firsts[i].function))
			return firsts[i].version;
	}
	return 0;
}

/* What follows "python" in the name of the program or its library; NULL for any other file. */
static const char *suffix_of(const char *path)
{
	const char *name = path__base(path);

	name += starts_with(name, "lib") ? strlen("lib") : 0;
	if (!starts_with(name, "python"))
		return NULL;
	name += strlen("python");
	return !*name || isdigit((u8)*name) ? name : NULL;
}

static u32 version_by_path(const char *path)
{
	const char *suffix = suffix_of(path);

	return suffix ? interpreter__parse_version(suffix, NULL) : 0;
}

static bool owns(const struct frame *frame)
{
	return frame->module && (suffix_of(frame->module->path) || frame__is(frame, LOOP));
}

/* Installed packages lie inside the standard library's directory, or in one named like it. */
static bool is_library(const char *file)
{
	return starts_with(file, "<frozen ") ||
	       ((strstr(file, "/lib/python3.") || strstr(file, "/lib64/python3.")) &&
		!strstr(file, "/site-packages/") && !strstr(file, "/dist-packages/"));
}

const struct interpreter python_interpreter = {
	.language = LANGUAGE_PYTHON,
	.name = "python",
	.title = "Python",
	.oldest = PYTHON_VERSION(3, 9),
	.newest = PYTHON_VERSION(3, 15),
	.loop = LOOP,
	.version_by_exports = version_by_exports,
	.version_by_path = version_by_path,
	.owns = owns,
	.is_library = is_library,
	.describe = python__describe,
	.read = python__read,
	.line_of = python__line_of,
};
