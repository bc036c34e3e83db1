// SPDX-License-Identifier: GPL-2.0-only
#include "format/tracepoints.h"
#define MAX_FORMATS 4096

struct format {
	char *name;
	struct buffer layouts; /* struct field_layout[] */
};

static void format__delete(void *value)
{
	struct format *format = value;

	buffer__exit(&format->layouts);
	free(format->name);
	free(format);
}

void formats__exit(struct formats *formats)
{
	hashmap__exit(&formats->by_id, format__delete);
}

void formats__add_all(struct formats *formats, const struct tracepoint_formats *more)
{
	vec__for_each(added, &more->list) {
		struct field_layout *layouts;
		struct format *format;

		if (hashmap__get(&formats->by_id, added->id) || formats->by_id.nr == MAX_FORMATS)
			continue;
		format = xclone(&(struct format){ xstrdup(added->name) }, sizeof(*format));
		formats->parse(formats->arg, added->text, &format->layouts);
		layouts = (void *)format->layouts.data;
		for (size_t i = 0; i < format->layouts.size / sizeof(*layouts); i++)
			layouts[i].name[sizeof(layouts[i].name) - 1] = '\0';
		hashmap__put(&formats->by_id, added->id, format);
	}
}

const char *formats__name(const struct formats *formats, const struct event *event)
{
	const struct format *format = hashmap__get(&formats->by_id, event->tracepoint.id);

	return format ? format->name : NULL;
}

static struct cursor slice_of(const struct event *event, u32 offset, u32 size)
{
	struct cursor raw = event->tracepoint.raw;

	cursor__take(&raw, offset);
	return cursor__slice(&raw, size);
}

bool formats__field(const struct formats *formats, const struct event *event, size_t index,
		    struct field *field)
{
	const struct format *format = hashmap__get(&formats->by_id, event->tracepoint.id);
	const struct field_layout *layout;
	struct cursor bytes;
	u32 location, unused;

	if (!format || index >= format->layouts.size / sizeof(*layout))
		return false;
	layout = (const struct field_layout *)format->layouts.data + index;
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
