// SPDX-License-Identifier: GPL-2.0-only
#include "format/tracepoint-layout.h"

#include <stdio.h>
#include <traceevent/event-parse.h>

#include "sandbox/quarantine.h"

#define MAX_FORMAT_SIZE (64 * KiB)

static enum field_kind kind_of(const struct tep_format_field *field)
{
	if (field->flags & TEP_FIELD_IS_STRING)
		return strstr(field->type, "char") ? FIELD_STRING : FIELD_BYTES;
	if ((field->flags & TEP_FIELD_IS_ARRAY) || field->size > 8 || field->size <= 0)
		return FIELD_BYTES;
	if (field->flags & TEP_FIELD_IS_POINTER)
		return FIELD_ADDRESS;
	return field->flags & TEP_FIELD_IS_SIGNED ? FIELD_SIGNED : FIELD_UNSIGNED;
}

static void parse(const char *format, struct buffer *layouts)
{
	/* We show the fields themselves, so the library need not parse the C that prints them. */
	const char *end = strstr(format, "\nprint fmt:") ?: strchr(format, '\0');
	char *text __free = xasprintf("%.*s\nprint fmt: \"\"\n",
				      (int)min(end - format, (long)MAX_FORMAT_SIZE), format);
	struct tep_handle *tep = tep_alloc();
	struct tep_event *event = NULL;

	tep_set_loglevel(TEP_LOG_NONE);
	if (!tep || tep_parse_format(tep, &event, text, strlen(text), "segvmon"))
		event = NULL;
	for (const struct tep_format_field *field = event ? event->format.fields : NULL; field;
	     field = field->next) {
		struct field_layout layout = { "", field->offset, field->size, kind_of(field),
					       field->flags & TEP_FIELD_IS_DYNAMIC };

		snprintf(layout.name, sizeof(layout.name), "%s", field->name);
		buffer__add(layouts, &layout, sizeof(layout));
	}
	tep_free(tep);
}

void layout__parse(void *quarantine, const char *text, struct buffer *layouts)
{
	if (quarantine__enter(quarantine, hash_string(0, text) ?: 1))
		parse(text, layouts);
	quarantine__leave(quarantine);
}
