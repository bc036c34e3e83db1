// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/source.h"
#include <fcntl.h>
#include "base/files.h"
#include "base/text.h"

#define MAX_SOURCE_SIZE (16 * MiB)
#define MAX_LINE	200

static int open_source(const struct search_paths *paths, const char *file, struct stat *st)
{
	int root __close = paths->symfs ? open(paths->symfs, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	int fd = root >= 0 ? open_regular_in(root, file, st) : -1;

	return fd >= 0 ? fd : open_regular(file, st);
}

/* The path is the binary's word: it must not have root print a line of /etc/shadow. */
static bool may_show(const struct stat *st, const struct frame *frame)
{
	const struct module_info *info = &frame->module->info;
	const char *extension = strrchr(path__base(frame->file), '.');

	return extension && st->st_size > 0 && (u64)st->st_size <= MAX_SOURCE_SIZE &&
	       ((st->st_mode & S_IROTH) || (info->owner && st->st_uid == info->owner)) &&
	       stat__mtime(st) <= info->file.mtime;
}

char *source__line(const struct search_paths *paths, const struct frame *frame)
{
	struct buffer text __buffer = {};
	int fd __close = -1;
	const char *line;
	struct stat st;

	if (!frame->file || frame->file[0] != '/' || !frame->line || !frame->module)
		return NULL;
	fd = open_source(paths, frame->file, &st);
	if (fd < 0 || !may_show(&st, frame) ||
	    read_at(fd, buffer__reserve(&text, st.st_size), st.st_size, 0))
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
