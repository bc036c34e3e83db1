// SPDX-License-Identifier: GPL-2.0-only
#include "model/section.h"

#define SECTION_ALIGN 8

static void pad(struct buffer *to)
{
	static const u8 zeros[SECTION_ALIGN];

	buffer__add(to, zeros, -to->size % SECTION_ALIGN);
}

void section__add(struct buffer *to, enum section_type type, enum scope scope, const void *head,
		  size_t head_size, const void *tail, size_t tail_size)
{
	struct section section = { .type = type, .scope = scope, .size = head_size + tail_size };

	buffer__add(to, &section, sizeof(section));
	buffer__add(to, head, head_size);
	buffer__add(to, tail, tail_size);
	pad(to);
}

void sections__append(struct buffer *to, const void *sections, size_t size)
{
	buffer__add(to, sections, size);
	pad(to);
}

bool section__next(struct cursor *from, struct section *section, struct cursor *payload)
{
	size_t padding;

	if (!from->left || !cursor__read(from, section))
		return false;
	*payload = cursor__slice(from, section->size);
	padding = -(size_t)section->size % SECTION_ALIGN;
	cursor__take(from, min(padding, from->left));
	return !from->overrun;
}

char *path__decode(struct cursor *names, bool cut)
{
	size_t prefix = cut ? strlen("...") : 0, end = prefix + names->left;
	char *path = xzalloc(end + sizeof("/"));
	const char *name;

	memset(path, '.', prefix);
	if (!names->left)
		path[end] = '/';
	while (names->left && (name = cursor__string(names))) {
		size_t size = strlen(name);

		end -= size + 1;
		path[end] = '/';
		for (size_t i = 0; i < size; i++)
			path[end + 1 + i] = name[i];
	}
	return path;
}
