/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a module's binary and its debug file. Nothing is accepted whose identity differs. */
#ifndef SEGVMON_SYMBOLS_FINDER_H
#define SEGVMON_SYMBOLS_FINDER_H

#include "model/module.h"

struct search_paths {
	const char *symfs, *cache; /* or NULL */
	bool debuginfod;
};

struct found_file {
	int fd; /* -1 if there is none */
	char *path;
};

void found_file__exit(struct found_file *file);

struct found_file find_binary(const struct search_paths *paths, const struct module *module);
/*
 * A file with build id @id that @is_useful. @beside and @link, which may be NULL,
 * are the binary's path and the name in its .gnu_debuglink or .gnu_debugaltlink.
 */
struct found_file find_debug_file(const struct search_paths *paths, const struct build_id *id,
				  const char *beside, const char *link, bool (*is_useful)(int fd));

#endif
