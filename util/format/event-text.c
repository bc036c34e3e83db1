// SPDX-License-Identifier: GPL-2.0-only
#include "format/event-text.h"
#include <sys/wait.h>
#include "base/json.h"
#include "model/signals.h"
#include "model/terms.h"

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
	switch (event->type) {
	case EVENT_FAULT:
		buffer__puts(out, access__name(event->fault.kind.access) ?: "?");
		put_hex(out, " 0x", event->fault.address);
		buffer__putc(out, ' ');
		buffer__puts(out, fault_reason_names[event->fault.kind.reason]);
		break;
	case EVENT_SIGNAL:
		buffer__printf(out, "%s (%s)", signal_text((int)event->signal.signo).s,
			       si_code_text((int)event->signal.signo, (int)event->signal.code).s);
		if (event->signal.address)
			put_hex(out, " 0x", event->signal.address);
		break;
	case EVENT_MAP:
	case EVENT_UNMAP:
	case EVENT_PROTECT:
		buffer__printf(out, "%s 0x%llx +%s", call__name(event->change.call),
			       event->change.start, size_text(event->change.length).s);
		if (event->type != EVENT_UNMAP)
			buffer__printf(out, " %s",
				       advice_of(event->change.call) ?:
					       prot_text(event->change.prot).s);
		break;
	case EVENT_FORK:
	case EVENT_INHERIT_MISS:
		buffer__printf(out, "%s of %llu/%llu",
			       event->pid == event->tid ? "child" : "thread", event->parent.pid,
			       event->parent.tid);
		break;
	case EVENT_EXIT:
		if (WTERMSIG(event->exit.wait_status))
			buffer__printf(out, "killed by %s",
				       signal_text(WTERMSIG((int)event->exit.wait_status)).s);
		else
			buffer__printf(out, "status %llu", WEXITSTATUS(event->exit.wait_status));
		break;
	case EVENT_OFF_CPU:
		buffer__printf(out, "%s for %s", event->off_cpu.preempted ? "preempted" : "blocked",
			       duration_text(event->off_cpu.duration).s);
		if (event->off_cpu.from_cpu != event->cpu)
			buffer__printf(out, ", moved from cpu%llu", event->off_cpu.from_cpu);
		break;
	case EVENT_TRACEPOINT:
		put_fields(out, event, formats);
		break;
	case EVENT_LOST:
		buffer__printf(out, "%llu crashes, %llu faults, %llu other", event->lost.crashes,
			       event->lost.faults, event->lost.other);
		break;
	case EVENT_CLOCK:
		buffer__printf(out, "stepped %s by %s",
			       event->clock.after < event->clock.before ? "back" : "forward",
			       duration_text(min(event->clock.after - event->clock.before,
						 event->clock.before - event->clock.after))
				       .s);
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

		json__foreign_key(out, field.name);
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
	switch (event->type) {
	case EVENT_FAULT:
		json__hex(out, "cr2", event->fault.address);
		json__hex(out, "err", event->fault.code);
		json__hex(out, "ip", event->fault.ip);
		json__uint(out, "seq", event->fault.seq);
		break;
	case EVENT_SIGNAL:
		json__string(out, "signal", signal_text((int)event->signal.signo).s);
		json__int(out, "si_code", (int)event->signal.code);
		json__hex(out, "si_addr", event->signal.address);
		json__hex(out, "ip", event->signal.ip);
		break;
	case EVENT_MAP:
	case EVENT_UNMAP:
	case EVENT_PROTECT:
		json__string(out, "call", call__name(event->change.call));
		json__hex(out, "address", event->change.start);
		json__uint(out, "length", event->change.length);
		if (event->type != EVENT_UNMAP)
			json__string(out, advice_of(event->change.call) ? "advice" : "prot",
				     advice_of(event->change.call) ?:
								     prot_text(event->change.prot).s);
		break;
	case EVENT_FORK:
	case EVENT_INHERIT_MISS:
		json__uint(out, "parent_pid", event->parent.pid);
		json__uint(out, "parent_tid", event->parent.tid);
		break;
	case EVENT_EXIT:
		json__uint(out, "status", WEXITSTATUS(event->exit.wait_status));
		json__string(out, "signal",
			     WTERMSIG(event->exit.wait_status) ?
				     signal_text(WTERMSIG((int)event->exit.wait_status)).s :
				     NULL);
		break;
	case EVENT_OFF_CPU:
		json__uint(out, "duration_ns", event->off_cpu.duration);
		json__string(out, "state", event->off_cpu.preempted ? "preempted" : "blocked");
		json__uint(out, "from_cpu", event->off_cpu.from_cpu);
		json__bool(out, "migrated", event->off_cpu.from_cpu != event->cpu);
		break;
	case EVENT_TRACEPOINT:
		put_json_fields(out, event, formats);
		break;
	case EVENT_LOST:
		json__uint(out, "crashes", event->lost.crashes);
		json__uint(out, "faults", event->lost.faults);
		json__uint(out, "other", event->lost.other);
		break;
	case EVENT_CLOCK:
		json__int(out, "step_ns", (s64)(event->clock.after - event->clock.before));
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
