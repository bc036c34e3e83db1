/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes tracepoint records by the formats that the recording holds. The only user of
 * libtraceevent. */
#ifndef SEGVMON_ANALYSIS_FORMATS_H
#define SEGVMON_ANALYSIS_FORMATS_H

#include "base/hashmap.h"
#include "model/event.h"

/* All zeros is empty. */
struct formats {
	struct hashmap by_id;
};

enum field_kind {
	FIELD_SIGNED,
	FIELD_UNSIGNED,
	FIELD_ADDRESS, /* or anything else best read in hex */
	FIELD_STRING,
	FIELD_BYTES,
};

struct field {
	const char *name;
	enum field_kind kind;
	u64 number;
	struct cursor bytes; /* of a string, without its NUL */
};

void formats__exit(struct formats *formats);
/* Takes a tracepoint section's payload. A format that makes no sense leaves only the name. */
void formats__add(struct formats *formats, struct cursor section);
/* SUBSYSTEM:NAME, or NULL. */
const char *formats__name(const struct formats *formats, const struct event *event);
/* The field at @index of a tracepoint event. False if there is none. */
bool formats__field(const struct formats *formats, const struct event *event, size_t index,
		    struct field *field);

#endif
