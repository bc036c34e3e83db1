// SPDX-License-Identifier: GPL-2.0-only
#include "record/viewer/publisher.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "record/viewer/event-sink.h"

void publisher__init(struct publisher *publisher, const struct viewer_options *wanted)
{
	publisher->options = *wanted;
	publisher->options.kind = VIEWER_PUBLISH;
	viewer__init(&publisher->viewer, &publisher->options);
}

void publisher__exit(struct publisher *publisher)
{
	viewer__exit(&publisher->viewer);
}

static int try_metrics(const char *path, const struct metrics *metrics)
{
	int err = metrics__write(metrics, path);

	if (err == -EEXIST)
		return fail(err,
			    "will not replace %s, which is not a regular file; give --metrics "
			    "another name",
			    path);
	return err ? fail(err, "cannot write metrics to %s: %s", path, strerror(-err)) : 0;
}

int publisher__start(struct publisher *publisher)
{
	struct viewer_options *options = &publisher->options;
	struct viewer *viewer = &publisher->viewer;
	struct metrics *metrics;
	int err;

	if (!options->events && !options->metrics)
		return 0;
	err = options->events ? event_sink__prepare(options->events, &viewer->output) : 0;
	if (viewer->output >= 0)
		options->events = EVENTS_TO_STDOUT;
	err = err ?: viewer__share_tally(viewer);
	if (err)
		return err;
	metrics = &viewer->tally->metrics;
	metrics->start_utc = metrics->heartbeat_utc = clock_ns(CLOCK_REALTIME);
	err = options->metrics ? try_metrics(options->metrics, metrics) : 0;
	return err ?: viewer__start(viewer);
}

static u64 count_skipped(const struct viewer *viewer)
{
	return viewer->queue.dropped_crashes + viewer->queue.dropped_maybe_crashes;
}

void publisher__beat(struct publisher *publisher, const struct counters *losses, bool is_recording)
{
	struct viewer_tally *tally = publisher->viewer.tally;

	if (!tally)
		return;
	tally->metrics.heartbeat_utc = clock_ns(CLOCK_REALTIME);
	tally->metrics.is_recording = is_recording;
	tally->metrics.losses = *losses;
	tally->metrics.nr_skipped = count_skipped(&publisher->viewer);
}

bool publisher__shares_journal(const struct publisher *publisher)
{
	const char *stream = getenv("JOURNAL_STREAM"), *events = publisher->options.events;
	struct stat st;

	return events && !strcmp(events, EVENTS_TO_JOURNAL) && stream &&
	       !fstat(STDERR_FILENO, &st) &&
	       !strcmp(stream, textf("%llu:%llu", (u64)st.st_dev, (u64)st.st_ino).s);
}

void publisher__warn_of_losses(const struct publisher *publisher)
{
	const struct viewer_tally *tally = publisher->viewer.tally;
	u64 nr = count_skipped(&publisher->viewer);

	if (tally)
		nr += tally->metrics.events_made - tally->metrics.events_written;
	if (nr && publisher->options.events)
		say("warning: %s not written; export --to=events makes them from a recording",
		    count_text(nr, "event was", "events were").s);
	else if (nr)
		say("warning: the metrics leave out %s", count_text(nr, "crash", "crashes").s);
}
