/* SPDX-License-Identifier: GPL-2.0-only */
/* Untrusted strings made safe to show, and quantities as people read them. */
#ifndef SEGVMON_BASE_TEXT_H
#define SEGVMON_BASE_TEXT_H

#include "base/buffer.h"

/* The length of the valid UTF-8 character at @text, which goes to @code; or 0. */
int utf8__decode(const char *text, u32 *code);
/* Whether a terminal might act on the character, or reorder the line for it. */
bool is_control(u32 code);

/* Copies @text with controls and bad UTF-8 as \xNN, cut to fit. Returns the length. */
size_t text__escape(char *to, size_t size, const char *text);
void buffer__put_escaped(struct buffer *buffer, const char *text);

/* A short string returned by value, so that `size_text(n).s` can go to printf. */
struct text {
	char s[56];
};

struct text textf(const char *format, ...) __printf(1, 2);
struct text size_text(u64 bytes); /* 64 KiB */
struct text duration_text(u64 ns); /* 1.2 ms */
struct text count_text(u64 count, const char *one, const char *many); /* 1 crash, 2 crashes */
struct text rfc3339_text(u64 utc); /* 2026-12-25T10:04:07.113000000Z */
struct text date_text(u64 utc); /* 2026-12-25 10:04:07.113 */

const char *path__base(const char *path);

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Strings with a NULL after the last, as the next three take them. */
#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

bool is_any_of(const char *text, const char *const *list);
bool starts_with_any(const char *text, const char *const *prefixes);
bool contains_any(const char *text, const char *const *parts);
/* The last @part in @text, or NULL. Takes NULL. */
const char *find_last(const char *text, const char *part);

#endif
