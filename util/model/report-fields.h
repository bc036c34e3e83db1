/* SPDX-License-Identifier: GPL-2.0-only */
/* The one description of a report. JSON, bundles, scrubbing and freeing all go by it. */
#ifndef SEGVMON_MODEL_REPORT_FIELDS_H
#define SEGVMON_MODEL_REPORT_FIELDS_H

#include "model/report.h"

enum field_type {
	AS_TEXT,
	AS_NUMBER,
	AS_SIGNED,
	AS_HEX,
	AS_ID, /* 16 hex digits */
	AS_TIME,
	AS_SIGNAL,
	AS_FLAG,
	AS_NAME, /* an enumeration, by the field's names */
	AS_OBJECT,
	AS_LIST, /* a VEC: of objects, or of what its one member without a key describes */
	AS_REGISTERS, /* a VEC of struct report_register, as one object */
	AS_MEMBERS, /* a text that has all the members of its object which no other field has */
	/* These three are of a frame, and null if it has no module. */
	AS_MODULE,
	AS_MODULE_OFFSET,
	AS_BUILD_ID,
};

enum field_flag {
	/* It has nothing that the program's memory or registers held. An address may. */
	PUBLIC = 1 << 0,
	OR_NULL = 1 << 1, /* zero is unknown; an object begins with a flag that says so */
	OPTIONAL = 1 << 2, /* a struct optional */
	IF_SET = 1 << 3, /* no key is written for zero */
	FOR_TEXT =
		1 << 4, /* likewise, and only a bundle has it: the text needs it, and no script */
};

/* A list of them ends with one of no size. */
struct report_field {
	const char *key;
	size_t offset, size;
	enum field_type type;
	u32 flags;
	const struct report_field *members;
	size_t element_size;
	const char *const *names;
	size_t nr_names;
};

/* Any VEC, to those who go by the table. */
struct any_list {
	u8 *at;
	size_t nr, capacity;
} __attribute__((may_alias));

extern const struct report_field report_fields[];

#define report_fields__for_each(pos, fields) \
	for (const struct report_field *pos = (fields); pos->size; pos++)

/* Whether the field is that of a list of plain values. */
static inline bool report_field__has_scalars(const struct report_field *field)
{
	return !field->members->key;
}

/* Whether @members describe a frame. */
bool report_fields__are_of_frame(const struct report_field *members);

#endif
