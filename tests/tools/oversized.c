// SPDX-License-Identifier: GPL-2.0-only
/* Writes a record that is sound but over a limit: oversized record|unpacked|mappings|version. */
#include <zlib.h>
#include "../unit/synthetic.h"
#include "base/files.h"
#include "format/format.h"

int main(int argc, char **argv)
{
	const char *what = argc > 1 ? argv[1] : "";
	struct buffer frame __buffer = {};
	struct frame_header header;
	struct codec codec = {};
	struct record record;
	struct synthetic s;

	synthetic__init(&s, "\x90", 1, 0);
	for (u64 i = 1; !strcmp(what, "mappings") && i <= 200000; i++)
		synthetic__map(&s, SYNTHETIC_STACK + i * MiB, SYNTHETIC_PAGE, MAPPING_READ);
	record = synthetic__record(&s);
	codec__pack(&codec, &record, &frame);
	memcpy(&header, frame.data, sizeof(header));
	if (!strcmp(what, "record"))
		header.size = ~0U;
	if (!strcmp(what, "unpacked"))
		header.unpacked_size = ~0U;
	header.version += !strcmp(what, "version");
	header.header_crc = crc32(0, (const u8 *)&header,
				  offsetof(struct frame_header, header_crc));
	memcpy(frame.data, &header, sizeof(header));
	codec__exit(&codec);
	synthetic__exit(&s);
	return !!write_all(STDOUT_FILENO, frame.data, frame.size);
}
