// SPDX-License-Identifier: GPL-2.0-only
#include "session/session.h"
#include "base/clock.h"
#include "base/log.h"
#include "format/encode.h"
#include "session/bundle.h"

/* The longest that a sample is expected to take from its stamp to its ring. */
#define ORDER_WINDOW (20 * NSEC_PER_MSEC)

/* How long a crash waits for the other threads of its process: in all, and once that has ended. */
#define AWAIT_THREADS	(900 * NSEC_PER_MSEC)
#define AWAIT_LAST_EXIT (10 * NSEC_PER_MSEC)
#define JOURNAL_POLL	(20 * NSEC_PER_MSEC)
#define MAX_CAPTURED	16

static void emit_event(struct session *session, const struct event *event)
{
	session->sink.event(session->sink.arg, event);
}

static void emit_module(struct session *session, const struct process *process,
			const struct loaded_module *loaded, u64 tai)
{
	struct module module = loaded_module__describe(loaded);

	if (!(session->host.flags & HOST_ALL_FAULTS))
		return;
	emit_event(session, &(struct event){ .tai = tai,
					     .pid = process->pid,
					     .tid = process->pid,
					     .type = EVENT_MODULE,
					     .module = &module });
}

/* Opens the module's file and root, or finds them open. */
static struct binary *pin_module(struct session *session, const struct sample *sample,
				 struct root **root)
{
	const struct module_sample *module = (const void *)(sample + 1);
	struct cursor names = cursor__of(module + 1, sample->size - sizeof(*module));
	struct binary *binary = binaries__find_open(&session->binaries, &module->mapping.file);
	struct vma map = wire__vma(&module->mapping);
	char *path __free = NULL;

	*root = binaries__get_root(&session->binaries, module->root, module->local_pid);
	if (binary)
		return binary;
	path = path__from_reversed(&names, module->mapping.flags & MAPPING_PATH_CUT);
	return binaries__get(&session->binaries, &map, path, *root, module->local_pid);
}

static void deliver_module(struct session *session, struct process *process,
			   const struct sample *sample)
{
	const struct module_sample *module = (const void *)(sample + 1);
	struct loaded_module loaded = {
		.map = wire__vma(&module->mapping),
		.loaded = module->old || module->removed ? 0 : sample->tai,
		.removed = module->removed,
	};
	struct root *root;

	loaded.binary = pin_module(session, sample, &root);
	process->local_pid = module->local_pid;
	process__set_root(process, root);
	process__note_module(process, &loaded);
	emit_module(session, process, &loaded, sample->tai);
}

/* Makes the bundle of a process that is waiting. The caller takes it off the list. */
static void emit_bundle(struct session *session, struct process *process)
{
	struct bundler bundler = {
		&session->host,	    &session->formats, session->steps.at,	  session->steps.nr,
		&session->binaries, &session->limit,   session->sink.keep_binary, session->sink.arg
	};
	struct record record;

	if (bundler__make(&bundler, process, &session->encoded, &record)) {
		session->sink.record(session->sink.arg, &record);
		/* The reader takes the crash's own signals off their counts, so those must not lag.
		 */
		if (record.flags & RECORD_NEEDS_UNWINDING)
			session->source.want_handled_counts(session->source.arg);
	} else {
		say("warning: the crash of process %u could not be put together", process->pid);
		session->lost_crashes++;
	}
	process__drop_captured(process);
}

/* Puts the bundle off, if the journal may yet give its last words. */
static bool awaits_journal(struct session *session, struct process *process, bool give_up)
{
	u64 now = monotonic_ns();
	u64 start = host__utc(&session->host, session->now) - (now - process->start_time);

	if (!error_output__await(&process->error_output, &session->journal, process->local_pid,
				 start, give_up || now >= process->bundle_deadline))
		return false;
	process->bundle_due = now + JOURNAL_POLL;
	return true;
}

/* With @now 0, those that are due at 0 wait for nothing. */
static void emit_due_bundles(struct session *session, u64 now)
{
	size_t kept = 0;

	vec__for_each(process, &session->waiting) {
		if ((*process)->bundle_due <= now && !awaits_journal(session, *process, !now))
			emit_bundle(session, *process);
		else
			session->waiting.at[kept++] = *process;
	}
	session->waiting.nr = kept;
}

static void emit_bundle_now(struct session *session, struct process *process)
{
	process->bundle_due = 0;
	if (process->captured.nr)
		emit_due_bundles(session, 0);
}

/* A process crashes once, however many of its threads are captured on the way. */
static void deliver_crash(struct session *session, const struct sample *sample)
{
	const struct victim *victim = (const void *)((const struct section *)(sample + 1) + 1);
	struct process *process = processes__get(&session->processes, sample->pid,
						 sample->start_time);
	struct thread *thread = threads__take(&session->threads, sample);

	if (!process->captured.nr) {
		process__add_past(process, &thread->evidence);
		process->bundle_due = monotonic_ns() +
				      (process->ended ? AWAIT_LAST_EXIT : AWAIT_THREADS);
		process->bundle_deadline = monotonic_ns() + AWAIT_THREADS;
		process->local_pid = victim->local_pid;
		vec__push(&session->waiting, process);
	}
	/* The first tell what began it. The rest's signals stay counted as handled. */
	if (process->captured.nr < MAX_CAPTURED || (victim->flags & VICTIM_CERTAIN))
		vec__push(&process->captured, thread);
	else
		thread__delete(thread);
	if (victim->flags & (VICTIM_THREAD_ALONE | VICTIM_EXECED)) {
		emit_bundle_now(session, process);
	} else if (victim->nr_threads == 1) {
		process->bundle_due = 1;
		emit_due_bundles(session, 1);
	}
}

static void follow_exit(struct session *session, struct process *process, u32 tid,
			const struct event_sample *event)
{
	const struct thread *thread = hashmap__get(&session->threads.by_tid, tid);

	/* On new kernels this comes just before an exit from a handler is captured. */
	if (thread && !thread->evidence.size && !event->exit.capture_may_follow)
		threads__remove(&session->threads, tid);
	if (!event->exit.process_ended)
		return;
	processes__end(&session->processes, process);
	process->bundle_due = min(process->bundle_due, monotonic_ns() + AWAIT_LAST_EXIT);
}

static void follow_lifetime(struct session *session, const struct sample *sample)
{
	struct process *process = processes__get(&session->processes, sample->pid,
						 sample->start_time);
	const struct event_sample *event = (const void *)(sample + 1);
	const struct process *parent;

	if (event->type == EVENT_EXIT) {
		follow_exit(session, process, sample->tid, event);
		return;
	}
	threads__remove(&session->threads, sample->tid);
	if (event->type == EVENT_EXEC) {
		emit_bundle_now(session, process);
		process->local_pid = event->exec.local_pid;
		process__exec(process);
		return;
	}
	process->local_pid = event->fork.local_pid;
	parent = processes__find(&session->processes, event->fork.parent_pid,
				 event->fork.parent_start_time);
	if (parent && sample->pid == sample->tid)
		process__inherit(process, parent);
}

static void deliver_event(struct session *session, const struct sample *sample)
{
	const struct event_sample *from = (const void *)(sample + 1);
	struct event event = wire__event(sample);

	switch (event.type) {
	case EVENT_FORK:
	case EVENT_EXEC:
	case EVENT_EXIT:
		follow_lifetime(session, sample);
		break;
	case EVENT_OFF_CPU:
	case EVENT_TRACEPOINT:
		/* What a thread does on its way out must not bring its queue back. */
		if (!(event.type == EVENT_OFF_CPU ? from->off_cpu.exiting :
						    from->tracepoint.exiting))
			thread__add_event(threads__get(&session->threads, sample), &event);
		break;
	case EVENT_INHERIT_MISS:
		session->source.watch_process(session->source.arg, from->fork.local_pid);
		break;
	default:
		break;
	}
	if ((session->host.flags & HOST_STREAM) || event.type == EVENT_LOST ||
	    event.type == EVENT_INHERIT_MISS)
		emit_event(session, &event);
}

/* The rest only keeps the books, and can wait for a round that has another reason. */
static bool is_urgent(const struct sample *sample)
{
	const struct event_sample *event = (const void *)(sample + 1);

	return sample->type == SAMPLE_CRASH ||
	       (sample->type == SAMPLE_EVENT && event->type == EVENT_INHERIT_MISS);
}

static void deliver_sample(struct session *session, const struct sample *sample)
{
	const struct section *section = (const void *)(sample + 1);
	struct process *process;

	session->nr_urgent -= is_urgent(sample);
	if (sample->type == SAMPLE_EVENT) {
		deliver_event(session, sample);
	} else if (sample->type == SAMPLE_CRASH) {
		deliver_crash(session, sample);
	} else if (sample->type == SAMPLE_EVIDENCE && section->scope < SCOPE_SIBLING) {
		thread__add_evidence(threads__get(&session->threads, sample), section,
				     sample->size);
	} else {
		process = processes__get(&session->processes, sample->pid, sample->start_time);
		if (sample->type == SAMPLE_MODULE)
			deliver_module(session, process, sample);
		else if (sample->type == SAMPLE_CONTEXT)
			process__add_context(process, sample);
		else if (sample->type == SAMPLE_LASTING)
			process__keep_change(process, section, sample->size);
		else
			process__add_sender(process, sample->tid, section, sample->size);
	}
}

static void deliver(void *arg, const void *head, const void *record)
{
	const union batch_entry *owner = head;
	struct session *session = arg;
	struct page_fault fault;
	struct event event;

	if (!owner) {
		deliver_sample(arg, record);
		return;
	}
	fault = wire__fault(record, session->host.arch);
	event = event__of_fault(&fault, owner->thread.pid, owner->thread.tid, owner->thread.comm);
	emit_event(arg, &event);
}

void session__init(struct session *session, const struct host *host,
		   const struct session_options *options, const struct session_source *source,
		   const struct session_sink *sink)
{
	*session = (struct session){
		.host = *host,
		.source = *source,
		.sink = *sink,
		.epoch = 1,
		.limit = { .count = options->site_count, .period = options->site_period },
	};
	ordered_events__init(&session->queue, options->max_queued, deliver, session);
	binaries__init(&session->binaries, options->max_open_files);
}

void session__exit(struct session *session)
{
	ordered_events__exit(&session->queue);
	threads__exit(&session->threads);
	processes__exit(&session->processes);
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
		pin_module(session, sample, &root);
	session->nr_urgent += is_urgent(sample);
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
		emit_event(session,
			   &(struct event){
				   .tai = min(ordered_events__next_tai(&session->queue) - 1,
					      step->after),
				   .type = EVENT_CLOCK,
				   .clock = { step->before, step->after },
			   });
		session->now_before_step = 0;
	}
	ordered_events__flush(&session->queue, session->epoch,
			      all ? ~0ULL : session->now - ORDER_WINDOW);
	emit_due_bundles(session, all ? ~0ULL : monotonic_ns());
	/* Only as the recording ends, and no longer than their deadlines. */
	while (all && session->waiting.nr) {
		usleep(JOURNAL_POLL / NSEC_PER_USEC);
		emit_due_bundles(session, ~0ULL);
	}
}

u64 session__time_to_flush(const struct session *session)
{
	u64 next = ordered_events__next_tai(&session->queue), now = tai_ns(), wait = ~0ULL;

	if (next &&
	    (session->nr_urgent || session->waiting.nr || (session->host.flags & HOST_STREAM)))
		wait = next + ORDER_WINDOW - min(next + ORDER_WINDOW, now);
	now = monotonic_ns();
	vec__for_each(process, &session->waiting)
		wait = min(wait, (*process)->bundle_due - min((*process)->bundle_due, now));
	return wait;
}

void session__emit_bulletin(struct session *session, enum record_type type,
			    const struct bulletin *bulletin)
{
	u64 now = type == RECORD_HEADER ? tai_ns() : session->now;
	struct buffer data __buffer = {};

	bulletin__encode(bulletin, &data);
	session->sink.record(session->sink.arg,
			     &(struct record){ type, .first_tai = now, .tai = now,
					       .data = data.data, .size = data.size });
}

void session__emit_header(struct session *session)
{
	session__emit_bulletin(session, RECORD_HEADER,
			       &(struct bulletin){ session->host, session->formats });
}

void session__replay_modules(struct session *session)
{
	const struct process *process;

	hashmap__for_each(process, &session->processes.by_handle) {
		vec__for_each(loaded, &process->history->modules) {
			if (!process->ended && !loaded->removed)
				emit_module(session, process, loaded, session->queue.last_tai);
		}
	}
}

static void keep_spare(void *arg, const struct binary *binary)
{
	const struct session *session = arg;
	struct module_info info = { .file = binary->file,
				    .build_id = binary->build_id,
				    .owner = binary->owner };

	if (binary__is_intact(binary))
		session->sink.keep_spare(session->sink.arg, &info, binary->fd);
}

void session__sweep(struct session *session)
{
	/* One that is about to be forgotten can wait no longer. */
	vec__for_each(process, &session->waiting) {
		if ((*process)->ended && (*process)->ended < session->last_sweep)
			(*process)->bundle_due = 0;
	}
	emit_due_bundles(session, 0);
	/* By the last sweep and not by the clock: we may have been stopped for long. */
	processes__sweep(&session->processes, session->last_sweep);
	threads__sweep(&session->threads, session->last_sweep);
	binaries__sweep(&session->binaries, keep_spare, session);
	session->last_sweep = monotonic_ns();
}
