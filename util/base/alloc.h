/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Allocation that cannot fail, and cleanup at the end of a scope. Every size that
 * comes from outside is bounded first, so running out of memory is fatal.
 */
#ifndef SEGVMON_BASE_ALLOC_H
#define SEGVMON_BASE_ALLOC_H

#include <stdlib.h>
#include <unistd.h>
#include "base/types.h"

void *xzalloc(size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *old, size_t size) __attribute__((returns_nonnull));
void *xclone(const void *data, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t size) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) __printf(1, 2) __attribute__((returns_nonnull));

static inline void free_at(void *pointer)
{
	free(*(void **)pointer);
}

static inline void close_at(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* Takes a descriptor out of its __close variable. */
static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

/* Takes a string out of a variable that would free it. */
static inline char *take_string(char **string)
{
	char *taken = *string;

	*string = NULL;
	return taken;
}

#define __cleanup(function) __attribute__((cleanup(function)))
#define __free		    __cleanup(free_at)
#define __close		    __cleanup(close_at)

#endif
