// SPDX-License-Identifier: GPL-2.0-only
/* segvmon export: writes a recording in another tool's format. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include "base/files.h"
#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/reading-options.h"
#include "read/events.h"
#include "export/core.h"
#include "export/perf.h"
#include "export/trace.h"

enum format { TO_CORE, TO_PERF, TO_TRACE, TO_NOTHING };

struct export
{
	struct reading reading;
	struct event_walk walk;
	struct perf_export perf;
	struct trace_export trace;
};

static int parse_format(const struct option *option, const char *value, int unset __maybe_unused)
{
	*(enum format *)option->value = choose(option, value,
					       (const char *[]){ "core", "perf", "trace", NULL });
	return 0;
}

static int add_core(void *arg, struct incident *incident)
{
	struct export *export = arg;

	if (incident->crash.victim.flags & VICTIM_COMPAT)
		return fail(1,
			    "crash %llu is of a 32-bit process, for which no core can be written",
			    incident->id);
	if (!crash__space(&incident->crash)->regions.nr)
		say("warning: crash %llu has no stack, so the core has only its registers",
		    incident->id);
	export_core(&export->walk.out, incident, &export->reading.analyzer.symbols);
	return 0;
}

/* These three return an exit status, and leave a write's error in the walk. */

static int write_core(struct export *export)
{
	struct reading *reading = &export->reading;
	bool chosen = reading->only_crash;

	reading->only_crash = reading->only_crash ?: 1;
	if (reading__for_each_crash(reading, DEPTH_CAUSE, add_core, export))
		return 1;
	if (!chosen && reading->tally.crashes > 1)
		say("this is crash 1 of %llu; --crash chooses another", reading->tally.crashes);
	event_walk__flush(&export->walk);
	return 0;
}

static void add_perf(void *export, struct buffer *out, const struct event *event,
		     const struct frame *site __maybe_unused)
{
	perf_export__add(&((struct export *)export)->perf, out, event);
}

static int write_perf(struct export *export)
{
	struct event_walk *walk = &export->walk;
	size_t header_size;

	walk->visit = add_perf;
	walk->with_context = true;
	perf_export__header(&walk->out, 0);
	header_size = walk->out.size;
	events__walk(&export->reading, walk);
	perf_export__exit(&export->perf);
	if (walk->written == header_size && !walk->err)
		return fail(1, "the input has no events, and perf cannot read an empty file");
	perf_export__header(&walk->out, walk->written - header_size);
	lseek(walk->fd, 0, SEEK_SET);
	event_walk__flush(walk);
	return 0;
}

static void add_trace(void *arg, struct buffer *out, const struct event *event,
		      const struct frame *site)
{
	struct export *export = arg;

	trace_export__add(&export->trace, out, event, &export->reading.analyzer.formats, site);
}

static int write_trace(struct export *export)
{
	struct event_walk *walk = &export->walk;

	walk->visit = add_trace;
	walk->with_names = true;
	trace_export__begin(&walk->out);
	events__walk(&export->reading, walk);
	trace_export__end(&export->trace, &walk->out);
	event_walk__flush(walk);
	return 0;
}

static bool is_input(const struct input *input, const struct stat *st)
{
	struct stat own;

	vec__for_each(file, &input->files) {
		if (!stat(file->path, &own) && own.st_dev == st->st_dev && own.st_ino == st->st_ino)
			return true;
	}
	return false;
}

/* Into a temporary file first: a failure leaves what was there, and no link is written through. */
static int write_file(struct export *export, enum format format, const char *path)
{
	static int (*const writers[])(struct export *) = { write_core, write_perf, write_trace };
	bool to_stdout = !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
	char *temporary __free = xasprintf("%s.new-XXXXXX", path);
	int fd __close = -1, status, err;
	struct stat st;

	if (!to_stdout && !lstat(path, &st) &&
	    (!S_ISREG(st.st_mode) || is_input(&export->reading.input, &st)))
		return fail(1,
			    "will not replace %s, which is %s; give -o another name, or - for "
			    "standard output",
			    path,
			    S_ISREG(st.st_mode) ? "the recording itself" : "not a regular file");
	fd = to_stdout ? open_temporary() : mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return fail(1, "cannot create %s: %m", to_stdout ? "a temporary file" : path);
	export->walk.fd = fd;
	status = writers[format](export) ?: reading__check_crash_found(&export->reading);
	err = export->walk.err;
	if (!status && !err && to_stdout)
		return output_status(lseek(fd, 0, SEEK_SET) ? -errno :
							      copy_stream(fd, STDOUT_FILENO));
	if (!status && !err && rename(temporary, path))
		err = -errno;
	if ((status || err) && !to_stdout)
		unlink(temporary);
	return err ? fail(1, "cannot write %s: %s", path, strerror(-err)) : status;
}

int cmd_export(int argc, const char **argv)
{
	static const char *const usage[] = {
		"segvmon export --to=core|perf|trace -o <file> [<options>]", NULL
	};
	struct export export = { .walk.arg = &export };
	enum format format = TO_NOTHING;
	const char *path = NULL;
	const struct option own[] = {
		OPT_VALUE(0, "to", &format, "core|perf|trace", "for gdb, for perf, or for Perfetto",
			  parse_format),
		OPT_STRING('o', "output", &path, "file", "where to write it, or -"),
		OPT_VALUE(0, "crash", &export.reading.only_crash, "n",
			  "only this crash, or its process", parse_count_option),
		OPT_END(),
	};
	int status;

	reading__parse(&export.reading, argc, argv, own, usage);
	if (format == TO_NOTHING)
		bad_usage("export needs a format: --to=core, --to=perf or --to=trace");
	if (!path || !*path)
		bad_usage("export needs the name of a file to write: give -o");
	status = reading__open(&export.reading, false) ? write_file(&export, format, path) : 1;
	buffer__exit(&export.walk.out);
	return reading__close(&export.reading, status);
}
