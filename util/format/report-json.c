// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "format/report-json.h"
#include "model/report-fields.h"
#include "model/signals.h"

struct writer {
	struct buffer *out;
	bool is_scrubbed, for_bundle;
};

static void put_object(struct writer *w, const char *key, const u8 *object,
		       const struct report_field *fields);

static u64 number_at(const u8 *value, const struct report_field *field)
{
	u64 number = 0;

	memcpy(&number, value, min(field->size, sizeof(number)));
	return number;
}

static void put_number(struct buffer *out, const struct report_field *field, u64 number)
{
	switch (field->type) {
	case AS_SIGNED:
		return json__int(out, field->key, (s64)number);
	case AS_HEX:
	case AS_MODULE_OFFSET:
		return json__hex(out, field->key, number);
	case AS_ID:
		return json__id(out, field->key, number);
	case AS_TIME:
		return json__string(out, field->key, rfc3339_text(number).s);
	case AS_SIGNAL:
		return json__string(out, field->key, signal_text((int)number).s);
	case AS_FLAG:
		return json__bool(out, field->key, number);
	case AS_NAME:
		return json__string(out, field->key,
				    number < field->nr_names ? field->names[number] : NULL);
	default:
		return json__uint(out, field->key, number);
	}
}

static void put_registers(struct buffer *out, const char *key, const struct any_list *list)
{
	const struct report_register *all = (const void *)list->at;

	json__begin(out, key, '{');
	for (size_t i = 0; i < list->nr; i++) {
		json__foreign_key(out, all[i].name);
		json__string(out, NULL,
			     all[i].value.known ? textf("0x%016llx", all[i].value.value).s : NULL);
	}
	json__end(out, '}');
}

static bool is_null(const struct writer *w, const u8 *object, const struct report_field *field)
{
	const u8 *value = object + field->offset;

	if (field->type == AS_TEXT || field->type == AS_LIST)
		return false;
	if (w->is_scrubbed && !(field->flags & PUBLIC))
		return true;
	if (field->type >= AS_MODULE)
		return !((const struct frame *)object)->module;
	if (field->type == AS_REGISTERS)
		return !((const struct any_list *)value)->nr;
	if (field->flags & OPTIONAL)
		return !((const struct optional *)value)->known;
	return (field->flags & OR_NULL) &&
	       (field->type == AS_OBJECT ? !*value : !number_at(value, field));
}

static bool is_left_out(const struct writer *w, const u8 *value, const struct report_field *field)
{
	if ((field->flags & FOR_TEXT) && !w->for_bundle)
		return true;
	return (field->flags & (FOR_TEXT | IF_SET)) && field->type != AS_OBJECT &&
	       !number_at(value, field);
}

static void put_field(struct writer *w, const u8 *object, const struct report_field *field)
{
	const void *value = object + field->offset;
	const struct module *const *module = value;
	const struct any_list *list = value;
	const char *const *text = value;

	if (is_left_out(w, value, field))
		return;
	if (is_null(w, object, field))
		return json__null(w->out, field->key);
	switch (field->type) {
	case AS_TEXT:
		return json__string(w->out, field->key, *text);
	case AS_MEMBERS:
		return buffer__puts(w->out, *text ?: "");
	case AS_MODULE:
		return json__string(w->out, field->key, (*module)->path);
	case AS_BUILD_ID:
		return json__string(w->out, field->key,
				    (*module)->info.build_id.size ?
					    build_id__text(&(*module)->info.build_id).s :
					    NULL);
	case AS_REGISTERS:
		return put_registers(w->out, field->key, list);
	case AS_OBJECT:
		return put_object(w, field->key, value, field->members);
	case AS_LIST:
		json__begin(w->out, field->key, '[');
		for (size_t i = 0; i < list->nr; i++) {
			if (report_field__has_scalars(field))
				put_field(w, list->at + i * field->element_size, field->members);
			else
				put_object(w, NULL, list->at + i * field->element_size,
					   field->members);
		}
		return json__end(w->out, ']');
	default:
		return put_number(w->out, field, number_at(value, field));
	}
}

static void put_object(struct writer *w, const char *key, const u8 *object,
		       const struct report_field *fields)
{
	json__begin(w->out, key, '{');
	report_fields__for_each(field, fields)
		put_field(w, object, field);
	json__end(w->out, '}');
}

void report__to_json(struct buffer *out, const struct report *report, bool for_bundle)
{
	put_object(&(struct writer){ out, report->is_scrubbed, for_bundle }, NULL,
		   (const u8 *)report, report_fields);
	buffer__putc(out, '\n');
}
