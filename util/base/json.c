// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "base/text.h"

void json__key(struct buffer *out, const char *key)
{
	u8 last = out->size ? out->data[out->size - 1] : '\n';

	if (last != '{' && last != '[' && last != '\n' && last != ':')
		buffer__putc(out, ',');
	if (!key)
		return;
	buffer__putc(out, '"');
	buffer__puts(out, key);
	buffer__add(out, "\":", 2);
}

void json__begin(struct buffer *out, const char *key, char bracket)
{
	json__key(out, key);
	buffer__putc(out, bracket);
}

void json__end(struct buffer *out, char bracket)
{
	buffer__putc(out, bracket);
}

void json__end_line(struct buffer *out)
{
	buffer__add(out, "}\n", 2);
}

void json__null(struct buffer *out, const char *key)
{
	json__key(out, key);
	buffer__puts(out, "null");
}

void json__bool(struct buffer *out, const char *key, bool value)
{
	json__key(out, key);
	buffer__puts(out, value ? "true" : "false");
}

void json__uint(struct buffer *out, const char *key, u64 value)
{
	json__key(out, key);
	buffer__put_decimal(out, value, 1);
}

void json__int(struct buffer *out, const char *key, s64 value)
{
	json__key(out, key);
	if (value < 0)
		buffer__putc(out, '-');
	buffer__put_decimal(out, value < 0 ? -(u64)value : (u64)value, 1);
}

void json__hex(struct buffer *out, const char *key, u64 value)
{
	json__key(out, key);
	buffer__add(out, "\"0x", 3);
	buffer__put_hex(out, value, 1);
	buffer__putc(out, '"');
}

void json__string(struct buffer *out, const char *key, const char *text)
{
	if (!text) {
		json__null(out, key);
		return;
	}
	json__begin(out, key, '"');
	while (*text) {
		size_t plain = 0;
		int length;
		u32 code;

		while (text[plain] >= ' ' && text[plain] < 0x7f && text[plain] != '"' &&
		       text[plain] != '\\')
			plain++;
		buffer__add(out, text, plain);
		text += plain;
		if (!*text)
			break;
		length = utf8__decode(text, &code);
		if (!length)
			buffer__puts(out, "\\ufffd");
		else if (is_control(code))
			buffer__printf(out, "\\u%04x", code);
		else if (length == 1)
			buffer__printf(out, "\\%c", *text);
		else
			buffer__add(out, text, length);
		text += length ?: 1;
	}
	buffer__putc(out, '"');
}

void json__foreign_key(struct buffer *out, const char *key)
{
	json__string(out, NULL, key);
	buffer__putc(out, ':');
}

void json__bytes(struct buffer *out, const char *key, const u8 *bytes, size_t size)
{
	json__begin(out, key, '"');
	for (size_t i = 0; i < size; i++)
		buffer__put_hex(out, bytes[i], 2);
	buffer__putc(out, '"');
}

void json__id(struct buffer *out, const char *key, u64 id)
{
	json__string(out, key, id ? textf("%016llx", id).s : NULL);
}
