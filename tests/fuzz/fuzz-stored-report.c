// SPDX-License-Identifier: GPL-2.0-only
/* The report that a stranger's bundle brings: as its JSON, as its text, and as further sections. */
#include "format/format.h"
#include "fuzz.h"
#include "read/served-crash.h"
#include "render/export/event-line.h"

#define LEAST_JSON \
	"{\"time\":\"2026-12-25T10:04:07Z\",\"signature\":\"1\",\"cause\":{\"kind\":\"abort\"}}"

static void write_out(const struct buffer *data, bool scrub)
{
	static const enum rendering_kind kinds[] = { RENDER_TEXT, RENDER_JSON, RENDER_EVENT,
						     RENDER_JOURNAL, RENDER_HTML };
	struct crash_request request = { DEPTH_RENDERING, .scrub = scrub, .version = FORMAT_VERSION,
					 .size = data->size };
	struct cursor from = cursor__of(data->data, data->size);
	struct buffer out __buffer = {};
	struct served_crash crash = {};

	request.rendering.verbose = data->size % 2;
	served_crash__open(&crash, &request, &from);
	/* A page takes longest, and is mostly the text again. */
	for (size_t i = 0; i < ARRAY_SIZE(kinds) - (data->size % 8 > 1); i++) {
		request.rendering.kind = kinds[i];
		served_crash__answer(&crash, &request, &out);
		if (kinds[i] == RENDER_EVENT && out.size >= EVENT_LINE_MAX)
			abort();
		check_output(&out);
	}
	served_crash__exit(&crash);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct buffer input = { (u8 *)data, size },
		      least = { (u8 *)LEAST_JSON, strlen(LEAST_JSON) };
	struct buffer record __buffer = {};

	stored_report__add_json(&record, &input);
	write_out(&record, false);
	write_out(&record, true);
	record.size = 0;
	stored_report__add_json(&record, &least);
	/* A text of any width, as format 2 has them. */
	buffer__add(&record, "\x81\x01", 3);
	buffer__add_varint(&record, size);
	buffer__add(&record, data, size);
	buffer__add(&record, data, size);
	write_out(&record, false);
	return 0;
}
