// SPDX-License-Identifier: GPL-2.0-only
#include "record/viewer/publisher-child.h"

#include <fcntl.h>
#include <poll.h>

#include "base/clock.h"
#include "base/log.h"
#include "read/analyzer.h"
#include "record/viewer/event-sink.h"
#include "store/input.h"

#define HEARTBEAT_PERIOD (10 * NSEC_PER_SEC)
#define SHORTEST_PERIOD	 NSEC_PER_SEC /* of the metrics, however fast crashes come */
#define KEEP_FILES_FOR	 NSEC_PER_SEC
#define LAST_PATIENCE	 (2 * NSEC_PER_SEC) /* with a sink that takes nothing, at the end */
#define IDLE_MSEC	 1000
#define RETRY_MSEC	 20

struct publishing {
	const struct viewer_options *options;
	struct viewer_tally *tally;
	struct input input;
	struct analyzer analyzer;
	struct event_sink sink;
	struct metrics written; /* as the file has them */
	u64 written_at, files_opened; /* monotonic */
	bool metrics_are_failing;
};

static void add_event(struct publishing *p, struct crash *crash)
{
	bool to_journal = !strcmp(p->options->events, EVENTS_TO_JOURNAL);
	struct rendering how = { to_journal ? RENDER_JOURNAL : RENDER_EVENT };
	struct buffer event __buffer = {};

	analyzer__render(&p->analyzer, crash, &how, &event);
	event_sink__add(&p->sink, &event);
	event_sink__flush(&p->sink);
}

static void take_crash(struct publishing *p, const struct record *record)
{
	struct crash crash = { record };
	int err = analyzer__analyze(&p->analyzer, &crash, DEPTH_CAUSE);
	enum outcome outcome = err ? OUTCOME_UNDECIDED : crash.head.outcome;

	if (err)
		say("warning: a record has no event, and is counted as undecided: %s",
		    crash.head.problem);
	if (outcome__is_crash(outcome) && p->options->events)
		add_event(p, &crash);
	if (outcome__is_crash(outcome))
		metrics__add_crash(&p->tally->metrics, &crash.head);
	p->tally->metrics.undecided += outcome == OUTCOME_UNDECIDED;
	viewer_tally__advance(p->tally, record->flags & RECORD_CERTAIN, outcome);
	p->files_opened = monotonic_ns();
}

static void write_metrics(struct publishing *p)
{
	int err;

	if (!p->options->metrics)
		return;
	memcpy(&p->written, &p->tally->metrics, sizeof(p->written));
	p->written_at = monotonic_ns();
	err = metrics__write(&p->written, p->options->metrics);
	if (err && !p->metrics_are_failing)
		say("warning: cannot write %s: %s; recording goes on, and it is tried again",
		    p->options->metrics, strerror(-err));
	p->metrics_are_failing = err;
}

static bool metrics_are_due(struct publishing *p)
{
	u64 age = monotonic_ns() - p->written_at;
	bool has_news;

	p->written.heartbeat_utc = p->tally->metrics.heartbeat_utc;
	/* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the padding was copied too. */
	has_news = memcmp(&p->written, &p->tally->metrics, sizeof(p->written)) != 0;
	return age >= (has_news ? SHORTEST_PERIOD : HEARTBEAT_PERIOD);
}

static void await_record(struct publishing *p)
{
	struct pollfd frames = { .fd = p->input.stream.fd, .events = POLLIN };
	bool is_behind = event_sink__flush(&p->sink);

	/* An open binary keeps its file system busy. */
	if (p->files_opened && monotonic_ns() - p->files_opened >= KEEP_FILES_FOR) {
		analyzer__close_files(&p->analyzer);
		p->files_opened = 0;
	}
	poll(&frames, 1, is_behind && !p->sink.is_failing ? RETRY_MSEC : IDLE_MSEC);
}

static void drain_sink(struct publishing *p)
{
	u64 since = monotonic_ns(), nr_written = 0;

	while (event_sink__flush(&p->sink) && !p->sink.is_failing) {
		if (nr_written != p->tally->metrics.events_written)
			since = monotonic_ns();
		else if (monotonic_ns() - since > LAST_PATIENCE)
			return;
		nr_written = p->tally->metrics.events_written;
		poll(NULL, 0, RETRY_MSEC);
	}
}

int publish(int pipe, struct viewer_tally *tally, const struct viewer_options *options)
{
	struct publishing p = { options, tally, .analyzer.retry_missing = true };
	struct record record;
	int found;

	p.analyzer.broker.paths = (struct search_paths){ options->symfs, options->cache };
	p.analyzer.wants_fingerprints = options->events;
	event_sink__init(&p.sink, options->events, &tally->metrics);
	fcntl(pipe, F_SETFL, O_NONBLOCK);
	input__open_own(&p.input, pipe);
	while ((found = input__next(&p.input, RECORD_BIT(RECORD_CRASH), &record))) {
		if (found > 0)
			take_crash(&p, &record);
		if (metrics_are_due(&p))
			write_metrics(&p);
		if (found < 0)
			await_record(&p);
	}
	drain_sink(&p);
	event_sink__exit(&p.sink);
	write_metrics(&p);
	input__close(&p.input);
	analyzer__exit(&p.analyzer);
	return 0;
}
