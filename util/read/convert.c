// SPDX-License-Identifier: GPL-2.0-only
#include "read/convert.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "arch/arch.h"
#include "arch/native.h"
#include "base/files.h"
#include "base/log.h"
#include "base/progress.h"
#include "model/limits.h"
#include "read/events.h"
#include "read/stored-report.h"
#include "read/web-page.h"
#include "render/export/perf.h"
#include "render/export/trace.h"

#define PUBLIC_MODE 0644

const char *const conversion_format_names[] = { "core",	  "perf",     "trace", "bundle",
						"events", "minidump", "html",  NULL };

struct conversion {
	struct reading *reading;
	enum conversion_format format;
	struct event_walk walk;
	struct perf_export perf;
	struct trace_export trace;
	struct codec codec;
	u64 nr_bundled, nr_with_memory;
	struct buffer program; /* of a core */
};

static int add_dump(void *arg, struct crash *crash, u64 id)
{
	struct conversion *c = arg;
	const char *name = conversion_format_names[c->format];

	if (record__is_scrubbed(crash->record))
		return fail(1, "crash %llu was scrubbed, and has no memory to make a %s of", id,
			    name);
	if (crash->head.process_flags & PROCESS_COMPAT)
		return fail(1, "crash %llu is of a 32-bit process, for which no %s can be written",
			    id, name);
	if (!crash->head.has_memory)
		say("warning: crash %llu has no stack, so the %s has only its registers", id, name);
	reading__render(c->reading, crash,
			(struct rendering){ c->format == TO_CORE ? RENDER_CORE : RENDER_MINIDUMP },
			&c->walk.out);
	if (c->format == TO_CORE)
		reading__render(c->reading, crash, (struct rendering){ RENDER_PROGRAM_PATH },
				&c->program);
	return !c->walk.out.size;
}

/* The write_ functions return an exit status, and leave a write's error in the walk. */

static int write_dump(struct conversion *c)
{
	struct reading *reading = c->reading;
	bool chosen = reading->only_crash;

	reading->only_crash = reading->only_crash ?: 1;
	reading->analyzer.reexamine = true;
	if (reading__for_each_crash(reading, DEPTH_CAUSE, add_dump, c))
		return 1;
	if (!chosen && reading->tally.crashes > 1)
		say("this is crash 1 of %llu; --crash chooses another", reading->tally.crashes);
	event_walk__flush(&c->walk);
	return 0;
}

static void add_perf(void *c, struct buffer *out, const struct event *event,
		     const struct frame *site __maybe_unused)
{
	perf_export__add(&((struct conversion *)c)->perf, out, event);
}

static int write_perf(struct conversion *c)
{
	struct event_walk *walk = &c->walk;
	size_t header_size;

	walk->visit = add_perf;
	walk->with_context = true;
	perf_export__header(&walk->out, 0);
	header_size = walk->out.size;
	events__walk(c->reading, walk);
	perf_export__exit(&c->perf);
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
	struct conversion *c = arg;

	trace_export__add(&c->trace, out, event, &c->reading->formats, site);
}

static int write_trace(struct conversion *c)
{
	struct event_walk *walk = &c->walk;

	walk->visit = add_trace;
	walk->with_names = true;
	trace_export__begin(&walk->out);
	events__walk(c->reading, walk);
	trace_export__end(&c->trace, &walk->out);
	event_walk__flush(walk);
	return 0;
}

static int add_bundled(void *arg, struct crash *crash, u64 id)
{
	struct conversion *c = arg;
	struct record record = { RECORD_CRASH, FORMAT_VERSION, RECORD_CERTAIN,
				 .first_tai = crash->head.tai, .tai = crash->head.tai };
	struct buffer data __buffer = {};

	reading__render(c->reading, crash, (struct rendering){ RENDER_BUNDLED }, &data);
	if (!data.size)
		return 0;
	record.data = data.data;
	record.size = data.size;
	if (!record__is_scrubbed(&record)) {
		record.first_tai = crash->record->first_tai;
		record.nr_faults = crash->record->nr_faults;
		c->nr_with_memory++;
	}
	codec__pack(&c->codec, &record, &c->walk.out);
	if (data.size > MAX_UNPACKED_SIZE || c->walk.out.size > MAX_RECORD_SIZE)
		return fail(1, "crash %llu is too large for a bundle; try --scrub", id);
	c->nr_bundled++;
	return event_walk__flush(&c->walk);
}

static int write_bundle(struct conversion *c)
{
	struct reading *reading = c->reading;

	if (reading__for_each_crash(reading, DEPTH_RENDERING, add_bundled, c))
		return !c->walk.err;
	if (c->nr_bundled)
		return 0;
	return reading__check_crash_found(reading) ?: fail(1, "there is no crash to bundle");
}

static void describe_bundle(const struct conversion *c)
{
	say("bundled %s in %s, %s", count_text(c->nr_bundled, "crash", "crashes").s,
	    size_text(c->walk.written).s,
	    c->nr_with_memory ? "with memory and arguments; use --scrub for one to post in public" :
				"scrubbed");
}

static int add_event(void *arg, struct crash *crash, u64 id __maybe_unused)
{
	struct conversion *c = arg;

	if (outcome__is_crash(crash->head.outcome))
		reading__render(c->reading, crash, (struct rendering){ RENDER_EVENT },
				&c->walk.out);
	return event_walk__flush(&c->walk);
}

static int write_events(struct conversion *c)
{
	c->reading->analyzer.wants_fingerprints = true;
	reading__for_each_crash(c->reading, DEPTH_CAUSE, add_event, c);
	return 0;
}

static int write_html(struct conversion *c)
{
	int status = reading__to_html(c->reading, &c->walk.out);

	event_walk__flush(&c->walk);
	return status;
}

static int (*const writers[])(struct conversion *) = {
	[TO_CORE] = write_dump,	    [TO_PERF] = write_perf,	[TO_TRACE] = write_trace,
	[TO_BUNDLE] = write_bundle, [TO_EVENTS] = write_events, [TO_MINIDUMP] = write_dump,
	[TO_HTML] = write_html,
};

static bool is_input(const struct input *input, const struct stat *st)
{
	struct stat own;

	vec__for_each(file, &input->files) {
		if (!stat(file->path, &own) && stat__same_inode(&own, st))
			return true;
	}
	return false;
}

/* It is there to be posted, and often by another user than the one who had to use sudo. */
static void make_readable(int fd)
{
	mode_t mask = umask(0);

	umask(mask);
	fchmod(fd, PUBLIC_MODE & ~mask);
}

static bool is_stdout(const char *path)
{
	return is_any_of(path, LIST("-", "/dev/stdout"));
}

/* Into a temporary file first: a failure leaves what was there, and no link is written through. */
static int write_file(struct conversion *c, const char *path)
{
	bool to_stdout = is_stdout(path);
	char *temporary __free = xasprintf("%s.new-XXXXXX", path);
	int fd __close = -1, status, err;
	struct stat st;

	if (!to_stdout && !lstat(path, &st) &&
	    (!S_ISREG(st.st_mode) || is_input(&c->reading->input, &st)))
		return fail(1,
			    "will not replace %s, which is %s; give -o another name, or - for "
			    "standard output",
			    path,
			    S_ISREG(st.st_mode) ? "the recording itself" : "not a regular file");
	fd = to_stdout ? open_temporary("/tmp") : mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return fail(1, "cannot create %s: %m", to_stdout ? "a temporary file" : path);
	if (!to_stdout && (c->reading->analyzer.scrub || c->format == TO_EVENTS))
		make_readable(fd);
	c->walk.fd = fd;
	status = writers[c->format](c) ?: reading__check_crash_found(c->reading);
	err = c->walk.err;
	progress__stop();
	if (!status && !err && to_stdout)
		return output_status(lseek(fd, 0, SEEK_SET) ? -errno :
							      copy_stream(fd, STDOUT_FILENO));
	if (!status && !err && rename(temporary, path))
		err = -errno;
	if ((status || err) && !to_stdout)
		unlink(temporary);
	return err ? fail(1, "cannot write %s: %s", path, strerror(-err)) : status;
}

/* Distributions build plain gdb for their own kind of CPU alone. */
static const char *debugger_for(const char *core)
{
	int fd __close = open(core, O_RDONLY | O_CLOEXEC);
	struct host own = {};
	Elf64_Ehdr header;

	native__describe(&own);
	return !read_at(fd, &header, sizeof(header), 0) && header.e_machine != own.arch->machine ?
		       "gdb-multiarch" :
		       "gdb";
}

static void say_how_to_open(struct conversion *c, const char *core)
{
	struct buffer command __buffer = {};

	if (c->program.size) {
		buffer__put_shell_word(&command, buffer__string(&c->program));
		buffer__putc(&command, ' ');
	} else {
		say("warning: the program's binary was not found; name it to gdb with -e and -s");
	}
	buffer__puts(&command, "-c ");
	buffer__put_shell_word(&command, core);
	say("open it with: %s %s", debugger_for(core), buffer__string(&command));
	say("it has only the memory that was copied; gdb cannot read the rest, or most globals");
}

int reading__convert(struct reading *reading, enum conversion_format format, const char *path)
{
	struct conversion c = { reading, format, .walk.arg = &c };
	int status = write_file(&c, path);

	if (!status && format == TO_CORE && !is_stdout(path))
		say_how_to_open(&c, path);
	buffer__exit(&c.program);
	if (!status && format == TO_BUNDLE)
		describe_bundle(&c);
	codec__exit(&c.codec);
	buffer__exit(&c.walk.out);
	return status;
}
