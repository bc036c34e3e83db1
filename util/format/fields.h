/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How a section's fields are encoded, from format 2 on. One function lists them and serves both
 * directions, so that writing and reading cannot drift apart.
 */
#ifndef SEGVMON_FORMAT_FIELDS_H
#define SEGVMON_FORMAT_FIELDS_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "model/registers.h"

/* Exactly one is set. Fields past the end of a section read as zero, so more can be appended. */
struct fields {
	struct buffer *to;
	struct cursor *from;
};

/* Small numbers of either sign become small unsigned ones. */
static inline u64 zigzag(u64 value)
{
	return value << 1 ^ -(value >> 63);
}

static inline u64 unzigzag(u64 value)
{
	return value >> 1 ^ -(value & 1);
}

static inline u64 fields__next(struct fields *fields)
{
	return fields->from->left ? cursor__varint(fields->from) : 0;
}

#define fields__number(fields, field)                             \
	((fields)->to ? buffer__add_varint((fields)->to, field) : \
			(void)((field) = (typeof(field))fields__next(fields)))

#define fields__signed(fields, field)                                            \
	((fields)->to ? buffer__add_varint((fields)->to, zigzag((s64)(field))) : \
			(void)((field) = (typeof(field))unzigzag(fields__next(fields))))

/* What these two read points into the section. An empty string reads as NULL. */
void fields__string(struct fields *fields, const char **text);
void fields__bytes(struct fields *fields, struct cursor *bytes);
/* A string in an array of @size, cut to fit. */
void fields__name(struct fields *fields, char *name, size_t size);
/* A string that its struct owns. */
void fields__owned_string(struct fields *fields, char **text);
/* Bytes in an array of @capacity. Returns how many there are, given @size when writing. */
size_t fields__array(struct fields *fields, u8 *bytes, size_t size, size_t capacity);
void fields__registers(struct fields *fields, struct registers *regs);

#endif
