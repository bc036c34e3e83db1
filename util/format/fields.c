// SPDX-License-Identifier: GPL-2.0-only
#include "format/fields.h"

#include <stdio.h>

#include "model/limits.h"

void fields__string(struct fields *fields, const char **text)
{
	if (fields->to) {
		buffer__puts(fields->to, *text ?: "");
		buffer__putc(fields->to, '\0');
		return;
	}
	*text = fields->from->left ? cursor__string(fields->from) : NULL;
	if (*text && !**text)
		*text = NULL;
}

void fields__bytes(struct fields *fields, struct cursor *bytes)
{
	size_t size = bytes->left;

	fields__number(fields, size);
	if (fields->to)
		buffer__add(fields->to, bytes->at, size);
	else
		*bytes = cursor__slice(fields->from, size);
}

void fields__name(struct fields *fields, char *name, size_t size)
{
	const char *text = name;

	fields__string(fields, &text);
	if (fields->from)
		snprintf(name, size, "%s", text ?: "");
}

void fields__owned_string(struct fields *fields, char **text)
{
	char *old = *text;
	const char *found = old;

	fields__string(fields, &found);
	if (!fields->from)
		return;
	*text = found ? xstrndup(found, MAX_PATH_SIZE) : NULL;
	free(old);
}

size_t fields__array(struct fields *fields, u8 *bytes, size_t size, size_t capacity)
{
	struct cursor found = cursor__of(bytes, size);

	fields__bytes(fields, &found);
	size = min(found.left, capacity);
	if (fields->from && size)
		memcpy(bytes, found.at, size);
	return size;
}

void fields__registers(struct fields *fields, struct registers *regs)
{
	fields__number(fields, regs->known);
	for (int reg = 0; reg < 64; reg++) {
		u64 unheard_of = 0, *value = reg < MAX_REGS ? &regs->value[reg] : &unheard_of;

		if (regs->known >> reg & 1)
			fields__number(fields, *value);
	}
}
