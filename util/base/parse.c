// SPDX-License-Identifier: GPL-2.0-only
#include "base/parse.h"
#include <ctype.h>
#include <string.h>
#include <time.h>
#include "base/alloc.h"

#define FRACTION_UNIT 1000000000ULL
#define MINUTE	      (60 * NSEC_PER_SEC)
#define HOUR	      (60 * MINUTE)
#define DAY	      (24 * HOUR)

struct unit {
	const char *name;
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

static bool parse_quantity(const char *text, const struct unit *units, u64 bare, u64 *value)
{
	u64 whole = 0, fraction, unit = bare;
	unsigned __int128 total;

	if (text[0] != '.' || !isdigit((u8)text[1]))
		text = skip_digits(text, &whole);
	if (!text)
		return false;
	text = skip_fraction(text, &fraction);
	text += *text == ' ';
	if (*text) {
		while (units->name && strcasecmp(text, units->name) != 0)
			units++;
		unit = units->value;
	}
	total = (unsigned __int128)whole * unit +
		(unsigned __int128)fraction * unit / FRACTION_UNIT;
	*value = total;
	return unit && total == *value;
}

bool parse_number(const char *text, u64 *value)
{
	text = skip_digits(text, value);
	return text && !*text;
}

bool parse_size(const char *text, u64 *bytes)
{
	static const struct unit units[] = {
		{ "B", 1 },	{ "K", KiB }, { "KB", KiB },
		{ "KiB", KiB }, { "M", MiB }, { "MB", MiB },
		{ "MiB", MiB }, { "G", GiB }, { "GB", GiB },
		{ "GiB", GiB }, {},
	};

	return parse_quantity(text, units, 1, bytes);
}

bool parse_duration(const char *text, u64 unit_ns, u64 *ns)
{
	static const struct unit units[] = {
		{ "us", NSEC_PER_USEC },
		{ "ms", NSEC_PER_MSEC },
		{ "s", NSEC_PER_SEC },
		{ "second", NSEC_PER_SEC },
		{ "seconds", NSEC_PER_SEC },
		{ "m", MINUTE },
		{ "min", MINUTE },
		{ "minute", MINUTE },
		{ "minutes", MINUTE },
		{ "h", HOUR },
		{ "hour", HOUR },
		{ "hours", HOUR },
		{ "d", DAY },
		{ "day", DAY },
		{ "days", DAY },
		{ "w", 7 * DAY },
		{ "week", 7 * DAY },
		{ "weeks", 7 * DAY },
		{},
	};

	return parse_quantity(text, units, unit_ns, ns);
}

/* Reads " 10:04", with any seconds and their fraction. *@unit is what its last digit counts. */
static const char *skip_time_of_day(const char *text, struct tm *tm, u64 *fraction, u64 *unit)
{
	const char *seconds_end;

	*unit = 60 * NSEC_PER_SEC;
	text = strptime(text + 1, "%H:%M", tm);
	seconds_end = text ? strptime(text, ":%S", tm) : NULL;
	if (!seconds_end)
		return text;
	*unit = NSEC_PER_SEC;
	text = skip_fraction(seconds_end, fraction);
	for (const char *digit = seconds_end + 1; *unit > 1 && digit < text; digit++)
		*unit /= 10;
	return text;
}

static bool is_real_day(const struct tm *tm)
{
	struct tm day = { .tm_year = tm->tm_year, .tm_mon = tm->tm_mon, .tm_mday = tm->tm_mday };

	timegm(&day);
	return day.tm_mday == tm->tm_mday;
}

bool parse_date(const char *text, struct date *date)
{
	bool is_compact = strspn(text, "0123456789") == COMPACT_DATE_DIGITS;
	u64 fraction = 0, unit = 86400 * NSEC_PER_SEC;
	struct tm tm = {}, zone = {};
	time_t seconds;

	text = strptime(text, is_compact ? "%Y%m%d" : "%Y-%m-%d", &tm);
	if (text && (*text == ' ' || toupper((u8)*text) == 'T'))
		text = skip_time_of_day(text, &tm, &fraction, &unit);
	if (text && *text)
		text = strptime(text, "%z", &zone);
	if (!text || *text || !is_real_day(&tm))
		return false;
	seconds = timegm(&tm) - zone.tm_gmtoff;
	date->first = seconds * NSEC_PER_SEC + fraction;
	date->last = date->first + unit - 1;
	return seconds >= 0 && (u64)seconds < ~0ULL / NSEC_PER_SEC && date->first <= date->last;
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
