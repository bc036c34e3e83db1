// SPDX-License-Identifier: GPL-2.0-only
#include "model/lead.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-"
#define MAX_ALIGN	16
#define MAX_MEMORY	(64 * 1024) /* MiB */

static const char *const kinds[] = { "", "guard:", "front:", "watch:" };

static bool take(const char **at, const char *word)
{
	bool is_there = !strncmp(*at, word, strlen(word));

	*at += is_there ? strlen(word) : 0;
	return is_there;
}

static bool take_number(const char **at, int radix, u64 *number)
{
	size_t digits = strspn(*at, radix == 16 ? "0123456789abcdefABCDEF" : "0123456789");

	if (!digits || digits > 16)
		return false;
	*number = strtoull(*at, NULL, radix);
	*at += digits;
	return true;
}

static bool take_setting(struct lead *lead, const char **at)
{
	if (take(at, ",others"))
		return (lead->others = 1);
	if (take(at, ",rate=max"))
		return (lead->rate = FULL_RATE);
	if (take(at, ",rate="))
		return take_number(at, 10, &lead->rate) && lead->rate;
	if (take(at, ",memory="))
		return take_number(at, 10, &lead->memory) && lead->memory - 1 < MAX_MEMORY;
	return take(at, ",align=") && take_number(at, 10, &lead->align) &&
	       lead->align <= MAX_ALIGN && __builtin_popcountll(lead->align) == 1;
}

static bool parse_guard(struct lead *lead, const char *at)
{
	if (take(&at, "all"))
		lead->most = ANY_SIZE;
	else if (take_number(&at, 10, &lead->least))
		lead->most = lead->least;
	else
		return false;
	if (lead->most != ANY_SIZE && take(&at, "-") && !take_number(&at, 10, &lead->most))
		return false;
	while (*at) {
		if (!take_setting(lead, &at))
			return false;
	}
	return lead->least <= lead->most;
}

/* A name may have signs of its own, as libstdc++ does. */
static bool parse_watch(struct lead *lead, const char *text)
{
	const char *at = text + strlen(text);
	size_t length;

	while (at > text && at[-1] != '+' && at[-1] != '-')
		at--;
	length = at > text ? at - text - 1 : 0;
	if (length >= sizeof(lead->base) || at == text + 1)
		return false;
	snprintf(lead->base, length + 1, "%s", text);
	if (!take(&at, "0x") || !take_number(&at, 16, &lead->offset) || *at)
		return false;
	lead->offset = text[length] == '-' ? -lead->offset : lead->offset;
	return !length || lead__can_name(lead->base);
}

bool lead__parse(struct lead *lead, const char *text)
{
	*lead = (struct lead){};
	for (int kind = LEAD_GUARD; kind <= LEAD_WATCH && !lead->kind; kind++)
		lead->kind = take(&text, kinds[kind]) ? kind : LEAD_NONE;
	if (lead->kind && (lead__guards(lead) ? parse_guard : parse_watch)(lead, text))
		return true;
	*lead = (struct lead){};
	return false;
}

bool lead__can_name(const char *name)
{
	return *name && !name[strspn(name, NAME_CHARACTERS)] &&
	       strlen(name) < sizeof(((struct lead *)NULL)->base);
}

#define append(text, ...) \
	snprintf((text).s + strlen((text).s), sizeof((text).s) - strlen((text).s), __VA_ARGS__)

struct lead_text lead__text(const struct lead *lead)
{
	bool is_below = *lead->base && (s64)lead->offset < 0;
	struct lead_text text = {};

	append(text, "%s", kinds[lead->kind]);
	if (lead->kind == LEAD_WATCH && *lead->base)
		append(text, "%s%c", lead->base, is_below ? '-' : '+');
	if (lead->kind == LEAD_WATCH)
		append(text, "0x%llx", is_below ? -lead->offset : lead->offset);
	if (!lead__guards(lead))
		return text;
	if (lead->most == ANY_SIZE)
		append(text, "all");
	else
		append(text, "%llu", lead->least);
	if (lead->most != ANY_SIZE && lead->most != lead->least)
		append(text, "-%llu", lead->most);
	if (lead->align)
		append(text, ",align=%llu", lead->align);
	if (lead->rate == FULL_RATE)
		append(text, ",rate=max");
	else if (lead->rate)
		append(text, ",rate=%llu", lead->rate);
	if (lead->memory)
		append(text, ",memory=%llu", lead->memory);
	if (lead->others)
		append(text, ",others");
	return text;
}
