// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "format/event-text.h"
#include "model/signals.h"
#include "render/export/trace.h"

void trace_export__begin(struct buffer *out)
{
	json__begin(out, NULL, '{');
	json__string(out, "displayTimeUnit", "ns");
	json__begin(out, "traceEvents", '[');
	/* So that each event can begin with its comma. */
	buffer__puts(out, "\n{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":0,\"tid\":0,\"args\":{"
			  "\"name\":\"segvmon\"}}");
}

static void begin_entry(struct buffer *out, const struct event *event, const char *name,
			const char *phase)
{
	buffer__puts(out, ",\n{");
	json__string(out, "name", name);
	json__string(out, "ph", phase);
	json__uint(out, "pid", event->pid);
	json__uint(out, "tid", event->tid);
}

static void add_name(struct buffer *out, const struct event *event, const char *what)
{
	begin_entry(out, event, what, "M");
	json__begin(out, "args", '{');
	json__string(out, "name", event->comm);
	buffer__puts(out, "}}");
}

static void name_track(struct trace_export *export, struct buffer *out, const struct event *event)
{
	void *hash = (void *)(size_t)(hash_bytes(event->pid, event->comm, COMM_LEN) | 1);

	if (!event->pid || hashmap__get(&export->comms, event->tid) == hash)
		return;
	hashmap__put(&export->comms, event->tid, hash);
	add_name(out, event, "thread_name");
	if (event->pid == event->tid)
		add_name(out, event, "process_name");
}

static void put_microseconds(struct buffer *out, const char *key, u64 ns)
{
	json__uint(out, key, ns / NSEC_PER_USEC);
	buffer__putc(out, '.');
	buffer__put_decimal(out, ns % NSEC_PER_USEC, 3);
}

void trace_export__add(struct trace_export *export, struct buffer *out, const struct event *event,
		       const struct formats *formats, const struct frame *site)
{
	u64 span = event->type == EVENT_OFF_CPU ? event->off_cpu.duration : 0;
	const char *name = event_type__name(event->type);
	struct text signal;

	export->origin = export->origin ?: event->tai - span;
	/* A span may have begun before the first event. */
	span = min(span, event->tai - min(event->tai, export->origin));
	if (event->type == EVENT_SIGNAL) {
		signal = signal_text((int)event->signal.signo);
		name = signal.s;
	} else if (event->type == EVENT_TRACEPOINT) {
		name = formats__name(formats, event) ?: name;
	}
	name_track(export, out, event);
	begin_entry(out, event, name, event->type == EVENT_OFF_CPU ? "X" : "i");
	json__string(out, "cat", event_type__name(event->type));
	put_microseconds(out, "ts", event->tai - span - min(event->tai - span, export->origin));
	if (event->type == EVENT_OFF_CPU)
		put_microseconds(out, "dur", span);
	else
		json__string(out, "s", event->pid ? "t" : "g");
	json__begin(out, "args", '{');
	json__uint(out, "cpu", event->cpu);
	event__put_json_details(out, event, formats);
	if (site && site->function)
		json__string(out, "function", site->function);
	buffer__puts(out, "}}");
	if (event->type == EVENT_EXIT)
		hashmap__remove(&export->comms, event->tid);
}

void trace_export__end(struct trace_export *export, struct buffer *out)
{
	buffer__printf(out, "\n],\"otherData\":{\"origin_tai\":\"%llu\"}}\n", export->origin);
	hashmap__exit(&export->comms, NULL);
}
