/* SPDX-License-Identifier: GPL-2.0-only */
/* A growing run of bytes. All zeros is empty. */
#ifndef SEGVMON_BASE_BUFFER_H
#define SEGVMON_BASE_BUFFER_H

#include <stdarg.h>
#include <string.h>
#include "base/alloc.h"

struct buffer {
	u8 *data;
	size_t size, capacity;
};

void buffer__exit(struct buffer *buffer);
#define __buffer __cleanup(buffer__exit)

void buffer__grow(struct buffer *buffer, size_t more);

/* Makes room for @more bytes and returns where they go. The caller adds to size. */
static inline u8 *buffer__reserve(struct buffer *buffer, size_t more)
{
	if (buffer->capacity - buffer->size <= more)
		buffer__grow(buffer, more);
	return buffer->data + buffer->size;
}

static inline void buffer__add(struct buffer *buffer, const void *data, size_t size)
{
	if (!size)
		return;
	memcpy(buffer__reserve(buffer, size), data, size);
	buffer->size += size;
}

static inline void buffer__putc(struct buffer *buffer, char c)
{
	*buffer__reserve(buffer, 1) = c;
	buffer->size++;
}

static inline void buffer__puts(struct buffer *buffer, const char *text)
{
	buffer__add(buffer, text, strlen(text));
}

/* LEB128. */
static inline void buffer__add_varint(struct buffer *buffer, u64 value)
{
	u8 *at = buffer__reserve(buffer, 10);

	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	buffer->size = at - buffer->data;
}

void buffer__printf(struct buffer *buffer, const char *format, ...) __printf(2, 3);
void buffer__vprintf(struct buffer *buffer, const char *format, va_list args) __printf(2, 0);
/* These two are several times as fast as printf, which `script` needs. */
void buffer__put_decimal(struct buffer *buffer, u64 value, int min_digits);
void buffer__put_hex(struct buffer *buffer, u64 value, int min_digits);

/* Appends @word, quoted if a shell would need that. */
void buffer__put_shell_word(struct buffer *buffer, const char *word);
/* Drops the first @size bytes. */
void buffer__consume(struct buffer *buffer, size_t size);
/* The contents as a string, valid until the next change. */
const char *buffer__string(struct buffer *buffer);
/* The same for the caller to free. Leaves the buffer empty. */
char *buffer__take_string(struct buffer *buffer);

#endif
