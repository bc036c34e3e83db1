// SPDX-License-Identifier: GPL-2.0-only
#include "record/wind-down.h"
#include <signal.h>
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

#define PATIENCE	 (5 * NSEC_PER_SEC)
#define HURRIED_PATIENCE (2 * NSEC_PER_SEC) /* with stderr, once we are told to stop */
#define LONG_PATIENCE	 (60 * NSEC_PER_SEC) /* for an event, which may need a large DWARF */
#define GLANCE		 (NSEC_PER_SEC / 10)

/* How long a count of work done has stood still. */
struct stall {
	u64 count, since;
};

static u64 stall__length(struct stall *stall, u64 count)
{
	if (!stall->since || count != stall->count)
		*stall = (struct stall){ count, monotonic_ns() };
	return monotonic_ns() - stall->since;
}

static void await_reader(struct recorder *rec)
{
	while (output__backlog_fd(&rec->output) >= 0) {
		recorder__poll(rec, GLANCE);
		recorder__handle_signals(rec);
		output__flush(&rec->output, rec->stop_time);
	}
}

void recorder__await_output(struct recorder *rec)
{
	await_reader(rec);
	if (rec->output.writer && !rec->output.err && !rec->writer.temporary)
		rec->output.err = writer__finish(&rec->writer);
	await_reader(rec);
}

void recorder__await_cache(struct recorder *rec)
{
	struct stall stall = {};

	for (;;) {
		struct cache_progress progress = buildid_cache__progress(rec->output.cache);

		if (progress.done == progress.added)
			return;
		if (stall__length(&stall, progress.done + progress.bytes) > PATIENCE) {
			say("warning: the cache in %s is stuck, so %s not kept; names will need "
			    "the original files",
			    rec->options->cache_dir,
			    count_text(progress.added - progress.done, "binary was",
				       "binaries were")
				    .s);
			return;
		}
		recorder__poll(rec, GLANCE);
		recorder__handle_signals(rec);
	}
}

/* `top` has nowhere else to put its output, so it waits for its reader until told to stop. */
static bool waits_for_reader(const struct recorder *rec)
{
	return viewer__is_live(&rec->viewer) && !rec->stop_time;
}

void recorder__await_viewer(struct recorder *rec)
{
	struct viewer *viewer = &rec->viewer;
	struct stall stall = {};
	bool told = false;

	viewer->closing = rec->publisher.viewer.closing = true;
	while (!viewer->over) {
		if (rec->stop_time && recorder__is_full_screen(rec) && viewer->pid && !told)
			told = !kill(viewer->pid, SIGTERM);
		if (viewer->pid && waits_for_reader(rec))
			stall = (struct stall){};
		if (stall__length(&stall, viewer->nr_taken) > PATIENCE) {
			say("warning: the last crashes were not shown: %s",
			    viewer__is_live(viewer) ? "the output is not being read" :
						      "explaining them takes too long");
			viewer__abandon(viewer);
			break;
		}
		recorder__poll(rec, GLANCE);
		recorder__handle_signals(rec);
	}
	viewer_queue__drop_all(&viewer->queue);
	recorder__leave_screen(rec);
}

void recorder__await_publisher(struct recorder *rec)
{
	struct viewer *viewer = &rec->publisher.viewer;
	struct stall stall = {};

	while (!viewer->over) {
		u64 done = viewer->nr_taken + viewer->tally->metrics.events_written;

		if (stall__length(&stall, done) > (rec->stop_time ? PATIENCE : LONG_PATIENCE)) {
			viewer__abandon(viewer);
			break;
		}
		recorder__poll(rec, GLANCE);
		recorder__handle_signals(rec);
	}
}

void recorder__await_stderr(struct recorder *rec)
{
	u64 since = monotonic_ns();

	while (!log__flush(GLANCE)) {
		if (!waits_for_reader(rec) &&
		    monotonic_ns() - since > (rec->stop_time ? HURRIED_PATIENCE : PATIENCE))
			return;
		recorder__handle_signals(rec);
	}
}
