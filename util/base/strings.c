// SPDX-License-Identifier: GPL-2.0-only
#include "base/strings.h"

#include "base/buffer.h"

void strings__add(struct strings *strings, const char *format, ...)
{
	struct buffer text = {};
	va_list args;

	va_start(args, format);
	buffer__vprintf(&text, format, args);
	va_end(args);
	vec__push(&strings->list, buffer__take_string(&text));
}

const char *strings__keep(struct strings *strings, char *text)
{
	return text ? *vec__push(&strings->list, text) : NULL;
}

void strings__exit(struct strings *strings)
{
	vec__for_each(string, &strings->list)
		free(*string);
	vec__exit(&strings->list);
}
