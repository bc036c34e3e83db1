// SPDX-License-Identifier: GPL-2.0-only
#include "session/bundle.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "base/log.h"
#include "files/annotations.h"
#include "files/noted-symbols.h"
#include "files/perf-map.h"
#include "format/encode.h"
#include "model/limits.h"
#include "session/abridge.h"
#include "session/bundle-modules.h"

/* How long the cache is trusted to still have a binary. */
#define KEEP_PERIOD (10 * NSEC_PER_SEC)
/* If the helpers are this far behind, a crash goes without what they would add. */
#define MAX_BUNDLED_BYTES (64 * MiB)

struct bundle {
	struct session *session;
	struct process *process; /* a copy of its own */
	size_t size;
	struct crash crash;
	struct space unabridged;
	struct pointees pointees;
	struct bundle_modules modules;
	bool has_modules, is_hurried;
	u32 nr_errands;
	struct buffer annotations;
};

static void bundle__delete(struct bundle *b)
{
	b->session->bundled_bytes -= b->size;
	crash__exit(&b->crash);
	space__exit(&b->unabridged);
	pointees__exit(&b->pointees);
	bundle_modules__exit(&b->modules);
	buffer__exit(&b->annotations);
	process__delete(b->process);
	free(b);
}

static bool assemble(struct bundle *b)
{
	const struct session *session = b->session;
	struct crash *crash = &b->crash;
	bool has_events = false;

	crash->host = session->host;
	vec__for_each(captured, &b->process->captured) {
		const struct thread *thread = *captured;

		if (!wire__add_thread(crash, &b->pointees,
				      cursor__of(thread->evidence.data, thread->evidence.size)))
			return false;
		vec__for_each(event, &thread->events)
			vec__push(&vec__last(&crash->threads)->events, *event);
		b->size += thread->evidence.size;
		has_events |= thread->events.nr;
	}
	for (size_t i = 0; has_events && i < session->formats.list.nr; i++)
		vec__push(&crash->formats.list, session->formats.list.at[i]);
	wire__add_context(crash, &b->pointees,
			  cursor__of(b->process->context.data, b->process->context.size));
	pointees__add_to(&b->pointees, crash);
	crash__thin_deep_stack(crash);
	space__sort_memory(&crash->space);
	/* With many threads and large stacks, the reader must still accept it. */
	if (crash->space.regions.nr > MAX_CRASH_REGIONS) {
		crash->process.nr_shed += crash->space.regions.nr - MAX_CRASH_REGIONS;
		crash->space.regions.nr = MAX_CRASH_REGIONS;
	}
	vec__for_each(sender, &crash->senders)
		space__sort_memory(&sender->space);
	crash__undo_clock_steps(crash, session->steps.at, session->steps.nr);
	crash__settle_changes(crash);
	if (deaths__are_echoed(&session->deaths, crash))
		crash->process.flags |= PROCESS_ECHOES_CHILD;
	return true;
}

static void send_errand(struct bundle *b, struct errand errand)
{
	if (b->is_hurried)
		return;
	errand.arg = b;
	b->nr_errands++;
	errands__add(&b->session->errands, errand);
}

static bool ask_for_tail(void *arg, int channel)
{
	const struct bundle *b = arg;

	return error_output__ask(&b->process->error_output, b->process->root, channel);
}

static void take_tail(void *arg, struct message *reply)
{
	struct bundle *b = arg;

	b->nr_errands--;
	if (reply)
		error_output__take_tail(&b->process->error_output, &reply->body);
}

static bool lend_binaries(struct bundle *b, int channel)
{
	struct symbol_noter noter __cleanup(symbol_noter__exit);
	size_t nr_lent = 0;

	symbol_noter__init(&noter, &b->crash, NULL);
	vec__for_each(needed, &b->modules.needed) {
		struct loan loan = { needed->info.file, needed->binary->file };

		if (needed->binary->handle < 0 ||
		    (needed->info.end && !symbol_noter__wants(&noter, &needed->info)))
			continue;
		if (nr_lent++ < MAX_LOANS &&
		    !errand__say(channel, LEND_FILE, cursor__of(&loan, sizeof(loan)), NULL,
				 needed->binary->handle))
			return false;
	}
	return true;
}

/* The crash goes in a file, so that sending it never waits for the helper to read. */
static bool ask_for_annotations(void *arg, int channel)
{
	struct bundle *b = arg;
	struct annotation_request request = { b->crash.process, crash__has_jit_code(&b->crash),
					      b->session->limit.count };
	int file __close = memfd_create("segvmon-crash", MFD_CLOEXEC);
	struct buffer *encoded = &b->session->encoded;

	encoded->size = 0;
	crash__encode(&b->crash, encoded);
	return !write_all(file, encoded->data, encoded->size) && lend_binaries(b, channel) &&
	       errand__say(channel, LEND_ROOT, (struct cursor){}, NULL,
			   b->process->root ? b->process->root->dir : -1) &&
	       errand__say(channel, ANNOTATE, cursor__of(&request, sizeof(request)), NULL, file);
}

static void take_annotations(void *arg, struct message *reply)
{
	struct bundle *b = arg;

	b->nr_errands--;
	if (reply)
		buffer__add(&b->annotations, reply->body.data, reply->body.size);
}

/* Returns the crash's site, or 0. */
static u64 apply_annotations(struct bundle *b)
{
	struct annotations found __cleanup(annotations__exit) = {};

	annotations__decode(&found, &b->crash,
			    cursor__of(b->annotations.data, b->annotations.size));
	vec__for_each(moved, &found.moved)
		bundle_modules__add_moved(&b->modules, moved);
	return found.site;
}

static enum site_verdict apply_limit(struct bundle *b, u64 site)
{
	struct crashed_process *process = &b->crash.process;
	struct site_limit *limit = &b->session->limit;
	enum site_verdict verdict;

	if (!limit->count)
		return SITE_WITHIN_RATE;
	process->location = site ?: crash__location(&b->crash);
	verdict = site_limit__admit(limit, process->location, process->comm, monotonic_ns());
	if (verdict == SITE_OVER_RATE)
		b->unabridged = crash__abridge(&b->crash);
	return verdict;
}

static void keep(const struct session_sink *sink, const struct needed_binary *needed)
{
	struct binary *binary = needed->binary;

	if (!binary->was_read ||
	    (binary->last_kept && monotonic_ns() - binary->last_kept < KEEP_PERIOD))
		return;
	binary->last_kept = monotonic_ns();
	/* Only a file that nobody less trusted than us can have made may speak for its build id. */
	sink->keep_binary(sink->arg, &needed->info,
			  (struct held_file){ binary->handle, binary->file },
			  binary->in_our_root && (!binary->owner || binary->owner == geteuid()));
}

static void keep_binaries(const struct bundle *b)
{
	bool abridged = b->crash.process.flags & PROCESS_ABRIDGED;

	vec__for_each(needed, &b->modules.needed) {
		if (needed->info.end &&
		    (!abridged || modules__find(&b->crash.space.modules, needed->info.start,
						needed->info.loaded)))
			keep(&b->session->sink, needed);
	}
}

static struct record record_of(const struct crash *crash, enum site_verdict verdict)
{
	bool streamed = crash->host.flags & HOST_ALL_FAULTS;

	return (struct record){
		.type = RECORD_CRASH,
		.flags = (crash__needs_unwinding(crash) ? RECORD_NEEDS_UNWINDING : 0) |
			 (crash__is_certain(crash) ? RECORD_CERTAIN : 0) |
			 (streamed ? RECORD_STREAMED : 0) | (verdict == SITE_NEW ? RECORD_RARE : 0),
		.nr_faults = streamed ? 0 : crash__count_faults(crash),
		.first_tai = crash__first_tai(crash),
		.tai = crashed_thread__end(vec__last(&crash->threads))->tai,
	};
}

static void emit(struct bundle *b)
{
	struct session *session = b->session;
	enum site_verdict verdict;
	struct record record;

	b->crash.last_words = error_output__last_words(&b->process->error_output);
	verdict = apply_limit(b, apply_annotations(b));
	keep_binaries(b);
	crash__withhold(&b->crash, &b->pointees.withheld);
	session->encoded.size = 0;
	crash__encode(&b->crash, &session->encoded);
	record = record_of(&b->crash, verdict);
	record.data = session->encoded.data;
	record.size = session->encoded.size;
	session->sink.record(session->sink.arg, &record);
	/* The reader takes a crash's signals off the counts, so those must not lag. */
	if (record.flags & RECORD_NEEDS_UNWINDING)
		session->source.want_handled_counts(session->source.arg);
}

/* Returns whether it has been emitted, and is gone. */
static bool advance(struct bundle *b)
{
	if (!b->has_modules) {
		b->has_modules = bundle_modules__list(&b->modules) || b->is_hurried;
		if (b->has_modules)
			send_errand(b, (struct errand){ ask_for_annotations, take_annotations });
	}
	if (!b->has_modules || b->nr_errands)
		return false;
	emit(b);
	bundle__delete(b);
	return true;
}

void session__begin_bundle(struct session *session, struct process *process)
{
	struct bundle *b = xzalloc(sizeof(*b));
	bool is_sound;

	b->session = session;
	b->process = process__take_crash(process);
	b->modules = (struct bundle_modules){ &session->binaries, b->process, &b->crash };
	b->size = b->process->context.size;
	is_sound = assemble(b);
	session->bundled_bytes += b->size;
	if (!is_sound) {
		say("warning: the crash of process %u could not be put together", process->pid);
		session->lost_crashes++;
		bundle__delete(b);
		return;
	}
	b->is_hurried = session->bundled_bytes > MAX_BUNDLED_BYTES;
	if (b->process->error_output.path)
		send_errand(b, (struct errand){ ask_for_tail, take_tail,
						.dev = b->process->error_output.tail.dev });
	if (!advance(b))
		vec__push(&session->bundles, b);
}

void session__advance_bundles(struct session *session)
{
	size_t kept = 0;

	vec__for_each(bundle, &session->bundles) {
		if (!advance(*bundle))
			session->bundles.at[kept++] = *bundle;
	}
	session->bundles.nr = kept;
}

void session__abandon_bundles(struct session *session)
{
	errands__exit(&session->errands);
	vec__for_each(bundle, &session->bundles)
		bundle__delete(*bundle);
	vec__exit(&session->bundles);
}
