/* SPDX-License-Identifier: GPL-2.0-only */
/* Gets a core into a file that can be read at any offset. It parses none of it. */
#ifndef SEGVMON_STORE_CORE_INPUT_H
#define SEGVMON_STORE_CORE_INPUT_H

#include "base/buffer.h"

#define CORE_SNIFF_SIZE (160 * KiB) /* more than zstd's first block */

/* Makes a record's data of the core in @fd, which was written at @utc; 0 is unknown. */
struct core_converter {
	int (*convert)(void *arg, int fd, u64 utc, struct buffer *data, const char **why);
	void *arg;
};

/* Reads enough of a file or a pipe to tell whether it is a core, which may be compressed. */
bool sniff_core(int fd, struct buffer *start);
/* Returns a descriptor for the whole core, of which sniff_core() gave @start. It logs a failure. */
int core_input__open(int fd, const struct buffer *start, const char *name);
/* When it was written, or 0. */
u64 core_input__time(int fd);

#endif
