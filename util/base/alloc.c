// SPDX-License-Identifier: GPL-2.0-only
#include "base/alloc.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include "base/log.h"

static void *checked(void *memory)
{
	if (!memory)
		die("out of memory; raise the limit (ulimit -v) or read fewer files at once");
	return memory;
}

void *xzalloc(size_t size)
{
	return checked(calloc(1, size ?: 1));
}

void *xrealloc(void *old, size_t size)
{
	return checked(realloc(old, size ?: 1));
}

void *xclone(const void *data, size_t size)
{
	void *copy = xrealloc(NULL, size);

	return size ? memcpy(copy, data, size) : copy;
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t size)
{
	return checked(strndup(text, size));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return checked(text);
}
