// SPDX-License-Identifier: GPL-2.0-only
#include "code/source.h"

#include "base/files.h"

#define MAX_READ (16 * MiB)
#define MAX_LINE 200

char *source__read(const struct supplier *supplier, const struct frame *frame)
{
	struct file_request request = { FILE_SOURCE, frame->module, frame->file };
	struct found_file file __cleanup(found_file__exit) =
		frame->file && frame->line && frame->module ?
			supplier->open(supplier->arg, &request) :
			(struct found_file){ .fd = -1 };
	struct buffer text __buffer = {};
	struct stat st;

	if (file.fd < 0 || fstat(file.fd, &st) || (u64)st.st_size > MAX_READ ||
	    read_at(file.fd, buffer__reserve(&text, st.st_size), st.st_size, 0))
		return NULL;
	text.size = st.st_size;
	return buffer__take_string(&text);
}

char *source__copy_line(const char *text, u32 line, bool with_indent)
{
	for (u32 nr = 1; text && nr < line; nr++) {
		text = strchr(text, '\n');
		text = text && text[1] ? text + 1 : NULL;
	}
	if (!text)
		return NULL;
	text += with_indent ? 0 : strspn(text, " \t");
	return xstrndup(text, min(strcspn(text, "\r\n"), MAX_LINE));
}

char *source__line(const struct supplier *supplier, const struct frame *frame)
{
	char *text __free = source__read(supplier, frame);

	return source__copy_line(text, frame->line, false);
}
