// SPDX-License-Identifier: GPL-2.0-only
/*
 * A preload that gives a sound program one heap overflow. With SHORTEN="SIZE N", its Nth request
 * for SIZE bytes gets 32 too few. Without that, it prints how often each size was asked for.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST 2048

static size_t victim, turn, counts[LARGEST];

void *malloc(size_t size)
{
	static void *(*real)(size_t);

	real = real ?: (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
	if (size < LARGEST && ++counts[size] == turn && size == victim)
		size -= 32;
	return real(size);
}

static __attribute__((constructor)) void choose(void)
{
	if (strncmp(program_invocation_short_name, "segvmon", strlen("segvmon")) != 0)
		sscanf(getenv("SHORTEN") ?: "", "%zu %zu", &victim, &turn);
}

static __attribute__((destructor)) void print_counts(void)
{
	for (size_t size = 0; size < LARGEST && !getenv("SHORTEN"); size++) {
		if (counts[size])
			dprintf(2, "asked %zu %zu\n", size, counts[size]);
	}
}
