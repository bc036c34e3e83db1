/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds a module's binary, debug file and sources, outside the sandbox. It parses no
 * more of them than a build id or a checksum, and accepts nothing whose identity differs.
 */
#ifndef SEGVMON_CODE_FINDER_H
#define SEGVMON_CODE_FINDER_H

#include "code/supplier.h"

struct search_paths {
	const char *symfs, *cache; /* or NULL */
	bool debuginfod;
	u32 process; /* a live one that has the binaries mapped, or 0 */
};

/* A supplier's open(), whose argument is a struct search_paths. */
struct found_file find_file(void *paths, const struct file_request *request);

#endif
