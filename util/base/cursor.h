/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one way to read untrusted bytes. A read past the end gives NULL or zero and
 * sets `overrun`, which stays set: check it once, after the last read.
 */
#ifndef SEGVMON_BASE_CURSOR_H
#define SEGVMON_BASE_CURSOR_H

#include <string.h>
#include "base/types.h"

struct cursor {
	const u8 *at;
	size_t left;
	bool overrun;
};

static inline struct cursor cursor__of(const void *data, size_t size)
{
	return (struct cursor){ .at = data, .left = size };
}

static inline const void *cursor__take(struct cursor *cursor, size_t size)
{
	const u8 *taken = cursor->at;

	if (size > cursor->left) {
		cursor->overrun = true;
		cursor->left = 0;
		return NULL;
	}
	if (size)
		cursor->at += size;
	cursor->left -= size;
	return taken;
}

/* The next @size bytes, as a cursor of their own. */
static inline struct cursor cursor__slice(struct cursor *cursor, size_t size)
{
	const void *data = cursor__take(cursor, size);

	return (struct cursor){ .at = data, .left = data ? size : 0, .overrun = cursor->overrun };
}

static inline bool cursor__copy(struct cursor *cursor, void *to, size_t size)
{
	const void *from = cursor__take(cursor, size);

	if (from)
		memcpy(to, from, size);
	else
		memset(to, 0, size);
	return from;
}

#define cursor__read(cursor, object) cursor__copy(cursor, object, sizeof(*(object)))

/* LEB128. */
static inline u64 cursor__varint(struct cursor *cursor)
{
	u64 value = 0;

	for (int shift = 0; shift < 64 && cursor->left; shift += 7) {
		u8 byte = *cursor->at++;

		cursor->left--;
		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cursor->overrun = true;
	return 0;
}

/* A string that ends in NUL, or NULL. */
static inline const char *cursor__string(struct cursor *cursor)
{
	size_t size = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;

	return cursor__take(cursor, size + 1);
}

#endif
