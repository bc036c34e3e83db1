// SPDX-License-Identifier: GPL-2.0-only
#include "record/output.h"
#include "base/clock.h"
#include "base/log.h"

static void pack(struct output *output, const struct record *record)
{
	output->frame.size = 0;
	codec__pack(&output->codec, record, &output->frame);
}

static void write_frame(struct output *output, const struct record *record)
{
	if (!output->writer || output->err)
		return;
	if (record->type == RECORD_HEADER) {
		output->err = writer__set_header(output->writer, &output->frame);
		return;
	}
	/* Before and not after, so that the current file always has the latest. */
	if (writer__is_due(output->writer)) {
		output->err = writer__rotate(output->writer);
		output->rotated = true;
	}
	output->err = output->err ?:
				    writer__add(output->writer, &output->frame,
						record->flags & RECORD_RARE);
}

static void flush_events(struct output *output)
{
	struct record record;

	if (!output->events.nr)
		return;
	record = block_writer__finish(&output->events);
	pack(output, &record);
	write_frame(output, &record);
}

static void show_crash(struct output *output, const struct record *record)
{
	bool certain = record->flags & RECORD_CERTAIN;

	/* So that the viewer finds the binaries even if their container has gone. */
	buildid_cache__work(&output->cache);
	output->nr_certain += certain;
	if ((output->live || !certain ||
	     announcement__is_due(&output->viewer->tally->announcements)) &&
	    !viewer__send(output->viewer, &output->frame, false))
		output->nr_unshown += output->live;
}

static void take_record(void *arg, const struct record *record)
{
	struct output *output = arg;

	flush_events(output);
	pack(output, record);
	if (record->type != RECORD_RATES)
		write_frame(output, record);
	if (record->type == RECORD_CRASH && !output->err)
		show_crash(output, record);
	else if (output->live)
		viewer__send(output->viewer, &output->frame, record->type != RECORD_RATES);
}

static void take_event(void *arg, const struct event *event)
{
	struct output *output = arg;

	if (!output->writer)
		return;
	if (block_writer__is_full(&output->events) || event->tai < output->events.last_tai)
		flush_events(output);
	block_writer__add(&output->events, event);
}

static void keep_binary(void *arg, const struct module_info *info, int fd, bool publish)
{
	struct output *output = arg;

	buildid_cache__add(&output->cache, info, fd, publish);
}

struct session_sink output__sink(struct output *output)
{
	return (struct session_sink){ take_record, take_event, keep_binary, output };
}

void output__exit(struct output *output)
{
	buildid_cache__exit(&output->cache);
	block_writer__exit(&output->events);
	codec__exit(&output->codec);
	buffer__exit(&output->frame);
}

static struct record counters_record(const struct counters *counters, u64 tai)
{
	return (struct record){
		.type = RECORD_COUNTERS,
		.first_tai = tai,
		.tai = tai,
		.data = counters,
		.size = sizeof(*counters),
	};
}

void output__add_counters(struct output *output, const struct counters *counters, u64 tai)
{
	struct record record = counters_record(counters, tai);

	take_record(output, &record);
}

void output__tick(struct output *output)
{
	struct counters unshown = { .lost_crashes = output->nr_unshown - output->nr_unshown_told };
	struct record record = counters_record(&unshown, tai_ns());

	flush_events(output);
	if (unshown.lost_crashes) {
		pack(output, &record);
		if (viewer__send(output->viewer, &output->frame, true))
			output->nr_unshown_told = output->nr_unshown;
	}
	if (!output->writer || output->err)
		return;
	output->err = writer__sync(output->writer);
	if (output->writer->rotation.rule.period && writer__is_due(output->writer))
		output__rotate(output);
}

static void switch_file(struct output *output, int (*how)(struct writer *))
{
	flush_events(output);
	if (!output->writer || output->err)
		return;
	output->err = how(output->writer);
	output->rotated = true;
}

void output__rotate(struct output *output)
{
	switch_file(output, writer__rotate);
}

void output__reopen(struct output *output)
{
	switch_file(output, writer__reopen);
}
