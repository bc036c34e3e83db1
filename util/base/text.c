// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include <stdio.h>
#include <time.h>

#define ESCAPE_SIZE 4

int utf8__decode(const char *text, u32 *code)
{
	static const u32 least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *bytes = (const u8 *)text;
	int size;

	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;
	size = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	*code &= 0x7f >> size;
	for (int i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < least[size] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return size;
}

bool is_control(u32 code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

size_t text__escape(char *to, size_t size, const char *text)
{
	size_t end = 0;

	while (*text && end + ESCAPE_SIZE < size) {
		u32 code;
		int length = utf8__decode(text, &code);

		if (!length || is_control(code)) {
			end += snprintf(to + end, size - end, "\\x%02x", (u8)*text++);
			continue;
		}
		while (length--)
			to[end++] = *text++;
	}
	to[end] = '\0';
	return end;
}

void buffer__put_escaped(struct buffer *buffer, const char *text)
{
	size_t plain = 0, room;
	char *to;

	while (text[plain] >= ' ' && text[plain] < 0x7f)
		plain++;
	buffer__add(buffer, text, plain);
	text += plain;
	if (!*text)
		return;
	room = (strlen(text) + 1) * ESCAPE_SIZE + 1;
	to = (char *)buffer__reserve(buffer, room);

	buffer->size += text__escape(to, room, text);
}

struct text textf(const char *format, ...)
{
	struct text text;
	va_list args;

	va_start(args, format);
	vsnprintf(text.s, sizeof(text.s), format, args);
	va_end(args);
	return text;
}

/* A decimal only where it tells something. */
static struct text scaled(u64 value, u64 unit, const char *name)
{
	double amount = (double)value / (double)unit;

	return textf("%.*f %s", amount < 9.95 && value % unit, amount, name);
}

struct text size_text(u64 bytes)
{
	static const char *const names[] = { "KiB", "MiB", "GiB", "TiB" };
	size_t i = 0;
	u64 unit = KiB;

	if (bytes < KiB)
		return count_text(bytes, "byte", "bytes");
	for (; i + 1 < ARRAY_SIZE(names) && bytes / unit >= KiB; i++)
		unit *= KiB;
	return scaled(bytes, unit, names[i]);
}

struct text duration_text(u64 ns)
{
	static const struct {
		u64 from, unit;
		const char *name;
	} units[] = {
		{ 172800 * NSEC_PER_SEC, 86400 * NSEC_PER_SEC, "days" },
		{ 7200 * NSEC_PER_SEC, 3600 * NSEC_PER_SEC, "h" },
		{ 120 * NSEC_PER_SEC, 60 * NSEC_PER_SEC, "min" },
		{ NSEC_PER_SEC, NSEC_PER_SEC, "s" },
		{ NSEC_PER_MSEC, NSEC_PER_MSEC, "ms" },
		{ NSEC_PER_USEC, NSEC_PER_USEC, "us" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (ns >= units[i].from)
			return scaled(ns, units[i].unit, units[i].name);
	}
	return textf("%llu ns", ns);
}

struct text count_text(u64 count, const char *one, const char *many)
{
	return textf("%llu %s", count, count == 1 ? one : many);
}

static struct text seconds_text(u64 utc, char separator)
{
	time_t seconds = (time_t)(utc / NSEC_PER_SEC);
	struct tm tm;

	gmtime_r(&seconds, &tm);
	return textf("%04d-%02d-%02d%c%02d:%02d:%02d", tm.tm_year + 1900, tm.tm_mon + 1, tm.tm_mday,
		     separator, tm.tm_hour, tm.tm_min, tm.tm_sec);
}

struct text rfc3339_text(u64 utc)
{
	return textf("%s.%09lluZ", seconds_text(utc, 'T').s, utc % NSEC_PER_SEC);
}

struct text date_text(u64 utc)
{
	return textf("%s.%03llu", seconds_text(utc, ' ').s, utc % NSEC_PER_SEC / NSEC_PER_MSEC);
}

const char *path__base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

bool is_any_of(const char *text, const char *const *list)
{
	while (*list && strcmp(text, *list) != 0)
		list++;
	return *list;
}

bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !starts_with(text, *prefixes))
		prefixes++;
	return *prefixes;
}

bool contains_any(const char *text, const char *const *parts)
{
	while (*parts && !strstr(text, *parts))
		parts++;
	return *parts;
}

const char *find_last(const char *text, const char *part)
{
	const char *last = NULL;

	for (; text && (text = strstr(text, part)); text++)
		last = text;
	return last;
}
