// SPDX-License-Identifier: GPL-2.0-only
#include "format/decode.h"
#include "read/crash-events.h"
#include "read/stored-report.h"

static struct event *add(struct crash_events *events, const struct snapshot *snapshot,
			 const struct thread *thread, enum event_type type, u64 tai)
{
	struct event *event = vec__push(&events->list, (struct event){ tai, snapshot->process.pid,
								       thread->tid, .type = type });

	memcpy(event->comm, thread->comm, COMM_LEN);
	return event;
}

static void add_module(struct crash_events *events, const struct snapshot *snapshot,
		       struct module module, u64 tai)
{
	size_t size = strlen(module.path) + 1;
	struct module *copy = *vec__push(&events->modules, xzalloc(sizeof(module) + size));

	*copy = (struct module){ module.info, memcpy(copy + 1, module.path, size) };
	add(events, snapshot, snapshot->threads.at, EVENT_MODULE, tai)->module = copy;
}

static void add_modules(struct crash_events *events, const struct snapshot *snapshot)
{
	u64 start = ~0ULL;

	snapshot__for_each_ended(thread, snapshot) {
		const struct delivery *first = thread->deliveries.at;

		start = min(start, first->faults.nr ? first->faults.at[0].tai : first->tai);
	}
	vec__for_each(module, &snapshot->space.modules.list) {
		struct module loaded = *module;

		if (module->info.removed && module->info.removed < start)
			continue;
		loaded.info.removed = 0;
		add_module(events, snapshot, loaded, max(start, module->info.loaded));
		if (module->info.removed)
			add_module(events, snapshot, *module, module->info.removed);
	}
}

static void add_deliveries(struct crash_events *events, const struct snapshot *snapshot,
			   const struct thread *thread)
{
	const struct page_fault *last = NULL;
	struct event *event;

	vec__for_each(delivery, &thread->deliveries) {
		vec__for_each(fault, &delivery->faults) {
			if (last && (s32)(fault->seq - last->seq) <= 0)
				continue;
			vec__push(&events->list, event__of_fault(fault, snapshot->process.pid,
								 thread->tid, thread->comm));
			last = fault;
		}
		if (!delivery->signo)
			continue;
		event = add(events, snapshot, thread, EVENT_SIGNAL, delivery->tai);
		event->cpu = delivery->cpu;
		event->signal = (typeof(event->signal)){ delivery->signo, delivery->code,
							 delivery__address(delivery),
							 delivery->ip };
	}
}

static void add_end(struct crash_events *events, const struct snapshot *snapshot,
		    const struct thread *thread)
{
	const struct delivery *end = thread__end(thread);
	struct event *event = add(events, snapshot, thread,
				  thread->flags & THREAD_EXECED ? EVENT_EXEC : EVENT_EXIT,
				  end->tai);

	event->cpu = end->cpu;
	event->exit.wait_status = end->signo ?: snapshot->process.wait_status;
	event->exit.ends_process = thread == snapshot__last_ended(snapshot);
}

static int by_time(const void *a, const void *b)
{
	const struct event *x = a, *y = b;

	return compare(x->tai, y->tai)						 ?:
		       compare(x->type != EVENT_MODULE, y->type != EVENT_MODULE) ?:
		       compare(x->type, y->type);
}

int crash_events__list(struct crash_events *events, const struct record *record, const char **why)
{
	struct snapshot snapshot __cleanup(snapshot__exit) = {};
	int err;

	if (record__is_scrubbed(record))
		return 0;
	err = snapshot__decode(&snapshot, record, why);
	if (err || (snapshot.host.flags & HOST_NO_HISTORY))
		return err;
	add_modules(events, &snapshot);
	snapshot__for_each_ended(thread, &snapshot) {
		add_deliveries(events, &snapshot, thread);
		if (!(snapshot.host.flags & HOST_STREAM))
			add_end(events, &snapshot, thread);
	}
	vec__for_each(change, &snapshot.changes) {
		if (!(change->flags & CHANGE_INHERITED))
			vec__push(&events->list, event__of_change(change));
	}
	vec__sort(&events->list, by_time);
	return 0;
}

void crash_events__exit(struct crash_events *events)
{
	vec__for_each(module, &events->modules)
		free(*module);
	vec__exit(&events->modules);
	vec__exit(&events->list);
}
