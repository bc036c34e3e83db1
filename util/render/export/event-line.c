// SPDX-License-Identifier: GPL-2.0-only
#include "render/export/event-line.h"

#include <syslog.h>

#include "base/json.h"
#include "base/text.h"
#include "model/cgroup.h"
#include "model/signals.h"
#include "runtimes/frames.h"

/* What `journalctl MESSAGE_ID=` finds crashes by. It may never change. */
#define CRASH_MESSAGE_ID "7c1f0b5e9a3d4e62b8d45f0c6a21e937"

#define MAX_ID		64
#define MAX_NAME	512
#define MAX_FRAME_LIST	10
#define MAX_TRACE_LINES 24
#define MAX_SUMMARY	1024

struct event_line {
	struct buffer *out;
	const struct report *report;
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

static void put_name(struct event_line *e, const char *key, const char *name)
{
	put_cut(e, key, name, MAX_NAME);
}

/* These are short, and of no use in part. */
static void put_id(struct event_line *e, const char *key, const char *id)
{
	char *kept __free = id ? cut(id, MAX_ID) : NULL;

	json__string(e->out, key, kept);
}

static void put_if_known(struct event_line *e, const char *key, struct optional number)
{
	if (number.known)
		json__uint(e->out, key, number.value);
	else
		json__null(e->out, key);
}

static void put_build_id(struct event_line *e, const char *key, const struct module *module)
{
	put_id(e, key,
	       module && module->info.build_id.size ? build_id__text(&module->info.build_id).s :
						      NULL);
}

static const struct module *find_executable(const struct report *report)
{
	vec__for_each(frame, &report->stack.frames) {
		if (frame->module && !strcmp(frame->module->path, report->process.exe ?: ""))
			return frame->module;
	}
	return NULL;
}

static const struct frame *headline_of(const struct report *report)
{
	if (!report->function)
		return NULL;
	return stack__headline(&report->stack, stack__own_script_frame(&report->script));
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
	const char *exe = e->report->process.exe;

	begin(e, "process");
	json__uint(e->out, "pid", e->report->process.pid);
	begin(e, "executable");
	put_name(e, "name", exe ? path__base(exe) : e->report->process.comm);
	put_name(e, "path", exe);
	begin(e, "build_id");
	put_build_id(e, "gnu", find_executable(e->report));
	end(e, 3);
	begin(e, "thread");
	json__uint(e->out, "id", e->report->thread.tid);
	put_name(e, "name", e->report->thread.comm);
	end(e, 1);
}

static void put_surroundings(struct event_line *e)
{
	const struct report_process *process = &e->report->process;
	struct cgroup_names names;

	cgroup_names__init(&names, process->cgroup);
	begin(e, "host");
	put_id(e, "name", e->report->host);
	end(e, 1);
	begin(e, "cpu");
	put_if_known(e, "logical_number", e->report->cpu);
	end(e, 1);
	begin(e, "service");
	put_name(e, "name", cgroup_names__service(&names));
	end(e, 1);
	begin(e, "container");
	put_id(e, "id", process->container_id);
	put_name(e, "name", process->container_name);
	end(e, 1);
}

static void put_kubernetes(struct event_line *e)
{
	const struct report_process *process = &e->report->process;

	begin(e, "k8s");
	begin(e, "pod");
	put_id(e, "uid", process->pod_uid);
	put_name(e, "name", process->pod.name);
	put_name(e, "hostname", process->hostname);
	end(e, 1);
	begin(e, "namespace");
	put_id(e, "name", process->pod.namespace_name);
	end(e, 1);
	begin(e, "container");
	put_id(e, "name", process->pod.name ? process->container_name : NULL);
	end(e, 2);
}

static void put_code(struct event_line *e)
{
	const struct frame *place = headline_of(e->report) ?: &(struct frame){};
	char *function __free = headline_of(e->report) ? frame__label(place) : NULL;

	begin(e, "code");
	begin(e, "function");
	put_name(e, "name", function);
	end(e, 1);
	begin(e, "file");
	put_name(e, "path", place->file);
	end(e, 1);
	begin(e, "line");
	put_if_known(e, "number", (struct optional){ place->line, place->line });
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
	const struct stack *stack = &e->report->stack;
	size_t own = stack->frames.nr ? stack__headline(stack, NULL) - stack->frames.at : 0;

	return own < nr ? 0 : own - nr / 2;
}

static void put_stacktrace(struct event_line *e)
{
	size_t room = MAX_TRACE_LINES >> e->shrink, first = first_listed(e, room);
	size_t nr_scripted = min(e->report->script.frames.nr, room / 2);
	struct buffer trace __buffer = {};
	struct buffer line __buffer = {};

	for (size_t i = first; i < min(e->report->stack.frames.nr, first + room); i++) {
		buffer__printf(&line, "#%zu ", i);
		frame__describe(&line, &e->report->stack.frames.at[i]);
		add_trace_line(e, &trace, &line);
	}
	for (size_t i = 0; i < nr_scripted; i++) {
		const struct frame *frame = &e->report->script.frames.at[i];

		buffer__printf(&line, "%s: ", frame->language ?: "?");
		frame__describe(&line, frame);
		add_trace_line(e, &trace, &line);
	}
	json__string(e->out, "stacktrace", buffer__string(&trace));
}

static void put_frames(struct event_line *e)
{
	const struct stack *stack = &e->report->stack;

	json__begin(e->out, "frames", '[');
	for (size_t i = 0; i < min(stack->frames.nr, (size_t)MAX_FRAME_LIST >> e->shrink); i++) {
		const struct frame *frame = &stack->frames.at[i];

		begin(e, NULL);
		put_name(e, "function", frame->function);
		put_name(e, "module", frame->module ? frame->module->path : NULL);
		put_build_id(e, "build_id", frame->module);
		put_id(e, "offset", frame->module ? textf("0x%llx", frame->offset).s : NULL);
		put_name(e, "file", frame->file);
		put_if_known(e, "line", (struct optional){ frame->line, frame->line });
		end(e, 1);
	}
	json__end(e->out, ']');
}

static void put_event(struct event_line *e)
{
	const struct report *report = e->report;

	begin(e, NULL);
	put_id(e, "uuid", report->uuid);
	put_id(e, "time", report->utc ? rfc3339_text(report->utc).s : NULL);
	json__id(e->out, "signature", report->signature);
	json__id(e->out, "fingerprint", report->fingerprint);
	put_id(e, "signal", report->signo ? signal_text(report->signo).s : NULL);
	put_id(e, "outcome", report->outcome);
	put_id(e, "confidence", report->cause.confidence);
	json__bool(e->out, "abridged", report__has_gap(report, "abridged"));
	put_surroundings(e);
	put_kubernetes(e);
	put_process(e);
	put_code(e);
	begin(e, "exception");
	put_id(e, "type", report->cause.kind);
	put_cut(e, "message", report->cause.summary, MAX_SUMMARY);
	put_stacktrace(e);
	end(e, 1);
	put_frames(e);
	json__end_line(e->out);
}

void export_event_line(struct buffer *out, const struct report *report)
{
	struct buffer line __buffer = {};
	struct event_line e = { &line, report };

	/* This ends: with every limit at zero, the keys and ids are far within the bound. */
	do {
		line.size = 0;
		put_event(&e);
		e.shrink++;
	} while (line.size >= EVENT_LINE_MAX);
	buffer__add(out, line.data, line.size);
}

/* Escaped, so that a name with a newline cannot add a field. */
static void put_field(struct buffer *out, const char *name, const char *value)
{
	char *kept __free = value ? cut(value, MAX_SUMMARY) : NULL;

	if (!kept)
		return;
	buffer__printf(out, "%s=", name);
	buffer__put_escaped(out, kept);
	buffer__putc(out, '\n');
}

static void put_id_field(struct buffer *out, const char *name, u64 id)
{
	put_field(out, name, id ? textf("%016llx", id).s : NULL);
}

void export_journal_entry(struct buffer *out, const struct report *report)
{
	const struct report_process *process = &report->process;
	char *message __free = xasprintf("%s[%u] %s: %s", process->comm ?: "?", process->pid,
					 signal_text(report->signo).s, report->cause.summary);
	char *function __free = headline_of(report) ? frame__label(headline_of(report)) : NULL;

	buffer__printf(out,
		       "MESSAGE_ID=" CRASH_MESSAGE_ID "\nPRIORITY=%d\nSYSLOG_IDENTIFIER=segvmon\n"
		       "SEGVMON_PID=%u\n",
		       LOG_ERR, process->pid);
	put_field(out, "MESSAGE", message);
	put_field(out, "SEGVMON_FUNCTION", function);
	put_field(out, "SEGVMON_UUID", report->uuid);
	put_id_field(out, "SEGVMON_SIGNATURE", report->signature);
	put_id_field(out, "SEGVMON_FINGERPRINT", report->fingerprint);
	put_field(out, "SEGVMON_CAUSE", report->cause.kind);
	put_field(out, "SEGVMON_SIGNAL", report->signo ? signal_text(report->signo).s : NULL);
	put_field(out, "SEGVMON_EXE", process->exe);
	put_field(out, "SEGVMON_UNIT", process->unit);
	put_field(out, "SEGVMON_INNER_UNIT", process->inner_unit);
	/* With this, the crash is among its own unit's messages. */
	put_field(out, "OBJECT_SYSTEMD_UNIT", process->unit);
	buffer__puts(out, "SEGVMON_EVENT=");
	export_event_line(out, report);
}
