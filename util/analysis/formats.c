// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/formats.h"
#include <traceevent/event-parse.h>
#include "base/vec.h"
#include "symbols/guard.h"

#define MAX_FORMATS	4096
#define MAX_FORMAT_SIZE (64 * KiB)

struct field_layout {
	char *name;
	u32 offset, size;
	enum field_kind kind;
	bool dynamic;
};

struct format {
	char *name;
	VEC(struct field_layout) fields;
	const char *text; /* while it is parsed */
};

static void format__delete(void *value)
{
	struct format *format = value;

	vec__for_each(field, &format->fields)
		free(field->name);
	vec__exit(&format->fields);
	free(format->name);
	free(format);
}

void formats__exit(struct formats *formats)
{
	hashmap__exit(&formats->by_id, format__delete);
}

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

static void parse(void *arg)
{
	struct format *format = arg;
	/* We show the fields themselves, so the library need not parse the C that prints them. */
	const char *end = strstr(format->text, "\nprint fmt:") ?: strchr(format->text, '\0');
	char *text __free = xasprintf("%.*s\nprint fmt: \"\"\n",
				      (int)min(end - format->text, (long)MAX_FORMAT_SIZE),
				      format->text);
	struct tep_handle *tep = tep_alloc();
	struct tep_event *event = NULL;

	tep_set_loglevel(TEP_LOG_NONE);
	if (tep && !tep_parse_format(tep, &event, text, strlen(text), "segvmon") && event) {
		for (const struct tep_format_field *field = event->format.fields; field;
		     field = field->next)
			vec__push(&format->fields,
				  (struct field_layout){ xstrdup(field->name), field->offset,
							 field->size, kind_of(field),
							 field->flags & TEP_FIELD_IS_DYNAMIC });
	}
	tep_free(tep);
}

void formats__add(struct formats *formats, struct cursor section)
{
	const char *name, *text;
	struct format *format;
	u32 id;

	cursor__read(&section, &id);
	name = cursor__string(&section);
	text = cursor__string(&section);
	if (!name || !text || hashmap__get(&formats->by_id, id) || formats->by_id.nr == MAX_FORMATS)
		return;
	format = xclone(&(struct format){ .name = xstrdup(name), .text = text }, sizeof(*format));
	guard__run(parse, format);
	hashmap__put(&formats->by_id, id, format);
}

const char *formats__name(const struct formats *formats, const struct event *event)
{
	const struct format *format = hashmap__get(&formats->by_id, event->arg[0]);

	return format ? format->name : NULL;
}

static struct cursor slice_of(const struct event *event, u32 offset, u32 size)
{
	struct cursor raw = cursor__of(event->data, event->size);

	cursor__take(&raw, offset);
	return cursor__slice(&raw, size);
}

bool formats__field(const struct formats *formats, const struct event *event, size_t index,
		    struct field *field)
{
	const struct format *format = hashmap__get(&formats->by_id, event->arg[0]);
	const struct field_layout *layout;
	struct cursor bytes;
	u32 location, unused;

	if (!format || index >= format->fields.nr)
		return false;
	layout = &format->fields.at[index];
	bytes = slice_of(event, layout->offset, layout->size);
	if (layout->dynamic) {
		cursor__read(&bytes, &location);
		bytes = slice_of(event, location & 0xffff, location >> 16);
	}
	*field = (struct field){ .name = layout->name, .kind = layout->kind, .bytes = bytes };
	if (field->kind == FIELD_STRING && bytes.left)
		field->bytes.left = strnlen((const char *)bytes.at, bytes.left);
	if (field->kind >= FIELD_STRING || !bytes.left || bytes.left > sizeof(field->number))
		return true;
	memcpy(&field->number, bytes.at, bytes.left);
	unused = 64 - 8 * bytes.left;
	if (field->kind == FIELD_SIGNED)
		field->number = (s64)(field->number << unused) >> unused;
	return true;
}
