/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes JSON into a buffer. Any bytes make a valid string. In an array, the key is NULL. */
#ifndef SEGVMON_BASE_JSON_H
#define SEGVMON_BASE_JSON_H

#include "base/buffer.h"

void json__begin(struct buffer *out, const char *key, char bracket);
void json__end(struct buffer *out, char bracket);
/* Ends the outermost object and its line. */
void json__end_line(struct buffer *out);

void json__null(struct buffer *out, const char *key);
void json__bool(struct buffer *out, const char *key, bool value);
void json__uint(struct buffer *out, const char *key, u64 value);
void json__int(struct buffer *out, const char *key, s64 value);
/* "0x…" */
void json__hex(struct buffer *out, const char *key, u64 value);
/* NULL gives null. */
void json__string(struct buffer *out, const char *key, const char *text);
/* Two hex digits for each byte. */
void json__bytes(struct buffer *out, const char *key, const u8 *bytes, size_t size);
/* Writes the key, for the caller to write the value. */
void json__key(struct buffer *out, const char *key);
/* The same for a key that may have any bytes. The value then takes NULL for its own. */
void json__foreign_key(struct buffer *out, const char *key);
/* A signature or a fingerprint, which is null if it is 0. */
void json__id(struct buffer *out, const char *key, u64 id);

#endif
