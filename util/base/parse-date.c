// SPDX-License-Identifier: GPL-2.0-only
/* The points in time of systemd.time(7), except that one with no zone is in UTC. */
#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include "base/alloc.h"
#include "base/parse.h"

#define DIGITS	 "0123456789"
#define DAY	 (86400 * NSEC_PER_SEC)
#define ZONE_DIR "/usr/share/zoneinfo/"

struct calendar {
	struct tm tm;
	u64 fraction;
	u64 unit; /* what the last digit counts */
};

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

/* Reads "10:04", with any seconds and their fraction. Returns @text if there is none. */
static const char *skip_time_of_day(const char *text, struct calendar *when)
{
	struct tm tm = when->tm;
	const char *end = strptime(text, "%H:%M", &tm), *seconds_end;

	if (!end)
		return text;
	seconds_end = strptime(end, ":%S", &tm);
	when->tm = tm;
	when->unit = seconds_end ? NSEC_PER_SEC : 60 * NSEC_PER_SEC;
	if (!seconds_end || seconds_end[0] != '.' || !isdigit((u8)seconds_end[1]))
		return seconds_end ?: end;
	for (end = seconds_end + 1; isdigit((u8)*end); end++) {
		when->fraction += when->unit / 10 * (*end - '0');
		when->unit = max(when->unit / 10, 1);
	}
	return end;
}

/* Returns @text if it starts with no day. */
static const char *skip_day(const char *text, struct tm *tm)
{
	static const char *const formats[] = {
		[0] = "%b %d", [2] = "%y-%m-%d", [4] = "%Y-%m-%d", [COMPACT_DATE_DIGITS] = "%Y%m%d"
	};
	size_t nr_digits = strspn(text, DIGITS);
	struct tm day = *tm;
	const char *end;

	if (nr_digits >= ARRAY_SIZE(formats) || !formats[nr_digits])
		return text;
	end = strptime(text, formats[nr_digits], &day);
	if (!end)
		return text;
	*tm = day;
	return end + (toupper((u8)end[0]) == 'T' && isdigit((u8)end[1]));
}

static time_t seconds_in_named_zone(struct tm *tm, const char *zone)
{
	char *path __free = xasprintf(ZONE_DIR "%s", zone);
	char *own __free = getenv("TZ") ? xstrdup(getenv("TZ")) : NULL;
	struct stat st;
	time_t seconds;

	if (!isalpha((u8)*zone) || strchr(zone, '.') || stat(path, &st) || !S_ISREG(st.st_mode))
		return -1;
	setenv("TZ", zone, 1);
	tm->tm_isdst = -1;
	seconds = mktime(tm);
	own ? setenv("TZ", own, 1) : unsetenv("TZ");
	return seconds;
}

/* @zone is empty, UTC, an offset, this machine's own such as CEST, or such as Europe/Paris. */
static time_t seconds_in_zone(struct tm tm, const char *zone)
{
	struct tm offset = {};
	const char *end = strptime(zone, "%z", &offset);

	if (!*zone || !strcasecmp(zone, "UTC") || !strcasecmp(zone, "GMT") || (end && !*end))
		return timegm(&tm) - offset.tm_gmtoff;
	tzset();
	for (tm.tm_isdst = 0; tm.tm_isdst <= 1; tm.tm_isdst++) {
		if (!strcmp(zone, tzname[tm.tm_isdst]))
			return mktime(&tm);
	}
	return seconds_in_named_zone(&tm, zone);
}

static bool is_real_day(const struct tm *tm, int weekday)
{
	struct tm day = { .tm_year = tm->tm_year, .tm_mon = tm->tm_mon, .tm_mday = tm->tm_mday };

	timegm(&day);
	return day.tm_mday == tm->tm_mday && (weekday < 0 || weekday == day.tm_wday);
}

/* "[Fri] [DAY] [TIME] [ZONE]". What it leaves out of the day is taken from @today. */
static bool parse_calendar(const char *text, u64 today, struct date *date)
{
	struct calendar when = { .unit = DAY };
	struct tm named = { .tm_wday = -1 };
	time_t seconds = (time_t)(today / DAY * (DAY / NSEC_PER_SEC));
	const char *rest;

	gmtime_r(&seconds, &when.tm);
	text = skip_blanks(strptime(text, "%a", &named) ?: text);
	rest = skip_time_of_day(skip_blanks(skip_day(text, &when.tm)), &when);
	if (rest == text || !is_real_day(&when.tm, named.tm_wday))
		return false;
	seconds = seconds_in_zone(when.tm, skip_blanks(rest));
	date->first = seconds * NSEC_PER_SEC + when.fraction;
	date->last = date->first + when.unit - 1;
	return seconds >= 0 && (u64)seconds < ~0ULL / NSEC_PER_SEC && date->first <= date->last;
}

bool parse_date(const char *text, struct date *date)
{
	return strspn(text, DIGITS) >= strlen("2026") && parse_calendar(text, 0, date);
}

static bool cut_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text), size = strlen(suffix);

	if (length <= size || strcasecmp(text + length - size, suffix) != 0)
		return false;
	text[length - size] = '\0';
	return true;
}

static bool parse_named_day(const char *text, u64 now, struct date *date)
{
	static const char *const names[] = { "yesterday", "today", "tomorrow" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		size_t size = strlen(names[i]);
		char *spelt_out __free = NULL;
		time_t day = (time_t)((now + i * DAY - DAY) / NSEC_PER_SEC);
		char digits[sizeof("2026-12-25")];
		struct tm tm;

		if (strncasecmp(text, names[i], size) != 0)
			continue;
		strftime(digits, sizeof(digits), "%F", gmtime_r(&day, &tm));
		spelt_out = xasprintf("%s%s", digits, text + size);
		return parse_date(spelt_out, date);
	}
	return false;
}

/* now, @SECONDS, or a span: 1h, -1h and "1h ago" are past, and +1h and "1h left" are to come. */
static bool parse_instant(char *text, u64 now, u64 *ns)
{
	bool has_sign = *text == '+' || *text == '-';
	bool is_ahead = has_sign ? *text == '+' :
				   !cut_suffix(text, " ago") && cut_suffix(text, " left");
	u64 span = 0;

	if (*text == '@')
		return parse_duration(text + 1, NSEC_PER_SEC, ns);
	if (strcasecmp(text, "now") != 0 &&
	    !parse_duration(text + has_sign, has_sign ? NSEC_PER_SEC : 0, &span))
		return false;
	*ns = is_ahead ? now + span : now - min(now, span);
	return !is_ahead || *ns >= now;
}

bool parse_time(const char *text, u64 now, struct date *date)
{
	char *copy __free = xstrdup(skip_blanks(text));

	for (size_t end = strlen(copy); end && isspace((u8)copy[end - 1]); end--)
		copy[end - 1] = '\0';
	if (parse_named_day(copy, now, date) || parse_calendar(copy, now, date))
		return true;
	if (!parse_instant(copy, now, &date->first))
		return false;
	date->last = date->first;
	return true;
}
