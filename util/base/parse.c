// SPDX-License-Identifier: GPL-2.0-only
#include "base/parse.h"
#include <ctype.h>
#include <string.h>
#include "base/alloc.h"

#define FRACTION_UNIT 1000000000ULL
#define MINUTE	      (60 * NSEC_PER_SEC)
#define HOUR	      (60 * MINUTE)
#define DAY	      (24 * HOUR)
#define YEAR	      (365 * DAY + 6 * HOUR)
#define MONTH	      (YEAR / 12)
#define BLANKS	      " \t"

struct unit {
	const char *names[6];
	u64 value;
};

static const char *skip_digits(const char *text, u64 *value)
{
	if (!isdigit((u8)*text))
		return NULL;
	for (*value = 0; isdigit((u8)*text); text++) {
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, *text - '0', value))
			return NULL;
	}
	return text;
}

/* An optional ".123", in billionths. */
static const char *skip_fraction(const char *text, u64 *fraction)
{
	u64 weight = FRACTION_UNIT;

	*fraction = 0;
	if (text[0] != '.' || !isdigit((u8)text[1]))
		return text;
	for (text++; isdigit((u8)*text); text++) {
		weight /= 10;
		*fraction += weight * (*text - '0');
	}
	return text;
}

/* Case matters only where two units differ in nothing else, as m and M do. */
static u64 find_unit(const struct unit *units, const char *word)
{
	u64 in_any_case = 0;

	for (; units->value; units++) {
		for (const char *const *name = units->names; *name; name++) {
			if (!strcmp(word, *name))
				return units->value;
			if (!strcasecmp(word, *name))
				in_any_case = units->value;
		}
	}
	return in_any_case;
}

/* Reads a number, its unit and the blanks around them. Returns what follows, or NULL. */
static const char *skip_quantity(const char *text, const struct unit *units, u64 bare, u64 *value)
{
	u64 whole = 0, fraction, unit;
	unsigned __int128 total;
	char *word __free = NULL;

	text += strspn(text, BLANKS);
	if (text[0] != '.' || !isdigit((u8)text[1]))
		text = skip_digits(text, &whole);
	if (!text)
		return NULL;
	text = skip_fraction(text, &fraction);
	text += strspn(text, BLANKS);
	word = xstrndup(text, strcspn(text, BLANKS ".0123456789"));
	unit = *text ? find_unit(units, word) : bare;
	total = (unsigned __int128)whole * unit +
		(unsigned __int128)fraction * unit / FRACTION_UNIT;
	*value = total;
	text += strlen(word);
	return unit && total == *value ? text + strspn(text, BLANKS) : NULL;
}

bool parse_number(const char *text, u64 *value)
{
	text = skip_digits(text, value);
	return text && !*text;
}

bool parse_size(const char *text, u64 *bytes)
{
	static const struct unit units[] = {
		{ { "B" }, 1 },
		{ { "K", "KB", "KiB" }, KiB },
		{ { "M", "MB", "MiB" }, MiB },
		{ { "G", "GB", "GiB" }, GiB },
		{},
	};

	text = skip_quantity(text, units, 1, bytes);
	return text && !*text;
}

bool parse_duration(const char *text, u64 unit_ns, u64 *ns)
{
	static const struct unit units[] = {
		{ { "ns", "nsec" }, 1 },
		{ { "us", "usec", "\u00b5s", "\u03bcs" }, NSEC_PER_USEC },
		{ { "ms", "msec" }, NSEC_PER_MSEC },
		{ { "s", "sec", "secs", "second", "seconds" }, NSEC_PER_SEC },
		{ { "m", "min", "mins", "minute", "minutes" }, MINUTE },
		{ { "h", "hr", "hrs", "hour", "hours" }, HOUR },
		{ { "d", "day", "days" }, DAY },
		{ { "w", "week", "weeks" }, 7 * DAY },
		{ { "M", "month", "months" }, MONTH },
		{ { "y", "year", "years" }, YEAR },
		{},
	};
	u64 part;

	*ns = 0;
	do {
		text = skip_quantity(text, units, unit_ns, &part);
		if (!text || __builtin_add_overflow(*ns, part, ns))
			return false;
		/* The 30 of "1h30" could be minutes or seconds. */
		unit_ns = 0;
	} while (*text);
	return true;
}

bool parse_list(const char *text, bool (*item)(const char *word, void *arg), void *arg)
{
	char *copy __free = xstrdup(text);
	char *rest = copy, *word, *end;
	bool any = false;

	while ((word = strsep(&rest, ",\n"))) {
		word += strspn(word, " \t");
		for (end = word + strlen(word); end > word && isspace((u8)end[-1]); end--)
			end[-1] = '\0';
		if (*word && !item(word, arg))
			return false;
		any |= *word != '\0';
	}
	return any || item("", arg);
}
