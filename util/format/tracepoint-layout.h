/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the fields of a tracepoint's record are. The only user of libtraceevent. */
#ifndef SEGVMON_FORMAT_TRACEPOINT_LAYOUT_H
#define SEGVMON_FORMAT_TRACEPOINT_LAYOUT_H

#include "base/buffer.h"

enum field_kind {
	FIELD_SIGNED,
	FIELD_UNSIGNED,
	FIELD_ADDRESS, /* or anything else best read in hex */
	FIELD_STRING,
	FIELD_BYTES,
};

/* Plain data, to leave the sandbox. */
struct field_layout {
	char name[64];
	u32 offset, size;
	enum field_kind kind;
	u32 dynamic; /* it holds the place of the field, and not the field */
};

/* Appends a struct field_layout for each field in @text, a format as tracefs has it. */
typedef void layout_parser(void *arg, const char *text, struct buffer *layouts);

/* Does it in this process. Its argument is a struct quarantine, or NULL. */
layout_parser layout__parse;

#endif
