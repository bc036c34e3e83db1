// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <json-c/json.h>
#include <limits.h>

#include "base/json.h"
#include "base/log.h"
#include "base/parse.h"
#include "format/report-json.h"
#include "model/report-fields.h"
#include "model/signals.h"

struct parser {
	struct report *report;
	u64 memory_left;
};

/* json-c gives each object a table of 16 entries, and each list room for 32. */
static u64 cost_of(struct cursor json)
{
	static const u16 costs[UCHAR_MAX + 1] = {
		['{'] = 800, ['['] = 360, [','] = 100, [':'] = 80
	};
	u64 cost = json.left;

	for (size_t i = 0; i < json.left; i++)
		cost += costs[json.at[i]];
	return cost;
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
			json__foreign_key(out, member.key);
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

static const char *text_of(struct json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static const char *keep_text(struct parser *p, const char *text)
{
	return text ? strings__keep(&p->report->strings, xstrdup(text)) : NULL;
}

static struct optional number_of(struct json_object *value, const struct report_field *field)
{
	const char *text = text_of(value);
	struct date date;

	if (field->type == AS_FLAG)
		return known_value(json_object_is_type(value, json_type_boolean) &&
				   json_object_get_boolean(value));
	if (field->type == AS_NUMBER || field->type == AS_SIGNED) {
		s64 number = json_object_get_int64(value);

		return (struct optional){ number < 0 ? (u64)number : json_object_get_uint64(value),
					  json_object_is_type(value, json_type_int) };
	}
	if (!text)
		return (struct optional){};
	if (field->type == AS_TIME)
		return parse_date(text, &date) ? known_value(date.first) : (struct optional){};
	if (field->type == AS_SIGNAL)
		return known_value(signal__parse(text));
	for (size_t i = 0; i < field->nr_names; i++) {
		if (field->names[i] && !strcmp(text, field->names[i]))
			return known_value(i);
	}
	return (struct optional){ strtoull(text, NULL, 16), field->type != AS_NAME };
}

/* A new element of zeros; or NULL, if the report may take no more memory. */
static void *add_element(struct parser *p, struct any_list *list, size_t size)
{
	if (p->memory_left < 2 * size) {
		p->memory_left = 0;
		return NULL;
	}
	p->memory_left -= 2 * size;
	list->at = vec_grow(list->at, list->nr, &list->capacity, size);
	return memset(list->at + list->nr++ * size, 0, size);
}

static void read_registers(struct parser *p, struct any_list *list, struct json_object *object)
{
	struct json_object_iter member;
	struct report_register *added;

	json_object_object_foreachC(object, member)
	{
		added = add_element(p, list, sizeof(*added));
		if (added)
			*added = (struct report_register){
				keep_text(p, member.key),
				number_of(member.val, &(struct report_field){ .type = AS_HEX })
			};
	}
}

/* The other fields have taken theirs out of @object. */
static const char *read_members(struct parser *p, struct json_object *object)
{
	struct buffer text __buffer = {};

	put_value(&text, object);
	text.data[0] = ',';
	text.size -= text.size > 2 ? 1 : 2;
	return keep_text(p, buffer__string(&text));
}

static void read_module(struct parser *p, struct frame *frame, const char *path)
{
	struct module *module = *vec__push(&p->report->modules, xzalloc(sizeof(*module)));

	module->path = keep_text(p, path);
	module->info.flags = strcmp(path, p->report->process.exe ?: "") ? 0 : MODULE_EXE;
	frame->module = module;
}

static void read_object(struct parser *p, u8 *object, const struct report_field *fields,
			struct json_object *json);

static void read_field(struct parser *p, u8 *object, const struct report_field *field,
		       struct json_object *json)
{
	bool is_object = json_object_is_type(json, json_type_object);
	size_t nr = json_object_is_type(json, json_type_array) ? json_object_array_length(json) : 0;
	void *value = object + field->offset, *element;
	struct optional number;

	switch (field->type) {
	case AS_TEXT:
		*(const char **)value = keep_text(p, text_of(json));
		break;
	case AS_MODULE:
		if (text_of(json))
			read_module(p, (struct frame *)object, text_of(json));
		break;
	case AS_BUILD_ID:
		if (text_of(json) && *(struct module **)value)
			(*(struct module **)value)->info.build_id = build_id__parse(text_of(json));
		break;
	case AS_REGISTERS:
		if (is_object)
			read_registers(p, value, json);
		break;
	case AS_OBJECT:
		if (is_object && (field->flags & OR_NULL))
			*(bool *)value = true;
		if (is_object)
			read_object(p, value, field->members, json);
		break;
	case AS_LIST:
		for (size_t i = 0; i < nr; i++) {
			struct json_object *item = json_object_array_get_idx(json, i);
			bool fits = report_field__has_scalars(field) ?
					    field->members->type != AS_TEXT || text_of(item) :
					    json_object_is_type(item, json_type_object);

			element = fits ? add_element(p, value, field->element_size) : NULL;
			if (element && report_field__has_scalars(field))
				read_field(p, element, field->members, item);
			else if (element)
				read_object(p, element, field->members, item);
		}
		break;
	default:
		number = number_of(json, field);
		if (number.known)
			memcpy(value, &number, field->size);
	}
}

static void read_object(struct parser *p, u8 *object, const struct report_field *fields,
			struct json_object *json)
{
	report_fields__for_each(field, fields) {
		if (field->type == AS_MEMBERS) {
			*(const char **)(object + field->offset) = read_members(p, json);
			continue;
		}
		read_field(p, object, field, json_object_object_get(json, field->key));
		json_object_object_del(json, field->key);
	}
}

static void mend_frame(struct report *report, struct frame *frame)
{
	frame->is_scrubbed = report->is_scrubbed;
	frame->own_name = frame->function;
}

int report__parse(struct report *report, struct cursor json, u64 max_memory)
{
	struct parser p = { report, max_memory - min(max_memory, cost_of(json)) };
	struct json_object *parsed = NULL;
	struct json_tokener *tokener;

	*report = (struct report){};
	if (!p.memory_left)
		return -E2BIG;
	tokener = json_tokener_new();
	if (!tokener)
		die("out of memory");
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	if (json.left)
		parsed = json_tokener_parse_ex(tokener, (const char *)json.at,
					       (int)min(json.left, INT_MAX));
	json_tokener_free(tokener);
	if (json_object_is_type(parsed, json_type_object))
		read_object(&p, (u8 *)report, report_fields, parsed);
	json_object_put(parsed);
	report__for_each_frame(report, mend_frame);
	if (!p.memory_left)
		return -E2BIG;
	return report->cause.kind ? 0 : -EBADMSG;
}
