// SPDX-License-Identifier: GPL-2.0-only
/* PHP: which version a binary is, and which frames are its own. */
#include "runtimes/php/php.h"

#include <ctype.h>

#include "base/text.h"

#define LOOP "execute_ex"

/* No variable that it exports has the version, but each build has this header ready. */
static u32 version_by_exports(const struct exports *exports)
{
	const char *end;
	char text[24] = "";
	u32 version;

	if (!exports->has(exports->arg, LOOP) ||
	    !exports->find_text(exports->arg, "X-Powered-By: PHP/", text, sizeof(text) - 1))
		return 0;
	version = interpreter__parse_version(text, &end);
	return version && starts_with_any(end, LIST(".0-dev", ".0alpha", ".0beta")) ?
		       version | UNSETTLED_VERSION :
		       version;
}

/* What follows "php" or "php-fpm" in the name of the program or its library; else NULL. */
static const char *suffix_of(const char *path)
{
	static const char *const names[] = { "php-fpm", "php-cgi", "phpdbg",
					     "php",	"libphp",  "lsphp" };
	const char *name = path__base(path);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!starts_with(name, names[i]))
			continue;
		name += strlen(names[i]);
		return !*name || isdigit((u8)*name) || starts_with(name, "-zts") ||
				       (starts_with(names[i], "lib") && *name == '.') ?
			       name :
			       NULL;
	}
	return NULL;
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

/* Its library is all in C, and so has no files. */
static bool is_library(const char *file)
{
	return !*file;
}

const struct interpreter php_interpreter = {
	.language = LANGUAGE_PHP,
	.name = "php",
	.title = "PHP",
	.oldest = PHP_RELEASE(8, 0),
	.newest = PHP_RELEASE(8, 5),
	.loop = LOOP,
	.version_by_exports = version_by_exports,
	.version_by_path = version_by_path,
	.owns = owns,
	.is_library = is_library,
	.describe = php__describe,
	.read = php__read,
};
