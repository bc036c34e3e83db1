/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes tracepoint records by the formats that the recording holds. */
#ifndef SEGVMON_FORMAT_TRACEPOINTS_H
#define SEGVMON_FORMAT_TRACEPOINTS_H

#include "base/hashmap.h"
#include "format/tracepoint-layout.h"
#include "model/event.h"
#include "model/metadata.h"

/* The caller sets parse and arg, and zeroes the rest. */
struct formats {
	struct hashmap by_id;
	layout_parser *parse;
	void *arg;
};

struct field {
	const char *name;
	enum field_kind kind;
	u64 number;
	struct cursor bytes; /* of a string, without its NUL */
};

void formats__exit(struct formats *formats);
/* A format that makes no sense leaves only its name. */
void formats__add_all(struct formats *formats, const struct tracepoint_formats *more);
/* SUBSYSTEM:NAME, or NULL. */
const char *formats__name(const struct formats *formats, const struct event *event);
/* The field at @index of a tracepoint event. False if there is none. */
bool formats__field(const struct formats *formats, const struct event *event, size_t index,
		    struct field *field);

#endif
