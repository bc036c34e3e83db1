// SPDX-License-Identifier: GPL-2.0-only
#include "record/output.h"
#include <errno.h>
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "format/encode.h"

#define MAX_BACKLOG	(16 * MiB)
#define READER_PATIENCE (5 * NSEC_PER_SEC)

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
		output->err = writer__set_header(output->writer, record);
		return;
	}
	/* Before and not after, so that the current file always has the latest. */
	if (writer__is_due(output->writer))
		output->err = writer__rotate(output->writer);
	if (!output->err)
		output->err = writer__add(output->writer, &output->frame, record);
}

static void flush_events(struct output *output)
{
	struct record record;

	if (!output->events.nr)
		return;
	record = block_writer__finish(&output->events, output->host);
	pack(output, &record);
	write_frame(output, &record);
}

/* After its binaries, so that the viewer finds them even if their container has gone. */
static void queue_crash(struct output *output, struct viewer *viewer, const struct record *record)
{
	viewer_queue__add(&viewer->queue, &output->frame,
			  record->flags & RECORD_CERTAIN ? FRAME_CRASH : FRAME_MAYBE_CRASH,
			  buildid_cache__progress(output->cache).added);
}

static void show_crash(struct output *output, const struct record *record)
{
	bool certain = record->flags & RECORD_CERTAIN;
	struct viewer *viewer = output->viewer;

	output->nr_certain += certain;
	if (certain && !viewer__is_live(viewer) &&
	    !announcement__is_due(&viewer->tally->announcements))
		return;
	queue_crash(output, viewer, record);
}

static bool show_other(struct output *output, const struct record *record)
{
	return viewer__is_live(output->viewer) &&
	       viewer_queue__add(&output->viewer->queue, &output->frame,
				 record->type == RECORD_RATES ? FRAME_RATES : FRAME_TOTALS, 0);
}

static void take_record(void *arg, const struct record *record)
{
	struct output *output = arg;

	flush_events(output);
	pack(output, record);
	if (record->type != RECORD_RATES)
		write_frame(output, record);
	if (record->type == RECORD_CRASH && !output->publisher->over)
		queue_crash(output, output->publisher, record);
	if (record->type != RECORD_CRASH)
		show_other(output, record);
	else
		show_crash(output, record);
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

static void keep_binary(void *arg, const struct module_info *info, struct held_file file,
			bool publish)
{
	struct output *output = arg;

	buildid_cache__add(output->cache, info, file, publish);
}

static void keep_spare(void *arg, const struct module_info *info, struct held_file file)
{
	struct output *output = arg;

	buildid_cache__add_spare(output->cache, info, file);
}

struct session_sink output__sink(struct output *output)
{
	return (struct session_sink){ take_record, take_event, keep_binary, keep_spare, output };
}

void output__exit(struct output *output)
{
	block_writer__exit(&output->events);
	codec__exit(&output->codec);
	buffer__exit(&output->frame);
}

/* The record's data are in @data. */
static struct record counters_record(const struct counters *counters, u64 tai, struct buffer *data)
{
	metadata__encode(&(struct metadata){ .counters = *counters }, data);
	return (struct record){
		.type = RECORD_COUNTERS,
		.first_tai = tai,
		.tai = tai,
		.data = data->data,
		.size = data->size,
	};
}

void output__add_counters(struct output *output, const struct counters *counters, u64 tai)
{
	struct buffer data __buffer = {};
	struct record record = counters_record(counters, tai, &data);

	take_record(output, &record);
}

static void tell_of_unshown(struct output *output)
{
	const struct viewer_queue *queue = &output->viewer->queue;
	u64 nr = queue->dropped_crashes + queue->dropped_maybe_crashes;
	struct counters unshown = { .lost_crashes = nr - output->nr_unshown_told };
	struct buffer data __buffer = {};
	struct record record;

	if (!unshown.lost_crashes)
		return;
	record = counters_record(&unshown, tai_ns(), &data);
	pack(output, &record);
	if (show_other(output, &record))
		output->nr_unshown_told = nr;
}

void output__tick(struct output *output)
{
	flush_events(output);
	tell_of_unshown(output);
	if (!output->writer || output->err)
		return;
	if (output->writer->is_file && output->writer->total_size != output->size_at_tick)
		buildid_cache__give_way(output->cache);
	output->size_at_tick = output->writer->total_size;
	output->err = writer__watch(output->writer) ?: writer__sync(output->writer);
	if (output->writer->placement.rotation.rule.period && writer__is_due(output->writer))
		output__rotate(output);
}

static void switch_file(struct output *output, int (*how)(struct writer *))
{
	flush_events(output);
	if (!output->writer || output->err)
		return;
	output->err = how(output->writer);
}

void output__rotate(struct output *output)
{
	switch_file(output, writer__rotate);
}

void output__reopen(struct output *output)
{
	switch_file(output, writer__reopen);
}

void output__count_wiped(struct output *output, struct counters *losses)
{
	struct counters wiped = { .lost_crashes = output->writer ? output->writer->nr_wiped : 0 };

	if (!wiped.lost_crashes)
		return;
	output__add_counters(output, &wiped, tai_ns());
	losses->lost_crashes += wiped.lost_crashes;
}

static size_t backlog_size(const struct output *output)
{
	return output->writer && !output->err ? backlog__size(&output->writer->backlog) : 0;
}

int output__backlog_fd(const struct output *output)
{
	return backlog_size(output) ? output->writer->fd : -1;
}

bool output__is_jammed(const struct output *output)
{
	return backlog_size(output) > MAX_BACKLOG;
}

void output__flush(struct output *output, u64 stop_time)
{
	struct writer *writer = output->writer;

	if (backlog_size(output))
		output->err = writer__flush(writer);
	if (!backlog_size(output) || !stop_time ||
	    monotonic_ns() - max(stop_time, writer->backlog.last_progress) < READER_PATIENCE)
		return;
	output->err = fail(-ETIMEDOUT,
			   "%s is not being read, so the last %s of the recording are lost",
			   writer->path, size_text(backlog_size(output)).s);
}

u64 output__nr_files(const struct output *output)
{
	return output->writer ? output->writer->nr_files : 0;
}
