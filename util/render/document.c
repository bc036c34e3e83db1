// SPDX-License-Identifier: GPL-2.0-only
#include "render/document.h"

#include <json-c/json.h>
#include <limits.h>

#include "base/log.h"
#include "base/json.h"

/* json-c gives each object a table of 16 entries, and each list room for 32. */
u64 document__cost(const void *text, size_t size)
{
	static const u16 costs[UCHAR_MAX + 1] = {
		['{'] = 800, ['['] = 360, [','] = 100, [':'] = 80
	};
	u64 cost = size;

	for (size_t i = 0; i < size; i++)
		cost += costs[((const u8 *)text)[i]];
	return cost;
}

struct json_object *document__parse(const void *text, size_t size)
{
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *document;

	if (!tokener)
		die("out of memory");
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	document = size ? json_tokener_parse_ex(tokener, text, (int)min(size, INT_MAX)) : NULL;
	json_tokener_free(tokener);
	if (!json_object_is_type(document, json_type_object))
		document__drop(&document);
	return document;
}

void document__drop(struct json_object **document)
{
	json_object_put(*document);
	*document = NULL;
}

/* json-c's own writer would pass on bad UTF-8, and the controls above ASCII. */
static void put_value(struct buffer *out, struct json_object *value)
{
	struct json_object_iter member;

	switch (json_object_get_type(value)) {
	case json_type_object:
		json__begin(out, NULL, '{');
		json_object_object_foreachC(value, member)
		{
			json__string(out, NULL, member.key);
			buffer__putc(out, ':');
			put_value(out, member.val);
		}
		json__end(out, '}');
		break;
	case json_type_array:
		json__begin(out, NULL, '[');
		for (size_t i = 0; i < json_object_array_length(value); i++)
			put_value(out, json_object_array_get_idx(value, i));
		json__end(out, ']');
		break;
	case json_type_string:
		json__string(out, NULL, json_object_get_string(value));
		break;
	case json_type_int:
		if (json_object_get_int64(value) < 0)
			json__int(out, NULL, json_object_get_int64(value));
		else
			json__uint(out, NULL, json_object_get_uint64(value));
		break;
	case json_type_boolean:
		json__bool(out, NULL, json_object_get_boolean(value));
		break;
	default:
		json__null(out, NULL);
	}
}

void document__to_json(struct buffer *out, struct json_object *document)
{
	put_value(out, document);
	buffer__putc(out, '\n');
}

struct json_object *document__get(struct json_object *document, const char *path)
{
	while (*path && document) {
		size_t length = strcspn(path, ".");
		char *key __free = xstrndup(path, length);

		document = json_object_object_get(document, key);
		path += length + !!path[length];
	}
	return document;
}

static struct json_object *get_typed(struct json_object *document, const char *path,
				     enum json_type type)
{
	struct json_object *value = document__get(document, path);

	return json_object_is_type(value, type) ? value : NULL;
}

const char *document__string(struct json_object *document, const char *path)
{
	return json_object_get_string(get_typed(document, path, json_type_string));
}

const char *document__text(struct json_object *document, const char *path)
{
	return document__string(document, path) ?: "?";
}

u64 document__number(struct json_object *document, const char *path)
{
	struct json_object *value = get_typed(document, path, json_type_int);
	s64 number = json_object_get_int64(value);

	return number < 0 ? (u64)number : json_object_get_uint64(value);
}

u64 document__hex(struct json_object *document, const char *path)
{
	return strtoull(document__text(document, path), NULL, 16);
}

bool document__is_true(struct json_object *document, const char *path)
{
	return json_object_get_boolean(get_typed(document, path, json_type_boolean));
}

size_t document__length(struct json_object *document, const char *path)
{
	struct json_object *list = get_typed(document, path, json_type_array);

	return list ? json_object_array_length(list) : 0;
}

struct json_object *document__at(struct json_object *document, const char *path, size_t index)
{
	struct json_object *list = get_typed(document, path, json_type_array);

	return list ? json_object_array_get_idx(list, index) : NULL;
}

void document__set_number(struct json_object *document, const char *key, u64 value)
{
	json_object_object_add(document, key, json_object_new_uint64(value));
}
