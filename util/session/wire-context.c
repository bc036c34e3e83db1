// SPDX-License-Identifier: GPL-2.0-only
/* The context half of wire.h. */
#include "base/hashmap.h"
#include "bpf_skel/context-samples.h"
#include "model/limits.h"
#include "session/wire.h"

struct context_reader {
	struct crash *crash;
	struct hashmap by_tid; /* to the index in crash->others, plus 1 */
	struct hashmap repeated; /* the tids whose second snapshot has begun */
	bool roll_is_exact;
};

static bool has_crashed(const struct crash *crash, u32 tid)
{
	vec__for_each(thread, &crash->threads) {
		if (thread->tid == tid)
			return true;
	}
	return false;
}

static struct other_thread *find_thread(struct context_reader *r, u32 tid)
{
	size_t nr = (size_t)hashmap__get(&r->by_tid, tid);

	return nr ? &r->crash->others.at[nr - 1] : NULL;
}

/* NULL for a thread that has no place in the list. */
static struct other_thread *add_thread(struct context_reader *r, const struct roll_entry *entry)
{
	struct other_thread *thread = find_thread(r, entry->tid);

	if (thread || has_crashed(r->crash, entry->tid) || r->crash->others.nr == MAX_OTHER_THREADS)
		return thread;
	thread = vec__push(&r->crash->others,
			   (struct other_thread){ entry->tid, entry->ns_tid, entry->state,
						  entry->syscall, entry->exit_futex });
	memcpy(thread->comm, entry->comm, COMM_LEN - 1);
	hashmap__put(&r->by_tid, entry->tid, (void *)r->crash->others.nr);
	return thread;
}

static void read_roll(struct context_reader *r, struct cursor *from)
{
	struct roll_entry entry;

	while (from->left && cursor__read(from, &entry))
		add_thread(r, &entry);
}

static void read_snapshot(struct context_reader *r, struct cursor *from)
{
	struct other_thread *thread;
	struct snapshot snapshot;

	cursor__read(from, &snapshot);
	thread = add_thread(r, &snapshot.entry);
	if (!thread)
		return;
	if (thread->regs.known) {
		hashmap__put(&r->repeated, thread->tid, r);
		return;
	}
	if (!r->roll_is_exact)
		thread->state = snapshot.entry.state;
	thread->syscall = snapshot.entry.syscall;
	thread->thread_pointer = snapshot.thread_pointer;
	thread->regs = registers__of(snapshot.regs.r, NR_REGS);
	thread->wait = snapshot.wait;
}

static void read_memory(struct context_reader *r, enum scope scope, u32 tid, struct cursor *from)
{
	struct space *space = scope == SCOPE_DEEP_STACK ? &r->crash->deep_stack : &r->crash->space;
	struct other_thread *thread = find_thread(r, tid);
	struct memory memory;

	if (scope == SCOPE_OTHER_THREAD) {
		if (!thread || !thread->regs.known || hashmap__get(&r->repeated, tid))
			return;
		space = &thread->stack;
	} else if (scope == SCOPE_SCRIPT) {
		space = &r->crash->script_texts;
		if (space->regions.nr == MAX_CRASH_INVOCATIONS)
			return;
	}
	if (cursor__read(from, &memory))
		space__add_memory(space, memory.address, *from);
}

static void read_invocation(struct crash *crash, u32 tid, struct cursor *from)
{
	struct thread_invocation found = { tid };

	if (cursor__read(from, &found.invocation) && crash->invocations.nr < MAX_CRASH_INVOCATIONS)
		vec__push(&crash->invocations, found);
}

static void read_surroundings(struct process_context *context, struct cursor *from)
{
	struct surroundings surroundings;

	cursor__read(from, &surroundings);
	context->uptime = surroundings.uptime;
	context->rss = surroundings.rss;
	context->parent_pid = surroundings.parent_pid;
	context->parent_local_pid = surroundings.parent_local_pid;
	memcpy(context->parent_comm, surroundings.parent_comm, COMM_LEN - 1);
}

static void read_section(struct context_reader *r, const struct section *section, u32 tid,
			 struct cursor *from)
{
	struct process_context *context = &r->crash->context;

	switch (section->type) {
	case SECTION_ROLL:
		read_roll(r, from);
		break;
	case SECTION_SNAPSHOT:
		read_snapshot(r, from);
		break;
	case SECTION_MEMORY:
		read_memory(r, section->scope, tid, from);
		break;
	case SECTION_INVOCATION:
		read_invocation(r->crash, tid, from);
		break;
	case SECTION_SURROUNDINGS:
		read_surroundings(context, from);
		break;
	case SECTION_DIRECTORY:
		free(context->cwd);
		context->cwd = path__from_reversed(from, false);
		break;
	case SECTION_ARGUMENTS:
		cursor__read(from, &context->arguments_size);
		context->arguments = *from;
		break;
	default:
		break;
	}
}

static int by_tid(const void *a, const void *b)
{
	return compare(((const struct other_thread *)a)->tid,
		       ((const struct other_thread *)b)->tid);
}

/* Whether the first thread was captured before any other had been told to die. */
static bool died_first(const struct crash *crash)
{
	const struct crashed_thread *thread = crash->threads.at;

	return (thread->flags & THREAD_CRASHED) && !(crash->process.flags & PROCESS_OOM_KILLED) &&
	       !(crashed_thread__end(thread)->flags & SIGNAL_AT_DEATH);
}

void wire__add_context(struct crash *crash, struct pointees *pointees, struct cursor samples)
{
	struct context_reader r = { crash, .roll_is_exact = died_first(crash) };
	struct section section;
	struct sample sample;

	while (samples.left && cursor__read(&samples, &sample)) {
		struct cursor payload = cursor__slice(&samples, sample.size);

		if (cursor__read(&payload, &section) &&
		    !pointees__read(pointees, crash, section.type, &payload))
			read_section(&r, &section, sample.tid, &payload);
	}
	hashmap__exit(&r.by_tid, NULL);
	hashmap__exit(&r.repeated, NULL);
	space__sort_memory(&crash->script_texts);
	vec__sort(&crash->others, by_tid);
	vec__for_each(thread, &crash->others)
		space__sort_memory(&thread->stack);
}
