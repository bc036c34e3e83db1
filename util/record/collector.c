// SPDX-License-Identifier: GPL-2.0-only
#include "record/collector.h"
#include <malloc.h>
#include <stdio.h>
#include "base/clock.h"
#include "base/log.h"
#include "base/version.h"
#include "record/assembly/rates.h"

#define RATES_PERIOD	 (NSEC_PER_SEC * 9 / 10)
#define TICKS_PER_REVIEW 20

struct slot_visit {
	struct collector *collector;
	bool force;
};

static void watch_process(void *arg, u32 local_pid)
{
	const struct collector *collector = arg;

	skeleton__mark_process(collector->capture->skeleton, local_pid, 0);
}

static void want_handled_counts(void *arg)
{
	struct collector *collector = arg;

	collector->wants_handled_counts = true;
}

static void *add_watched(void *arg, struct snapshot *snapshot)
{
	const struct collector *collector = arg;

	if (collector->capture->options->aim.fixes_layout)
		snapshot->chase.roots.flags |= RUN_OF_CHASE;
	return watch__add_to(&collector->capture->watch, snapshot);
}

void collector__init(struct collector *collector, struct capture *capture, struct output *output,
		     const struct session_options *options)
{
	struct session_source source = { watch_process, want_handled_counts, collector,
					 add_watched };
	struct session_sink sink = output__sink(output);
	struct host host;

	*collector = (struct collector){ .capture = capture,
					 .output = output,
					 .nr_files = output__nr_files(output) };
	capture__describe_host(capture, &host);
	snprintf(host.version, sizeof(host.version), "%s", version_rev);
	session__init(&collector->session, &host, options, &source, &sink);
	output->host = &collector->session.host;
	tracepoints__list(&capture->options->tracepoints, &collector->session.formats);
	clock_watch__init(&collector->clock);
}

void collector__exit(struct collector *collector)
{
	clock_watch__exit(&collector->clock);
	handled_counts__exit(&collector->handled);
	session__exit(&collector->session);
}

static void queue_sample(void *session, const struct sample *sample)
{
	session__queue(session, sample);
}

int collector__start(struct collector *collector)
{
	struct session *session = &collector->session;

	session__emit_header(session);
	session__begin_round(session, tai_ns(), NULL);
	return collector->output->err ?: capture__start(collector->capture, queue_sample, session);
}

void collector__show_rates(struct collector *collector)
{
	u64 now = monotonic_ns();

	session__emit_rates(&collector->session, now - collector->last_rates);
	collector->last_rates = now;
}

/* Marks the place of new losses among the events. */
static void note_losses(struct collector *collector, bool thorough)
{
	struct counters now = capture__losses(collector->capture, thorough),
			*old = &collector->losses;

	now.lost_crashes += collector->session.lost_crashes;
	now.late = collector->session.queue.nr_late;
	if (now.lost_crashes != old->lost_crashes || now.lost_faults != old->lost_faults ||
	    now.lost_other != old->lost_other) {
		session__queue_losses(&collector->session,
				      &(struct counters){ now.lost_crashes - old->lost_crashes,
							  now.lost_faults - old->lost_faults,
							  now.lost_other - old->lost_other });
		collector->may_have_leaks = true;
	}
	*old = now;
}

static void write_losses(struct collector *collector)
{
	const struct counters *now = &collector->losses, *old = &collector->written;
	struct counters more = {
		.lost_crashes = now->lost_crashes - old->lost_crashes,
		.lost_faults = now->lost_faults - old->lost_faults,
		.lost_other = now->lost_other - old->lost_other,
		.late = now->late - old->late,
	};

	if (!memcmp(now, old, sizeof(*now)))
		return;
	if (more.lost_crashes && !old->lost_crashes)
		say("warning: the rings were full and crashes were lost; they are counted. A "
		    "larger -m or --block helps");
	output__add_counters(collector->output, &more, collector->session.now);
	collector->written = *now;
}

static bool visit_slot(void *arg, u32 nr, const struct site_slot *slot)
{
	struct slot_visit *visit = arg;

	return handled_counts__update(&visit->collector->handled, &visit->collector->session, nr,
				      slot, visit->force);
}

static void collect_handled(struct collector *collector, bool force)
{
	struct skeleton *skeleton = collector->capture->skeleton;
	struct slot_visit visit = { collector, force };

	collector->wants_handled_counts = false;
	if (skeleton__sites_changed(skeleton) || collector->handled.written.nr)
		handled_counts__emit(&collector->handled, &collector->session,
				     skeleton__for_each_site(skeleton, visit_slot, &visit));
}

static void run_round(struct collector *collector, bool last)
{
	struct session *session = &collector->session;
	struct clock_step step;
	bool stepped;
	u64 now;

	/* The clock first: whatever is older than it is then in the rings. */
	stepped = clock_watch__read(&collector->clock, &now, &step);
	session__begin_round(session, now, stepped ? &step : NULL);
	rings__drain(&collector->capture->rings, queue_sample, session);
	note_losses(collector, last);
	session__flush(session, last);
	skeleton__set_files_missing(collector->capture->skeleton,
				    binaries__have_missed(&session->binaries));
	if (collector->nr_files != output__nr_files(collector->output)) {
		session__replay_modules(session);
		/* Afterwards, or files too small for the modules would rotate for ever. */
		collector->nr_files = output__nr_files(collector->output);
	}
}

void collector__round(struct collector *collector)
{
	run_round(collector, false);
}

static void review_lbr(struct collector *collector)
{
	struct host *host = &collector->session.host;

	if (!(host->flags & HOST_LBR) || rings__lbr_is_active(&collector->capture->rings))
		return;
	host->flags &= ~HOST_LBR;
	snprintf(host->lbr_status, sizeof(host->lbr_status), "another program took it over");
	say("warning: no LBR from now on: %s", host->lbr_status);
}

void collector__tick(struct collector *collector)
{
	struct session *session = &collector->session;
	bool review = ++collector->nr_ticks % TICKS_PER_REVIEW == 0;

	/* A lost exit would leave its process with us for good. */
	if (review || collector->may_have_leaks)
		processes__check_alive(&session->processes);
	collector->may_have_leaks = false;
	if (review) {
		note_losses(collector, true);
		review_lbr(collector);
	}
	collect_handled(collector, collector->wants_handled_counts);
	write_losses(collector);
	if (collector->last_rates && monotonic_ns() - collector->last_rates >= RATES_PERIOD)
		collector__show_rates(collector);
	session__sweep(session);
	/* The start, or a storm, frees megabytes that malloc would keep for weeks. */
	if (collector->nr_ticks % TICKS_PER_REVIEW == 1)
		malloc_trim(0);
	output__tick(collector->output);
}

void collector__finish(struct collector *collector)
{
	capture__stop(collector->capture);
	run_round(collector, true);
	collector->losses.late = collector->session.queue.nr_late;
	collect_handled(collector, true);
	write_losses(collector);
	output__tick(collector->output);
}
