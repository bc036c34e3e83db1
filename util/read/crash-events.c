// SPDX-License-Identifier: GPL-2.0-only
#include "read/crash-events.h"
#include "arch/x86/regs.h"

static struct event *add(struct crash_events *events, const struct victim *victim, u16 type,
			 u64 tai)
{
	struct event *event = vec__push(
		&events->list,
		(struct event){ .tai = tai, .pid = victim->pid, .tid = victim->tid, .type = type });

	memcpy(event->comm, victim->comm, COMM_LEN);
	return event;
}

static void add_module(struct crash_events *events, const struct victim *victim,
		       struct module module, u64 tai)
{
	struct event *event = add(events, victim, EVENT_MODULE, tai);
	struct buffer data = {};

	module__encode_payload(&module, &data);
	event->data = *vec__push(&events->owned, data.data);
	event->size = data.size;
}

static void add_modules(struct crash_events *events, const struct crash *crash)
{
	const struct delivery *first = crash->deliveries.at;
	u64 start = first->faults.nr ? first->faults.at[0].tai : first->signal.tai;

	vec__for_each(module, &crash__space(crash)->modules.list) {
		struct module loaded = *module;

		if (module->info.removed && module->info.removed < start)
			continue;
		loaded.info.removed = 0;
		add_module(events, &crash->victim, loaded, max(start, module->info.loaded));
		if (module->info.removed)
			add_module(events, &crash->victim, *module, module->info.removed);
	}
}

static void add_deliveries(struct crash_events *events, const struct crash *crash)
{
	const struct victim *victim = &crash->victim;
	const struct fault *last = NULL;
	struct event *event;

	vec__for_each(delivery, &crash->deliveries) {
		const struct signal *signal = &delivery->signal;

		vec__for_each(fault, &delivery->faults) {
			if (last && (s32)(fault->seq - last->seq) <= 0)
				continue;
			vec__push(&events->list,
				  event__of_fault(fault, victim->pid, victim->tid, victim->comm));
			last = fault;
		}
		if (!signal->signo)
			continue;
		event = add(events, victim, EVENT_SIGNAL, signal->tai);
		event->cpu = signal->cpu;
		memcpy(event->arg,
		       (u64[]){ signal->signo, signal->code, signal->code > 0 ? signal->info[0] : 0,
				regs__ip(&signal->regs) },
		       sizeof(event->arg));
	}
}

static int by_time(const void *a, const void *b)
{
	const struct event *x = a, *y = b;

	return compare(x->tai, y->tai)						 ?:
		       compare(x->type != EVENT_MODULE, y->type != EVENT_MODULE) ?:
		       compare(x->type, y->type);
}

const char *crash_events__list(struct crash_events *events, const void *data, size_t size)
{
	struct crash crash __cleanup(crash__exit) = {};
	const char *problem = crash__decode(&crash, data, size);
	const struct signal *death;
	struct event *exit;

	if (problem)
		return problem;
	add_modules(events, &crash);
	add_deliveries(events, &crash);
	vec__for_each(entry, &crash.changes) {
		if (!entry->inherited)
			vec__push(&events->list, event__of_change(&entry->change, entry->pid));
	}
	death = &crash__death(&crash)->signal;
	if (!(crash.host.flags & HOST_STREAM)) {
		exit = add(events, &crash.victim, EVENT_EXIT, death->tai);
		exit->cpu = death->cpu;
		exit->arg[0] = death->signo ?: crash.victim.exit_status;
		exit->arg[1] = true;
	}
	vec__sort(&events->list, by_time);
	return NULL;
}

void crash_events__exit(struct crash_events *events)
{
	vec__for_each(data, &events->owned)
		free(*data);
	vec__exit(&events->owned);
	vec__exit(&events->list);
}
