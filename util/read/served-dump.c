// SPDX-License-Identifier: GPL-2.0-only
#include "read/served-dump.h"

#include <linux/magic.h>

#include "analysis/report/build.h"
#include "format/format.h"
#include "read/protocol.h"
#include "source/core.h"
#include "source/survey.h"
#include "format/decode.h"
#include "format/encode.h"

static void collect(struct analysis *analysis, struct dump *dump, struct buffer *to)
{
	struct survey survey __cleanup(survey__exit) = { &analysis->snapshot, dump };
	struct report report __cleanup(report__exit);
	const struct streamed_faults none = {};

	symbols__trim(analysis->symbols);
	survey__begin(&survey, analysis->symbols);
	analysis__settle(analysis);
	analysis__explain(analysis, &none);
	report__build(&report, analysis, &(struct report_options){ REPORT_WHOLE });
	survey__encode(&survey, to);
}

/* To read a file's pages might wait for a disk or a server, and a device's might do anything. */
static bool is_safe_to_read(const struct vma *vma)
{
	if (!(vma->flags & MAPPING_READ) || (vma->flags & MAPPING_SPECIAL))
		return false;
	return !(vma->flags & MAPPING_FILE) || (vma->flags & MAPPING_WRITTEN) ||
	       vma->file.fs_magic == TMPFS_MAGIC;
}

static void list_extents(struct dump *dump, const struct space *space)
{
	vec__for_each(vma, &space->vmas) {
		if (is_safe_to_read(vma))
			vec__push(&dump->extents,
				  (struct extent){ vma->start, vma->end - vma->start, vma->start });
	}
}

void serve_dump(struct symbols *symbols, const struct message *message, struct buffer *to)
{
	struct cursor from = cursor__of(message->body.data, message->body.size);
	struct core core __cleanup(core__exit) = { .dump.fd = message->fd };
	struct analysis analysis __cleanup(analysis__exit) = { .symbols = symbols };
	struct dump_request request;
	const char *why = "";
	int err;

	cursor__read(&from, &request);
	if (request.source == SOURCE_CORE) {
		core.utc = request.utc;
		err = core__read(&core, &analysis.snapshot, &why);
	} else {
		err = snapshot__decode(&analysis.snapshot,
				       &(struct record){ RECORD_CRASH, FORMAT_VERSION,
							 .data = from.at, from.left },
				       &why);
		core.dump.arguments = request.arguments;
		core.dump.environment = request.environment;
		list_extents(&core.dump, &analysis.snapshot.space);
	}
	buffer__puts(to, err ? why : "");
	buffer__putc(to, '\0');
	if (!err && message->type == ASK_FOR_OUTLINE)
		snapshot__encode(&analysis.snapshot, to);
	else if (!err)
		collect(&analysis, &core.dump, to);
}
