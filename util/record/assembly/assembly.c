// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/assembly.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "base/log.h"
#include "model/cgroup.h"
#include "record/assembly/abridge.h"
#include "record/assembly/container-search.h"
#include "record/assembly/modules.h"
#include "runtimes/written-stack.h"
#include "source/withhold.h"
#include "record/helper/annotations.h"
#include "record/helper/noted-symbols.h"
#include "record/helper/perf-map.h"
#include "record/assembly/wire-copies.h"

/* How long the cache is trusted to still have a binary. */
#define KEEP_PERIOD (10 * NSEC_PER_SEC)
/* If the helpers are this far behind, a crash goes without what they would add. */
#define MAX_ASSEMBLED_BYTES (64 * MiB)
/* Files are stamped by the tick. */
#define FILE_CLOCK_LAG (20 * NSEC_PER_MSEC)

struct assembly {
	struct session *session;
	struct watched_process *process; /* a copy of its own */
	size_t size;
	struct snapshot snapshot;
	struct space unabridged;
	struct copies copies;
	struct module_lister modules;
	bool has_modules, is_annotated, is_hurried;
	struct container_search container;
	struct stream *being_read;
	u32 nr_errands;
	struct buffer annotations;
};

static void assembly__delete(struct assembly *a)
{
	a->session->assembled_bytes -= a->size;
	snapshot__exit(&a->snapshot);
	space__exit(&a->unabridged);
	copies__exit(&a->copies);
	module_lister__exit(&a->modules);
	container_search__exit(&a->container);
	buffer__exit(&a->annotations);
	watched_process__delete(a->process);
	free(a);
}

static bool assemble(struct assembly *a)
{
	const struct session *session = a->session;
	struct snapshot *snapshot = &a->snapshot;
	bool has_events = false;

	snapshot->host = session->host;
	vec__for_each(captured, &a->process->captured) {
		const struct watched_thread *thread = *captured;

		if (!wire__add_thread(snapshot, &a->copies,
				      cursor__of(thread->evidence.data, thread->evidence.size)))
			return false;
		vec__for_each(event, &thread->events)
			vec__push(&vec__last(&snapshot->threads)->events, *event);
		a->size += thread->evidence.size;
		has_events |= thread->events.nr;
	}
	for (size_t i = 0; has_events && i < session->formats.list.nr; i++)
		vec__push(&snapshot->formats.list, session->formats.list.at[i]);
	wire__add_context(snapshot, &a->copies,
			  cursor__of(a->process->context.data, a->process->context.size));
	copies__add_pointees(&a->copies, snapshot);
	snapshot__thin_deep_stack(snapshot, &a->copies);
	memory__sort(&snapshot->space.memory);
	/* With many threads and large stacks, the reader must still accept it. */
	if (snapshot->space.memory.regions.nr > MAX_OWN_REGIONS) {
		snapshot->process.nr_shed += snapshot->space.memory.regions.nr - MAX_OWN_REGIONS;
		snapshot->space.memory.regions.nr = MAX_OWN_REGIONS;
	}
	vec__for_each(sender, &snapshot->senders)
		memory__sort(&sender->space.memory);
	if (session->source.add_watched)
		vec__push(&a->copies.owned,
			  session->source.add_watched(session->source.arg, snapshot));
	snapshot__undo_clock_steps(snapshot, session->steps.at, session->steps.nr);
	snapshot__settle_changes(snapshot);
	if (deaths__are_echoed(&session->deaths, snapshot))
		snapshot->process.flags |= PROCESS_ECHOES_CHILD;
	return true;
}

static void send_errand(struct assembly *a, struct errand errand)
{
	if (a->is_hurried)
		return;
	errand.arg = a;
	a->nr_errands++;
	errands__add(&a->session->errands, errand);
}

static u64 utc_of_crash(const struct snapshot *snapshot)
{
	return host__utc(&snapshot->host, snapshot__tai(snapshot));
}

/* No later than the time of the first thing that the process wrote. */
static u64 utc_of_start(const struct snapshot *snapshot)
{
	return utc_of_crash(snapshot) - snapshot->context.uptime - FILE_CLOCK_LAG;
}

static void begin_container_search(struct assembly *a)
{
	struct process *process = &a->snapshot.process;
	const char *within;

	/* What we can see from inside a container is in that container, which may be a node. */
	if (process->cgroup && process->local_pid && process->local_pid != process->pid) {
		within = cgroup__within_node(process->cgroup);
		memmove(process->cgroup, within, strlen(within) + 1);
	}
	container_search__init(&a->container, &a->snapshot, &a->process->streams,
			       utc_of_start(&a->snapshot), utc_of_crash(&a->snapshot));
	container_search__recall(&a->container, &a->session->containers);
}

static bool ask_for_container(void *arg, int channel)
{
	struct assembly *a = arg;

	return container_search__ask(&a->container, channel);
}

static void take_container(void *arg, struct message *reply)
{
	struct assembly *a = arg;

	a->nr_errands--;
	container_search__take(&a->container, reply);
}

/* Returns whether the search is over. */
static bool search_for_container(struct assembly *a)
{
	if (a->container.due > monotonic_ns())
		return false;
	if (a->container.due)
		send_errand(a, (struct errand){ ask_for_container, take_container,
						.dev = DEV_OF_CONTAINERS, .is_urgent = true });
	a->container.due = 0;
	if (a->nr_errands)
		return false;
	container_search__finish(&a->container);
	return true;
}

static bool ask_for_tail(void *arg, int channel)
{
	const struct assembly *a = arg;

	return stream__ask(a->being_read, a->process->root, channel);
}

static void take_tail(void *arg, struct message *reply)
{
	struct assembly *a = arg;

	a->nr_errands--;
	stream__take_tail(a->being_read, reply ? &reply->body : NULL);
}

/* Returns whether the last words are in. */
static bool gather_last_words(struct assembly *a)
{
	if (a->nr_errands || !search_for_container(a))
		return false;
	a->being_read = streams__choose(&a->process->streams);
	/* What it wrote may all have gone to a standard error that keeps nothing. */
	if (a->being_read == &a->process->streams.output)
		a->being_read->tail.since = utc_of_start(&a->snapshot);
	if (a->being_read->path)
		send_errand(a, (struct errand){ ask_for_tail, take_tail,
						.dev = a->being_read->tail.dev });
	if (a->nr_errands)
		return false;
	a->snapshot.last_words = streams__last_words(&a->process->streams);
	return true;
}

static bool lend_binaries(struct assembly *a, int channel)
{
	struct symbol_noter noter __cleanup(symbol_noter__exit);
	size_t nr_lent = 0;

	symbol_noter__init(&noter, &a->snapshot, NULL);
	vec__for_each(needed, &a->modules.needed) {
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
	struct assembly *a = arg;
	struct annotation_request request = { a->snapshot.process,
					      snapshot__has_jit_code(&a->snapshot),
					      a->session->limit.count };
	int file __close = memfd_create("segvmon-crash", MFD_CLOEXEC);
	struct buffer *encoded = &a->session->encoded, logs __buffer = {};

	written_stack__name_logs(&a->snapshot, &logs);
	encoded->size = 0;
	copies__encode(&a->copies, &a->snapshot, encoded);
	return !write_all(file, encoded->data, encoded->size) && lend_binaries(a, channel) &&
	       errand__say(channel, LEND_ROOT, (struct cursor){}, NULL,
			   a->process->root ? a->process->root->dir : -1) &&
	       errand__say(channel, ANNOTATE, cursor__of(&request, sizeof(request)),
			   buffer__string(&logs), file);
}

static void take_annotations(void *arg, struct message *reply)
{
	struct assembly *a = arg;

	a->nr_errands--;
	if (reply)
		buffer__add(&a->annotations, reply->body.data, reply->body.size);
}

static void apply_annotations(struct assembly *a, struct annotations *found)
{
	annotations__decode(found, &a->snapshot,
			    cursor__of(a->annotations.data, a->annotations.size));
	vec__for_each(moved, &found->moved)
		module_lister__add_moved(&a->modules, moved);
}

static enum site_verdict apply_limit(struct assembly *a, u64 site)
{
	struct process *process = &a->snapshot.process;
	struct site_limit *limit = &a->session->limit;
	enum site_verdict verdict;

	/* What is left of an abridged record could not settle a symptom. */
	if (!limit->count || (a->snapshot.context.symptom && !site))
		return SITE_WITHIN_RATE;
	process->location = site ?: snapshot__location(&a->snapshot);
	verdict = site_limit__admit(limit, process->location, process->comm, monotonic_ns());
	if (verdict == SITE_OVER_RATE)
		a->unabridged = snapshot__abridge(&a->snapshot, &a->copies);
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

static void keep_binaries(const struct assembly *a)
{
	bool abridged = a->snapshot.process.flags & PROCESS_ABRIDGED;

	vec__for_each(needed, &a->modules.needed) {
		if (needed->info.end &&
		    (!abridged || modules__find(&a->snapshot.space.modules, needed->info.start,
						needed->info.loaded)))
			keep(&a->session->sink, needed);
	}
}

static struct record record_of(const struct snapshot *snapshot, enum site_verdict verdict)
{
	bool streamed = snapshot->host.flags & HOST_ALL_FAULTS;

	return (struct record){
		.type = RECORD_CRASH,
		.flags = (snapshot__needs_unwinding(snapshot) ? RECORD_NEEDS_UNWINDING : 0) |
			 (snapshot__is_certain(snapshot) ? RECORD_CERTAIN : 0) |
			 (streamed ? RECORD_STREAMED : 0) | (verdict == SITE_NEW ? RECORD_RARE : 0),
		.nr_faults = streamed ? 0 : snapshot__count_faults(snapshot),
		.first_tai = snapshot__first_tai(snapshot),
		.tai = thread__end(snapshot__last_ended(snapshot))->tai,
	};
}

static void emit(struct assembly *a)
{
	struct annotations found __cleanup(annotations__exit) = {};
	struct session *session = a->session;
	enum site_verdict verdict;
	struct record record;

	apply_annotations(a, &found);
	if (found.is_healthy)
		return;
	verdict = apply_limit(a, found.site);
	keep_binaries(a);
	snapshot__withhold(&a->snapshot, &a->copies);
	session->encoded.size = 0;
	copies__encode(&a->copies, &a->snapshot, &session->encoded);
	record = record_of(&a->snapshot, verdict);
	record.data = session->encoded.data;
	record.size = session->encoded.size;
	session->sink.record(session->sink.arg, &record);
	/* The reader takes a crash's signals off the counts, so those must not lag. */
	if (record.flags & RECORD_NEEDS_UNWINDING)
		session->source.want_handled_counts(session->source.arg);
}

/* Returns whether it has been emitted, and is gone. */
static bool advance(struct assembly *a)
{
	a->has_modules = a->has_modules || module_lister__list(&a->modules) || a->is_hurried;
	if (!a->is_annotated) {
		if (!gather_last_words(a) || !a->has_modules)
			return false;
		send_errand(a, (struct errand){ ask_for_annotations, take_annotations });
		a->is_annotated = true;
	}
	if (a->nr_errands)
		return false;
	emit(a);
	assembly__delete(a);
	return true;
}

void session__begin_assembly(struct session *session, struct watched_process *process)
{
	struct assembly *a = xzalloc(sizeof(*a));
	bool is_sound;

	a->session = session;
	a->process = watched_process__take_crash(process);
	a->modules = (struct module_lister){ &session->binaries, a->process, &a->snapshot };
	a->container.log = -1;
	a->size = a->process->context.size;
	is_sound = assemble(a);
	session->assembled_bytes += a->size;
	if (!is_sound) {
		say("warning: the crash of process %u could not be put together", process->pid);
		session->lost_crashes++;
		assembly__delete(a);
		return;
	}
	a->is_hurried = session->assembled_bytes > MAX_ASSEMBLED_BYTES;
	begin_container_search(a);
	if (!advance(a))
		vec__push(&session->assemblies, a);
}

void session__advance_assemblies(struct session *session)
{
	size_t kept = 0;

	vec__for_each(assembly, &session->assemblies) {
		if (!advance(*assembly))
			session->assemblies.at[kept++] = *assembly;
	}
	session->assemblies.nr = kept;
}

u64 session__time_to_advance(const struct session *session)
{
	u64 now = monotonic_ns(), wait = ~0ULL;

	vec__for_each(assembly, &session->assemblies) {
		u64 due = (*assembly)->container.due;

		if (due)
			wait = min(wait, due - min(due, now));
	}
	return wait;
}

void session__abandon_assemblies(struct session *session)
{
	errands__exit(&session->errands);
	vec__for_each(assembly, &session->assemblies)
		assembly__delete(*assembly);
	vec__exit(&session->assemblies);
}
