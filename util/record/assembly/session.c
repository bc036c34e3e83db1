// SPDX-License-Identifier: GPL-2.0-only
#include "base/clock.h"
#include "format/encode.h"
#include "record/assembly/assembly.h"
#include "record/assembly/deliver.h"
#include "record/assembly/session.h"

/* The longest that a sample is expected to take from its stamp to its ring. */
#define ORDER_WINDOW (20 * NSEC_PER_MSEC)

void session__init(struct session *session, const struct host *host,
		   const struct session_options *options, const struct session_source *source,
		   const struct session_sink *sink)
{
	*session = (struct session){
		.host = *host,
		.source = *source,
		.sink = *sink,
		.epoch = 1,
		.command_pid = options->command_pid,
		.limit = { .count = options->site_count, .period = options->site_period },
	};
	ordered_events__init(&session->queue, options->max_queued, session__deliver, session);
	binaries__init(&session->binaries, &session->errands, options->max_open_files);
}

void session__exit(struct session *session)
{
	session__abandon_assemblies(session);
	ordered_events__exit(&session->queue);
	threads__exit(&session->threads);
	processes__exit(&session->processes);
	containers__exit(&session->containers);
	binaries__exit(&session->binaries);
	site_limit__exit(&session->limit);
	vec__exit(&session->steps);
	vec__exit(&session->formats.list);
	vec__exit(&session->waiting);
	buffer__exit(&session->encoded);
}

static u64 distance(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}

/* Whether @tai was read from the clock as it is now, or as it was before its last step. */
static u64 epoch_of(const struct session *session, u64 tai)
{
	if (session->now_before_step &&
	    distance(tai, session->now_before_step) < distance(tai, session->now))
		return session->epoch - 1;
	/* Nothing may wait for a time that the clock has been stepped away from. */
	return tai > session->now && tai > tai_ns() + ORDER_WINDOW ? session->epoch - 1 :
								     session->epoch;
}

void session__begin_round(struct session *session, u64 now, const struct clock_step *step)
{
	session->now = now;
	session->now_before_step = step ? step->before : 0;
	if (!step)
		return;
	session->epoch++;
	if (session->steps.nr == MAX_CLOCK_STEPS)
		vec__remove(&session->steps, 0);
	vec__push(&session->steps, *step);
}

/* A batch holds runs of faults, each after an entry that names their thread. */
static void queue_faults(struct session *session, const struct sample *sample)
{
	const union batch_entry *at = (const void *)(sample + 1),
				*end = at + sample->size / sizeof(*at);
	struct ordered_run run = { .head_size = sizeof(*at), .record_size = sizeof(*at) };

	while (at < end) {
		if (!at->thread.zero) {
			run.head = at++;
			continue;
		}
		run.records = at;
		for (run.nr = 1; at + run.nr < end && !session->now_before_step; run.nr++) {
			if (at[run.nr].fault.tai < at[run.nr - 1].fault.tai)
				break;
		}
		if (run.head)
			ordered_events__queue(&session->queue, epoch_of(session, at->fault.tai),
					      &run);
		at += run.nr;
	}
}

void session__queue(struct session *session, const struct sample *sample)
{
	struct ordered_run run = { .records = sample,
				   .record_size = sizeof(*sample) + sample->size,
				   .nr = 1 };
	struct root *root;

	/* Now, and not in its turn: the process may have a millisecond to live. */
	if (sample->type == SAMPLE_MODULE)
		session__pin_module(session, sample, &root);
	session->nr_urgent += sample__is_urgent(sample);
	if (sample->type == SAMPLE_FAULTS)
		queue_faults(session, sample);
	else if (sample->type != SAMPLE_DOORBELL)
		ordered_events__queue(&session->queue, epoch_of(session, sample->tai), &run);
}

void session__queue_losses(struct session *session, const struct counters *more)
{
	struct {
		struct sample sample;
		struct event_sample event;
	} note = {
		{ .tai = session->now, .type = SAMPLE_EVENT, .size = sizeof(note.event) },
		{ .type = EVENT_LOST,
		  .lost = { more->lost_crashes, more->lost_faults, more->lost_other } },
	};

	session__queue(session, &note.sample);
}

/* A stream has each module's build id in an event, so it allows some time for that to be read. */
static u64 order_window(const struct session *session)
{
	return (session->host.flags & HOST_ALL_FAULTS) && session->binaries.nr_being_read ?
		       ERRAND_STALL :
		       ORDER_WINDOW;
}

void session__flush(struct session *session, bool all)
{
	const struct clock_step *step = session->now_before_step ? vec__last(&session->steps) :
								   NULL;

	if (step) {
		ordered_events__flush(&session->queue, session->epoch - 1, ~0ULL);
		if (step->after < step->before)
			session->host.stepped_back += step->before - step->after;
		session->host.tai_offset = tai_offset();
		session__emit_header(session);
		/* We learn of a step after it: date it before the first thing on the new clock. */
		session__emit_event(
			session, &(struct event){
					 .tai = min(ordered_events__next_tai(&session->queue) - 1,
						    step->after),
					 .type = EVENT_CLOCK,
					 .clock = { step->before, step->after },
				 });
		session->now_before_step = 0;
	}
	if (all)
		errands__finish(&session->errands);
	errands__hear(&session->errands);
	ordered_events__flush(&session->queue, session->epoch,
			      all ? ~0ULL : session->now - order_window(session));
	session__emit_due_assemblies(session, all ? ~0ULL : monotonic_ns());
	/* Only as the recording ends, and no longer than their deadlines. */
	while (all && session->waiting.nr) {
		usleep(JOURNAL_POLL / NSEC_PER_USEC);
		session__emit_due_assemblies(session, ~0ULL);
	}
	do {
		if (all)
			errands__finish(&session->errands);
		if (all && session__time_to_advance(session) != ~0ULL)
			usleep(session__time_to_advance(session) / NSEC_PER_USEC);
		session__advance_assemblies(session);
	} while (all && session->assemblies.nr);
	errands__start(&session->errands);
}

u64 session__time_to_flush(const struct session *session)
{
	u64 next = ordered_events__next_tai(&session->queue), now = tai_ns(), wait = ~0ULL;

	if (next &&
	    (session->nr_urgent || session->waiting.nr || (session->host.flags & HOST_STREAM)))
		wait = next + ORDER_WINDOW - min(next + ORDER_WINDOW, now);
	now = monotonic_ns();
	vec__for_each(process, &session->waiting)
		wait = min(wait, (*process)->assembly_due - min((*process)->assembly_due, now));
	return min(wait, session__time_to_advance(session));
}

void session__emit_metadata(struct session *session, enum record_type type,
			    const struct metadata *metadata)
{
	u64 now = type == RECORD_HEADER ? tai_ns() : session->now;
	struct buffer data __buffer = {};

	metadata__encode(metadata, &data);
	session->sink.record(session->sink.arg,
			     &(struct record){ type, .first_tai = now, .tai = now,
					       .data = data.data, .size = data.size });
}

void session__emit_header(struct session *session)
{
	session__emit_metadata(session, RECORD_HEADER,
			       &(struct metadata){ session->host, session->formats });
}

void session__replay_modules(struct session *session)
{
	const struct watched_process *process;

	hashmap__for_each(process, &session->processes.by_handle) {
		vec__for_each(loaded, &process->history->modules) {
			if (!process->ended && !loaded->removed)
				session__emit_module(session, process, loaded,
						     session->queue.last_tai);
		}
	}
}

static void keep_spare(void *arg, const struct binary *binary)
{
	const struct session *session = arg;
	struct module_info info = { .file = binary->file,
				    .build_id = binary->build_id,
				    .owner = binary->owner };

	session->sink.keep_spare(session->sink.arg, &info,
				 (struct held_file){ binary->handle, binary->file });
}

void session__sweep(struct session *session)
{
	/* One that is about to be forgotten can wait no longer. */
	vec__for_each(process, &session->waiting) {
		if ((*process)->ended && (*process)->ended < session->last_sweep)
			(*process)->assembly_due = 0;
	}
	session__emit_due_assemblies(session, 0);
	/* By the last sweep and not by the clock: we may have been stopped for long. */
	processes__sweep(&session->processes, session->last_sweep);
	threads__sweep(&session->threads, session->last_sweep);
	binaries__sweep(&session->binaries, keep_spare, session);
	containers__sweep(&session->containers, &session->binaries);
	session->last_sweep = monotonic_ns();
}
