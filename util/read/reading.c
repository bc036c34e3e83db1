// SPDX-License-Identifier: GPL-2.0-only
#include "read/reading.h"
#include <errno.h>
#include <signal.h>
#include "base/log.h"
#include "ui/crash-json.h"
#include "ui/crash-text.h"

bool reading__open(struct reading *reading, bool may_stream)
{
	if (!reading->paths.list.nr)
		sentences__add(&reading->paths, DEFAULT_FILE);
	signal(SIGPIPE, SIG_IGN);
	if (!descriptors__init(&reading->descriptors))
		return false;
	return input__open(&reading->input, (const char *const *)reading->paths.list.at,
			   reading->paths.list.nr, may_stream);
}

bool reading__spare_descriptors(struct reading *reading)
{
	if (!descriptors__are_scarce(&reading->descriptors))
		return false;
	symbols__exit(&reading->analyzer.symbols);
	return true;
}

int reading__close(struct reading *reading, int status)
{
	if (!status) {
		reading__spare_descriptors(reading);
		status = input__exit_status(&reading->input) || reading->descriptors.ran_out;
	}
	input__close(&reading->input);
	analyzer__exit(&reading->analyzer);
	history__exit(&reading->extender);
	tally__exit(&reading->tally);
	filter__exit(&reading->filter);
	sentences__exit(&reading->paths);
	return status;
}

/* A crash is dated by the signal that began it, which its frame header cannot know. */
static void redate_crashes(struct reading *reading)
{
	struct input *input = &reading->input;
	struct incident incident;
	struct record record;

	vec__for_each(entry, &input->entries) {
		if (entry->type != RECORD_CRASH || !(entry->flags & RECORD_UNDECIDED))
			continue;
		entry->flags &= ~RECORD_UNDECIDED;
		if (!input__load(input, entry, &input->unpacked, &record)) {
			entry->type = 0;
			continue;
		}
		if (!incident__open(&incident, &reading->analyzer, record.data, record.size) &&
		    incident.outcome != OUTCOME_HANDLED)
			entry->tai = incident__signal(&incident)->tai;
		incident__exit(&incident);
		reading__spare_descriptors(reading);
	}
}

static bool has_change_at(const struct crash *crash, u64 address)
{
	vec__for_each(entry, &crash->changes) {
		if (change__covers(&entry->change, address))
			return true;
	}
	return false;
}

static void explain(struct reading *reading, struct incident *incident, enum depth depth)
{
	struct delivery *first = (struct delivery *)incident->signals[0];
	size_t excess;

	/* The stream can settle a cause only by showing that an unmapped page had been in use. */
	if (depth == DEPTH_HISTORY || has_change_at(&incident->crash, first->signal.cr2))
		history__extend(&reading->extender, &reading->input, &incident->crash, first,
				depth == DEPTH_HISTORY ? reading->history : 0);
	incident__explain(incident, &reading->analyzer);
	if (depth == DEPTH_HISTORY &&
	    first->faults.nr < min(reading->history, first->signal.nr_faults))
		sentences__add(&incident->gaps,
			       "Only %zu of the thread's %u page faults are in this input; "
			       "--faults=all records them all.",
			       first->faults.nr, first->signal.nr_faults);
	if (!reading->history || first->faults.nr <= reading->history)
		return;
	excess = first->faults.nr - reading->history;
	first->faults.nr -= excess;
	memmove(first->faults.at, first->faults.at + excess,
		first->faults.nr * sizeof(*first->faults.at));
}

static int take_crash(struct reading *reading, const struct record *record, enum depth depth,
		      crash_fn *visit, void *arg)
{
	struct incident incident __cleanup(incident__exit);
	const char *problem = incident__open(&incident, &reading->analyzer, record->data,
					     record->size);
	bool explained = reading->filter.causes;

	if (problem)
		input__reject(&reading->input, problem);
	if (problem || incident.outcome == OUTCOME_HANDLED)
		return 0;
	tally__discount(&reading->tally, &incident);
	if (!filter__has_victim(&reading->filter, &incident))
		return 0;
	if (explained) {
		explain(reading, &incident, depth);
		if (!filter__has_cause(&reading->filter, incident.cause.kind))
			return 0;
	}
	incident.id = ++reading->tally.crashes;
	if (!visit || (reading->only_crash && incident.id != reading->only_crash))
		return 0;
	if (!explained && depth != DEPTH_OUTCOME)
		explain(reading, &incident, depth);
	return visit(arg, &incident);
}

int reading__for_each_crash(struct reading *reading, enum depth depth, crash_fn *visit, void *arg)
{
	u32 types = RECORD_BIT(RECORD_CRASH) | RECORD_BIT(RECORD_COUNTERS) |
		    RECORD_BIT(RECORD_HANDLED);
	struct input *input = &reading->input;
	struct tally *tally = &reading->tally;
	struct record record;
	int stop = 0;

	tally__exit(tally);
	*tally = (struct tally){};
	redate_crashes(reading);
	input__sort(input, false);
	while (!stop && input__next(input, types, &record) > 0) {
		progress__update(&reading->progress, input->next, input->entries.nr);
		if (record.type == RECORD_CRASH)
			stop = take_crash(reading, &record, depth, visit, arg);
		else if (!tally__add(tally, &record))
			input__reject(input, "its counters are malformed");
		reading__spare_descriptors(reading);
	}
	progress__finish(&reading->progress);
	tally->faults = input->nr_faults;
	tally->damaged = input__count_damage(input);
	return stop;
}

int reading__check_crash_found(const struct reading *reading)
{
	if (reading->only_crash <= reading->tally.crashes)
		return 0;
	return fail(1, "there is no crash %llu: the input has %s", reading->only_crash,
		    count_text(reading->tally.crashes, "crash", "crashes").s);
}

void render_crash(struct page *page, struct incident *incident, struct analyzer *analyzer,
		  enum rendering how)
{
	incident__detail(incident, analyzer);
	if (how == RENDER_JSON)
		incident__to_json(&page->text, incident, &analyzer->formats);
	else
		incident__to_text(page, incident, &analyzer->formats, how == RENDER_LONG_TEXT);
}

int output_status(int err)
{
	return err && err != -EPIPE ? fail(1, "cannot write the output: %s", strerror(-err)) : 0;
}
