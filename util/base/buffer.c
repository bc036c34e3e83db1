// SPDX-License-Identifier: GPL-2.0-only
#include "base/buffer.h"
#include <stdio.h>

#define MAX_DECIMAL_DIGITS 20
#define TENS(d)		   d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"

void buffer__exit(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){};
}

void buffer__grow(struct buffer *buffer, size_t more)
{
	buffer->capacity = max(2 * buffer->capacity, buffer->size + more + 64);
	buffer->data = xrealloc(buffer->data, buffer->capacity);
}

void buffer__vprintf(struct buffer *buffer, const char *format, va_list args)
{
	char *at = (char *)buffer__reserve(buffer, 64);
	size_t room = buffer->capacity - buffer->size;
	va_list again;
	int size;

	va_copy(again, args);
	size = vsnprintf(at, room, format, args);
	if (size >= 0 && (size_t)size >= room)
		vsnprintf((char *)buffer__reserve(buffer, size + 1), size + 1, format, again);
	va_end(again);
	buffer->size += max(size, 0);
}

void buffer__printf(struct buffer *buffer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buffer__vprintf(buffer, format, args);
	va_end(args);
}

void buffer__put_decimal(struct buffer *buffer, u64 value, int min_digits)
{
	static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
		TENS("6") TENS("7") TENS("8") TENS("9");
	char digits[2 * MAX_DECIMAL_DIGITS], *end = digits + MAX_DECIMAL_DIGITS, *at = end;

	memset(digits, '0', sizeof(digits));
	/* Two at a time: each division waits for the one before. */
	do {
		at -= 2;
		memcpy(at, pairs + 2 * (value % 100), 2);
		value /= 100;
	} while (value);
	at = min(at + (*at == '0'), end - min(min_digits, MAX_DECIMAL_DIGITS));
	/* A fixed size needs no call; what follows the number is not kept. */
	memcpy(buffer__reserve(buffer, MAX_DECIMAL_DIGITS), at, MAX_DECIMAL_DIGITS);
	buffer->size += end - at;
}

void buffer__put_hex(struct buffer *buffer, u64 value, int min_digits)
{
	int digits = max((67 - __builtin_clzll(value | 1)) / 4, min_digits);
	u8 *at = buffer__reserve(buffer, digits);

	buffer->size += digits;
	for (; digits--; value >>= 4)
		at[digits] = "0123456789abcdef"[value & 15];
}

void buffer__consume(struct buffer *buffer, size_t size)
{
	buffer->size -= size;
	if (size && buffer->size)
		memmove(buffer->data, buffer->data + size, buffer->size);
}

const char *buffer__string(struct buffer *buffer)
{
	*buffer__reserve(buffer, 1) = 0;
	return (const char *)buffer->data;
}

char *buffer__take_string(struct buffer *buffer)
{
	char *text = (char *)buffer__string(buffer);

	*buffer = (struct buffer){};
	return text;
}

void buffer__put_shell_word(struct buffer *buffer, const char *word)
{
	if (*word && !strpbrk(word, " \t\n'\"\\$`*?[{;&|<>()#~!")) {
		buffer__puts(buffer, word);
		return;
	}
	buffer__putc(buffer, '\'');
	for (; *word; word++)
		buffer__printf(buffer, *word == '\'' ? "'\\''" : "%c", *word);
	buffer__putc(buffer, '\'');
}
