// SPDX-License-Identifier: GPL-2.0-only
/* A core: its notes and segments, the survey of its memory, and the record that is made of it. */
#include "format/decode.h"
#include "format/format.h"
#include "fuzz.h"
#include "read/protocol.h"
#include "read/served-dump.h"

static void ask(enum message_type type, int fd, struct buffer *reply)
{
	static struct search_paths paths;
	static struct symbols symbols = { .supplier = { find_file, &paths } };
	struct dump_request request = { SOURCE_CORE };

	reply->size = 0;
	serve_dump(&symbols, &(struct message){ type, { (u8 *)&request, sizeof(request) }, fd },
		   reply);
}

static bool decodes(const struct buffer *reply)
{
	struct snapshot snapshot __cleanup(snapshot__exit) = {};
	const char *why;

	return !*reply->data &&
	       !snapshot__decode(&snapshot,
				 &(struct record){ RECORD_CRASH, FORMAT_VERSION,
						   .data = reply->data + 1, reply->size - 1 },
				 &why);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct buffer reply __buffer = {};
	int fd __close = file_of(data, size);

	ask(ASK_FOR_OUTLINE, fd, &reply);
	if (!decodes(&reply))
		return 0;
	ask(ASK_TO_COLLECT, fd, &reply);
	if (!decodes(&reply))
		abort();
	return 0;
}
