/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A crash's JSON, parsed. It may have come from anyone, so each accessor takes NULL, and
 * gives nothing for a value of the wrong type. A path is keys with dots between them.
 */
#ifndef SEGVMON_RENDER_DOCUMENT_H
#define SEGVMON_RENDER_DOCUMENT_H

#include "base/buffer.h"

struct json_object;

/* About how much memory it would take to parse @text. */
u64 document__cost(const void *text, size_t size);
/* NULL unless @text is one object. */
struct json_object *document__parse(const void *text, size_t size);
void document__drop(struct json_object **document);
#define __document __cleanup(document__drop)
/* Appends it as a line, with every string escaped afresh. */
void document__to_json(struct buffer *out, struct json_object *document);

struct json_object *document__get(struct json_object *document, const char *path);
const char *document__string(struct json_object *document, const char *path);
/* The same, with "?" in place of NULL. */
const char *document__text(struct json_object *document, const char *path);
u64 document__number(struct json_object *document, const char *path);
/* Of a string of hex digits. */
u64 document__hex(struct json_object *document, const char *path);
bool document__is_true(struct json_object *document, const char *path);
size_t document__length(struct json_object *document, const char *path);
struct json_object *document__at(struct json_object *document, const char *path, size_t index);

void document__set_number(struct json_object *document, const char *key, u64 value);

/* Visits the elements of the list at @path, up to the first that is null. */
#define document__for_each(item, document, path)                                                  \
	for (size_t item##_nr = 0, item##_more = 1; item##_more; item##_more = 0)                 \
		for (struct json_object * item; (item = document__at(document, path, item##_nr)); \
		     item##_nr++)

#endif
