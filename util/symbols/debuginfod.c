// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/debuginfod.h"
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include "base/alloc.h"
#include "base/log.h"

#define LIBRARY "libdebuginfod.so.1"

static void *load_library(void)
{
	static void *library;
	static bool tried;

	if (!tried && !(library = dlopen(LIBRARY, RTLD_LAZY)))
		say("warning: DEBUGINFOD_URLS is set, but " LIBRARY
		    " is missing; install libdebuginfod1");
	tried = true;
	return library;
}

char *debuginfod__fetch(enum debuginfod_kind kind, const struct build_id *id)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	void *library = urls && *urls ? load_library() : NULL;
	typeof(debuginfod_find_debuginfo) *find;
	typeof(debuginfod_begin) *begin;
	typeof(debuginfod_end) *end;
	debuginfod_client *client;
	char *path = NULL;
	int fd;

	if (!library)
		return NULL;
	begin = dlsym(library, "debuginfod_begin");
	end = dlsym(library, "debuginfod_end");
	find = dlsym(library, kind == DEBUGINFOD_DEBUG ? "debuginfod_find_debuginfo" :
							 "debuginfod_find_executable");
	client = begin && end && find ? begin() : NULL;
	if (!client)
		return NULL;
	fd = find(client, id->bytes, id->size, &path);
	end(client);
	if (fd < 0)
		return NULL;
	close(fd);
	return path;
}
