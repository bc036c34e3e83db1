// SPDX-License-Identifier: GPL-2.0-only
#include "base/files.h"
#include "base/progress.h"
#include "read/events.h"
#include "read/merge.h"
#include "read/module-map.h"

#define FLUSH_SIZE (128 * KiB)

struct walker {
	struct reading *reading;
	struct event_walk *walk;
	struct hashmap victims; /* by run and pid: the processes whose crashes pass the filter */
};

bool events__need_crashes(const struct reading *reading)
{
	return reading->only_crash || filter__needs_verdict(&reading->filter) ||
	       reading->filter.signals;
}

int event_walk__flush(struct event_walk *walk)
{
	if (walk->fd == STDOUT_FILENO)
		progress__give_way(walk->fd);
	walk->err = walk->err ?: write_all(walk->fd, walk->out.data, walk->out.size);
	walk->written += walk->out.size;
	walk->out.size = 0;
	return walk->err;
}

static u64 victim_key(u32 run, u32 pid)
{
	return (u64)run << 32 | pid;
}

static int add_victim(void *victims, struct crash *crash, u64 id __maybe_unused)
{
	u64 key = victim_key(crash->head.recording, crash->head.pid);

	if (!hashmap__get(victims, key))
		hashmap__put(victims, key, victims);
	return 0;
}

static void add_formats(void *arg, const struct tracepoint_formats *formats)
{
	formats__add_all(&((struct walker *)arg)->reading->formats, formats);
}

static void before_wait(void *arg)
{
	event_walk__flush(((struct walker *)arg)->walk);
}

static bool is_wanted(const struct walker *w, const struct merge *merge, u32 run,
		      const struct event *event)
{
	const struct filter *filter = &w->reading->filter;

	if (w->walk->with_context &&
	    (event->type == EVENT_MODULE || event->type == EVENT_FORK || event->type == EVENT_EXEC))
		return true;
	if (!event_type__name(event->type) ||
	    !filter__overlaps(filter, event->tai, event->tai, merge->host.tai_offset))
		return false;
	/* What was lost may have been anyone's. */
	if (event->type == EVENT_LOST || event->type == EVENT_CLOCK)
		return true;
	if (event->type == EVENT_SIGNAL && !filter__has_signal(filter, (int)event->signal.signo))
		return false;
	return filter__has_task(filter, event->pid, event->tid, event->comm) &&
	       (!events__need_crashes(w->reading) ||
		hashmap__get(&w->victims, victim_key(run, event->pid)));
}

int events__walk(struct reading *reading, struct event_walk *walk)
{
	struct module_map *map = module_map__new(analyzer__namer(&reading->analyzer));
	struct walker w = { .reading = reading, .walk = walk };
	const struct event *event;
	struct merge merge;
	u32 run;

	if (events__need_crashes(reading))
		reading__for_each_crash(reading, DEPTH_OUTCOME, add_victim, &w.victims);
	merge__init(&merge, &reading->input);
	merge.add_formats = add_formats;
	merge.before_wait = before_wait;
	merge.arg = &w;
	while (!walk->err && (event = merge__next(&merge, &run))) {
		const struct frame *site = NULL;

		if (walk->with_names && event->type != EVENT_FAULT)
			module_map__follow(map, run, event);
		if (!is_wanted(&w, &merge, run, event))
			continue;
		if (walk->with_names && event__ip(event))
			site = module_map__name(map, run, event->pid, event__ip(event));
		walk->visit(walk->arg, &walk->out, event, site);
		if (walk->out.size >= FLUSH_SIZE)
			event_walk__flush(walk);
	}
	merge__exit(&merge);
	module_map__delete(map);
	hashmap__exit(&w.victims, NULL);
	return event_walk__flush(walk);
}
