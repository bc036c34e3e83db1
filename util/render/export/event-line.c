// SPDX-License-Identifier: GPL-2.0-only
#include "render/export/event-line.h"

#include <syslog.h>

#include "base/text.h"
#include "model/cgroup.h"
#include "render/document-stack.h"
#include "base/json.h"
#include "render/scrubbed-words.h"

/* What `journalctl MESSAGE_ID=` finds crashes by. It may never change. */
#define CRASH_MESSAGE_ID "7c1f0b5e9a3d4e62b8d45f0c6a21e937"

#define MAX_NAME	 512
#define MAX_FRAME_LIST	 10
#define MAX_TRACE_LINES	 24
#define NAMES_IN_SUMMARY 2

struct event_line {
	struct buffer *out;
	struct json_object *crash;
	struct document_stack stack;
	int shrink; /* each limit has been halved this many times */
};

/* At most @limit bytes of @text, ending at a whole character. For the caller to free. */
static char *cut(const char *text, size_t limit)
{
	size_t size = strnlen(text, limit);

	while (size && (text[size] & 0xc0) == 0x80)
		size--;
	return xstrndup(text, size);
}

static void put_cut(struct event_line *e, const char *key, const char *text, size_t limit)
{
	char *kept __free = text ? cut(text, limit >> e->shrink) : NULL;

	json__string(e->out, key, kept);
}

static void put_name(struct event_line *e, const char *key, const char *path)
{
	put_cut(e, key, document__string(e->crash, path), MAX_NAME);
}

/* These are short, and of no use in part. */
static void put_id(struct event_line *e, const char *key, const char *id)
{
	char *kept __free = id ? cut(id, strlen(CRASH_MESSAGE_ID) * 2) : NULL;

	json__string(e->out, key, kept);
}

static void put_line_number(struct event_line *e, const char *key, u64 line)
{
	if (line)
		json__uint(e->out, key, line);
	else
		json__null(e->out, key);
}

static const char *executable_build_id(struct json_object *crash)
{
	document__for_each(frame, crash, "frames") {
		if (!strcmp(document__text(frame, "module"), document__text(crash, "process.exe")))
			return document__string(frame, "build_id");
	}
	return NULL;
}

static void begin(struct event_line *e, const char *key)
{
	json__begin(e->out, key, '{');
}

static void end(struct event_line *e, int levels)
{
	while (levels--)
		json__end(e->out, '}');
}

static void put_process(struct event_line *e)
{
	const char *exe = document__string(e->crash, "process.exe");

	begin(e, "process");
	json__uint(e->out, "pid", document__number(e->crash, "process.rootns_pid"));
	begin(e, "executable");
	put_cut(e, "name", exe ? path__base(exe) : document__string(e->crash, "process.comm"),
		MAX_NAME);
	put_cut(e, "path", exe, MAX_NAME);
	begin(e, "build_id");
	put_id(e, "gnu", executable_build_id(e->crash));
	end(e, 3);
	begin(e, "thread");
	json__uint(e->out, "id", document__number(e->crash, "thread.rootns_tid"));
	put_name(e, "name", "thread.comm");
	end(e, 1);
}

static void put_surroundings(struct event_line *e)
{
	struct cgroup_names names;

	cgroup_names__init(&names, document__string(e->crash, "process.cgroup"));
	begin(e, "host");
	put_id(e, "name", document__string(e->crash, "host"));
	end(e, 1);
	begin(e, "cpu");
	json__uint(e->out, "logical_number", document__number(e->crash, "cpu"));
	end(e, 1);
	begin(e, "service");
	put_cut(e, "name", cgroup_names__service(&names), MAX_NAME);
	end(e, 1);
	begin(e, "container");
	put_id(e, "id", document__string(e->crash, "process.container_id"));
	end(e, 1);
	begin(e, "k8s");
	begin(e, "pod");
	put_id(e, "uid", document__string(e->crash, "process.pod_uid"));
	end(e, 2);
}

static void put_code(struct event_line *e)
{
	const struct frame *place = e->stack.subject ?: &(struct frame){};
	char *function __free = e->stack.subject ? frame__label(place) : NULL;

	begin(e, "code");
	begin(e, "function");
	put_cut(e, "name", function, MAX_NAME);
	end(e, 1);
	begin(e, "file");
	put_cut(e, "path", place->file, MAX_NAME);
	end(e, 1);
	begin(e, "line");
	put_line_number(e, "number", place->line);
	end(e, 2);
}

static void add_trace_line(struct event_line *e, struct buffer *trace, struct buffer *line)
{
	char *kept __free = cut(buffer__string(line), MAX_NAME >> e->shrink);

	buffer__printf(trace, "%s\n", kept);
	line->size = 0;
}

/* Deep in a runtime, the program's own frame may be far from the top. It must be listed. */
static size_t first_listed(const struct event_line *e, size_t nr)
{
	size_t own = e->stack.place ? e->stack.place - e->stack.stack.frames.at : 0;

	return own < nr ? 0 : own - nr / 2;
}

static void put_stacktrace(struct event_line *e)
{
	size_t room = MAX_TRACE_LINES >> e->shrink, first = first_listed(e, room);
	size_t nr_scripted = min(document__length(e->crash, "script_frames"), room / 2);
	struct buffer trace __buffer = {};
	struct buffer line __buffer = {};

	for (size_t i = first; i < min(e->stack.stack.frames.nr, first + room); i++) {
		buffer__printf(&line, "#%zu ", i);
		frame__describe(&line, &e->stack.stack.frames.at[i]);
		add_trace_line(e, &trace, &line);
	}
	for (size_t i = 0; i < nr_scripted; i++) {
		struct json_object *frame = document__at(e->crash, "script_frames", i);

		buffer__printf(&line, "%s: ", document__text(frame, "language"));
		script_frame__describe(&line, frame);
		add_trace_line(e, &trace, &line);
	}
	json__string(e->out, "stacktrace", buffer__string(&trace));
}

static void put_frames(struct event_line *e)
{
	size_t nr = min(document__length(e->crash, "frames"), (size_t)MAX_FRAME_LIST >> e->shrink);

	json__begin(e->out, "frames", '[');
	for (size_t i = 0; i < nr; i++) {
		struct json_object *frame = document__at(e->crash, "frames", i);

		begin(e, NULL);
		put_cut(e, "function", document__string(frame, "function"), MAX_NAME);
		put_cut(e, "module", document__string(frame, "module"), MAX_NAME);
		put_id(e, "build_id", document__string(frame, "build_id"));
		put_id(e, "offset", document__string(frame, "offset"));
		put_cut(e, "file", document__string(frame, "file"), MAX_NAME);
		put_line_number(e, "line", document__number(frame, "line"));
		end(e, 1);
	}
	json__end(e->out, ']');
}

static bool is_abridged(struct json_object *crash)
{
	document__for_each(code, crash, "gap_codes") {
		if (!strcmp(document__text(code, ""), "abridged"))
			return true;
	}
	return false;
}

static void put_event(struct event_line *e)
{
	static const char *const ids[] = { "uuid",	  "time",   "signature",
					   "fingerprint", "signal", "outcome" };

	begin(e, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		put_id(e, ids[i], document__string(e->crash, ids[i]));
	put_id(e, "confidence", document__string(e->crash, "cause.confidence"));
	json__bool(e->out, "abridged", is_abridged(e->crash));
	put_surroundings(e);
	put_process(e);
	put_code(e);
	begin(e, "exception");
	put_id(e, "type", document__string(e->crash, "cause.kind"));
	put_cut(e, "message", document__string(e->crash, "cause.summary"),
		NAMES_IN_SUMMARY * (size_t)MAX_NAME);
	put_stacktrace(e);
	end(e, 1);
	put_frames(e);
	json__end_line(e->out);
}

void export_event_line(struct buffer *out, struct json_object *crash)
{
	struct buffer line __buffer = {};
	struct event_line e = { &line, crash };

	document_stack__init(&e.stack, crash, crash);
	/* This ends: with every limit at zero, the keys and ids are far within the bound. */
	do {
		line.size = 0;
		put_event(&e);
		e.shrink++;
	} while (line.size >= EVENT_LINE_MAX);
	buffer__add(out, line.data, line.size);
	document_stack__exit(&e.stack);
}

/* Escaped, so that a name with a newline cannot add a field. */
static void put_field(struct buffer *out, const char *name, const char *value)
{
	char *kept __free = value ? cut(value, NAMES_IN_SUMMARY * (size_t)MAX_NAME) : NULL;

	if (!kept)
		return;
	buffer__printf(out, "%s=", name);
	buffer__put_escaped(out, kept);
	buffer__putc(out, '\n');
}

void export_journal_entry(struct buffer *out, struct json_object *crash)
{
	static const struct {
		const char *name, *path;
	} fields[] = {
		{ "SEGVMON_UUID", "uuid" },
		{ "SEGVMON_SIGNATURE", "signature" },
		{ "SEGVMON_FINGERPRINT", "fingerprint" },
		{ "SEGVMON_CAUSE", "cause.kind" },
		{ "SEGVMON_SIGNAL", "signal" },
		{ "SEGVMON_EXE", "process.exe" },
		{ "SEGVMON_UNIT", "process.unit" },
		{ "SEGVMON_INNER_UNIT", "process.inner_unit" },
		/* With this, the crash is among its own unit's messages. */
		{ "OBJECT_SYSTEMD_UNIT", "process.unit" },
	};
	u64 pid = document__number(crash, "process.rootns_pid");
	char *message __free = xasprintf("%s[%llu] %s: %s", document__text(crash, "process.comm"),
					 pid, document__text(crash, "signal"),
					 document__text(crash, "cause.summary"));
	struct document_stack stack;
	char *function __free = NULL;

	document_stack__init(&stack, crash, crash);
	function = stack.subject ? frame__label(stack.subject) : NULL;
	buffer__printf(out,
		       "MESSAGE_ID=" CRASH_MESSAGE_ID "\nPRIORITY=%d\nSYSLOG_IDENTIFIER=segvmon\n"
		       "SEGVMON_PID=%llu\n",
		       LOG_ERR, pid);
	put_field(out, "MESSAGE", message);
	put_field(out, "SEGVMON_FUNCTION", function);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		put_field(out, fields[i].name, document__string(crash, fields[i].path));
	buffer__puts(out, "SEGVMON_EVENT=");
	export_event_line(out, crash);
	document_stack__exit(&stack);
}
