/* SPDX-License-Identifier: GPL-2.0-only */
/* Values as people type them. Each parser takes the whole string or returns false. */
#ifndef SEGVMON_BASE_PARSE_H
#define SEGVMON_BASE_PARSE_H

#include "base/types.h"

bool parse_number(const char *text, u64 *value);
/* 4096, 4K, 4k, 4KB, 4KiB, 1.5M; all are powers of 1024. */
bool parse_size(const char *text, u64 *bytes);
/*
 * A span of systemd.time(7): 250ms, "5 mins", 1h30m, or 1M for a month. A bare number counts
 * in @unit_ns, and is refused if that is 0.
 */
bool parse_duration(const char *text, u64 unit_ns, u64 *ns);

#define COMPACT_DATE_DIGITS 8

/* The whole of the day, minute, second or fraction that was named, in nanoseconds of UTC. */
struct date {
	u64 first, last;
};

/* 2026-12-25, 20261225, 2026-12-25 10:04, or RFC 3339. UTC unless it has a zone. */
bool parse_date(const char *text, struct date *date);
/* A date, @SECONDS, or what depends on @now: 10:04, yesterday, 1h or "2 days ago". */
bool parse_time(const char *text, u64 now, struct date *date);
/* Calls @item for each word of a list with commas. Returns false at the first that it refuses. */
bool parse_list(const char *text, bool (*item)(const char *word, void *arg), void *arg);

#endif
