// SPDX-License-Identifier: GPL-2.0-only
#include "code/source.h"

#include "base/files.h"

#define MAX_READ (16 * MiB)
#define MAX_LINE 200

char *source__line(const struct supplier *supplier, const struct frame *frame)
{
	struct file_request request = { FILE_SOURCE, frame->module, frame->file };
	struct found_file file __cleanup(found_file__exit) =
		frame->file && frame->line && frame->module ?
			supplier->open(supplier->arg, &request) :
			(struct found_file){ .fd = -1 };
	struct buffer text __buffer = {};
	const char *line;
	struct stat st;

	if (file.fd < 0 || fstat(file.fd, &st) || (u64)st.st_size > MAX_READ ||
	    read_at(file.fd, buffer__reserve(&text, st.st_size), st.st_size, 0))
		return NULL;
	text.size = st.st_size;
	line = buffer__string(&text);
	for (u32 nr = 1; nr < frame->line; nr++) {
		line = strchr(line, '\n');
		if (!line++)
			return NULL;
	}
	line += strspn(line, " \t");
	return xstrndup(line, min(strcspn(line, "\r\n"), MAX_LINE));
}
