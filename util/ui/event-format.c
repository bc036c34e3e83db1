// SPDX-License-Identifier: GPL-2.0-only
#include "ui/event-format.h"
#include <sys/wait.h>
#include "arch/x86/regs.h"
#include "model/signals.h"
#include "ui/json.h"

static const char *advice_of(u64 call)
{
	if (call == CALL_DONTFORK || call == CALL_DOFORK)
		return call == CALL_DONTFORK ? "MADV_DONTFORK" : "MADV_DOFORK";
	return call == CALL_GUARD ? "MADV_GUARD_INSTALL" : NULL;
}

static inline void put_hex(struct buffer *out, const char *before, u64 value)
{
	buffer__puts(out, before);
	buffer__put_hex(out, value, 1);
}

static char *field_string(const struct field *field)
{
	return xstrndup(field->bytes.left ? (const char *)field->bytes.at : "", field->bytes.left);
}

static void put_fields(struct buffer *out, const struct event *event, const struct formats *formats)
{
	struct field field;

	buffer__put_escaped(out, formats__name(formats, event) ?: "unknown");
	for (size_t i = 0; formats__field(formats, event, i, &field); i++) {
		char *text __free = field.kind == FIELD_STRING ? field_string(&field) : NULL;

		buffer__putc(out, ' ');
		buffer__put_escaped(out, field.name);
		buffer__putc(out, '=');
		if (text)
			buffer__put_escaped(out, text);
		else if (field.kind == FIELD_SIGNED)
			buffer__printf(out, "%lld", (s64)field.number);
		else if (field.kind != FIELD_BYTES)
			buffer__printf(out,
				       field.kind == FIELD_ADDRESS || field.number >> 32 ?
					       "0x%llx" :
					       "%llu",
				       field.number);
		for (size_t byte = 0; field.kind == FIELD_BYTES && byte < field.bytes.left; byte++)
			buffer__put_hex(out, field.bytes.at[byte], 2);
	}
}

void event__put_details(struct buffer *out, const struct event *event,
			const struct formats *formats)
{
	const u64 *arg = event->arg;

	switch (event->type) {
	case EVENT_FAULT:
		buffer__puts(out, access__name(fault_error__access(arg[2])));
		put_hex(out, " 0x", arg[0]);
		buffer__putc(out, ' ');
		buffer__puts(out, fault_error__reason(arg[2]));
		break;
	case EVENT_SIGNAL:
		buffer__printf(out, "%s (%s)", signal_text((int)arg[0]).s,
			       si_code_text((int)arg[0], (int)arg[1]).s);
		if (arg[2])
			put_hex(out, " 0x", arg[2]);
		break;
	case EVENT_MAP:
	case EVENT_UNMAP:
	case EVENT_PROTECT:
		buffer__printf(out, "%s 0x%llx +%s", call__name(arg[3]), arg[0],
			       size_text(arg[1]).s);
		if (event->type != EVENT_UNMAP)
			buffer__printf(out, " %s", advice_of(arg[3]) ?: prot_text(arg[2]).s);
		break;
	case EVENT_FORK:
	case EVENT_INHERIT_MISS:
		buffer__printf(out, "%s of %llu/%llu",
			       event->pid == event->tid ? "child" : "thread", arg[0], arg[1]);
		break;
	case EVENT_EXIT:
		if (WTERMSIG(arg[0]))
			buffer__printf(out, "killed by %s", signal_text(WTERMSIG((int)arg[0])).s);
		else
			buffer__printf(out, "status %llu", WEXITSTATUS(arg[0]));
		break;
	case EVENT_OFF_CPU:
		buffer__printf(out, "%s for %s", arg[1] ? "preempted" : "blocked",
			       duration_text(arg[0]).s);
		if (arg[2] != event->cpu)
			buffer__printf(out, ", moved from cpu%llu", arg[2]);
		break;
	case EVENT_TRACEPOINT:
		put_fields(out, event, formats);
		break;
	case EVENT_LOST:
		buffer__printf(out, "%llu crashes, %llu faults, %llu other", arg[0], arg[1],
			       arg[2]);
		break;
	case EVENT_CLOCK:
		buffer__printf(out, "stepped %s by %s", arg[1] < arg[0] ? "back" : "forward",
			       duration_text(min(arg[1] - arg[0], arg[0] - arg[1])).s);
		break;
	default:
		break;
	}
}

static bool has_ip(const struct event *event)
{
	return event->type == EVENT_FAULT || event->type == EVENT_SIGNAL;
}

void event__to_text(struct buffer *out, const struct event *event, const struct formats *formats,
		    const struct frame *site)
{
	buffer__put_decimal(out, event->tai / NSEC_PER_SEC, 1);
	buffer__putc(out, '.');
	buffer__put_decimal(out, event->tai % NSEC_PER_SEC, 9);
	buffer__add(out, " [", 2);
	buffer__put_decimal(out, event->cpu, 3);
	buffer__add(out, "] ", 2);
	buffer__put_escaped(out, event->comm[0] ? event->comm : "-");
	buffer__putc(out, ' ');
	buffer__put_decimal(out, event->pid, 1);
	buffer__putc(out, '/');
	buffer__put_decimal(out, event->tid, 1);
	buffer__putc(out, ' ');
	buffer__puts(out, event_type__name(event->type));
	if (event->type != EVENT_EXEC)
		buffer__add(out, ": ", 2);
	event__put_details(out, event, formats);
	if (has_ip(event))
		put_hex(out, " at 0x", event__ip(event));
	if (site && (site->function || site->module)) {
		buffer__putc(out, ' ');
		buffer__put_escaped(out, site->function ?: path__base(site->module->path));
		put_hex(out, "+0x", site->function ? site->function_offset : site->offset);
	}
	buffer__putc(out, '\n');
}

static void put_json_fields(struct buffer *out, const struct event *event,
			    const struct formats *formats)
{
	struct field field;

	json__string(out, "name", formats__name(formats, event));
	json__begin(out, "fields", '{');
	for (size_t i = 0; formats__field(formats, event, i, &field); i++) {
		char *text __free = field.kind == FIELD_STRING ? field_string(&field) : NULL;

		/* The name comes from the file, so it needs escaping like a value. */
		json__string(out, NULL, field.name);
		buffer__putc(out, ':');
		if (text)
			json__string(out, NULL, text);
		else if (field.kind == FIELD_SIGNED)
			json__int(out, NULL, (s64)field.number);
		else if (field.kind == FIELD_UNSIGNED)
			json__uint(out, NULL, field.number);
		else if (field.kind == FIELD_ADDRESS)
			json__hex(out, NULL, field.number);
		else
			json__bytes(out, NULL, field.bytes.at, field.bytes.left);
	}
	json__end(out, '}');
}

void event__put_json_details(struct buffer *out, const struct event *event,
			     const struct formats *formats)
{
	const u64 *arg = event->arg;

	switch (event->type) {
	case EVENT_FAULT:
		json__hex(out, "cr2", arg[0]);
		json__hex(out, "err", arg[2]);
		json__hex(out, "ip", arg[1]);
		json__uint(out, "seq", arg[3]);
		break;
	case EVENT_SIGNAL:
		json__string(out, "signal", signal_text((int)arg[0]).s);
		json__int(out, "si_code", (int)arg[1]);
		json__hex(out, "si_addr", arg[2]);
		json__hex(out, "ip", arg[3]);
		break;
	case EVENT_MAP:
	case EVENT_UNMAP:
	case EVENT_PROTECT:
		json__string(out, "call", call__name(arg[3]));
		json__hex(out, "address", arg[0]);
		json__uint(out, "length", arg[1]);
		if (event->type != EVENT_UNMAP)
			json__string(out, advice_of(arg[3]) ? "advice" : "prot",
				     advice_of(arg[3]) ?: prot_text(arg[2]).s);
		break;
	case EVENT_FORK:
	case EVENT_INHERIT_MISS:
		json__uint(out, "parent_pid", arg[0]);
		json__uint(out, "parent_tid", arg[1]);
		break;
	case EVENT_EXIT:
		json__uint(out, "status", WEXITSTATUS(arg[0]));
		json__string(out, "signal",
			     WTERMSIG(arg[0]) ? signal_text(WTERMSIG((int)arg[0])).s : NULL);
		break;
	case EVENT_OFF_CPU:
		json__uint(out, "duration_ns", arg[0]);
		json__string(out, "state", arg[1] ? "preempted" : "blocked");
		json__uint(out, "from_cpu", arg[2]);
		json__bool(out, "migrated", arg[2] != event->cpu);
		break;
	case EVENT_TRACEPOINT:
		put_json_fields(out, event, formats);
		break;
	case EVENT_LOST:
		json__uint(out, "crashes", arg[0]);
		json__uint(out, "faults", arg[1]);
		json__uint(out, "other", arg[2]);
		break;
	case EVENT_CLOCK:
		json__int(out, "step_ns", (s64)(arg[1] - arg[0]));
		break;
	default:
		break;
	}
}

void event__to_json(struct buffer *out, const struct event *event, const struct formats *formats,
		    const struct frame *site)
{
	json__begin(out, NULL, '{');
	json__uint(out, "tai", event->tai);
	json__string(out, "type", event_type__name(event->type));
	json__uint(out, "pid", event->pid);
	json__uint(out, "tid", event->tid);
	json__uint(out, "cpu", event->cpu);
	json__string(out, "comm", event->comm);
	event__put_json_details(out, event, formats);
	if (has_ip(event))
		json__string(out, "function", site ? site->function : NULL);
	json__end(out, '}');
}
