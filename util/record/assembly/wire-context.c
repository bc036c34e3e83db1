// SPDX-License-Identifier: GPL-2.0-only
/* The context half of wire.h. */
#include "base/hashmap.h"
#include "bpf_skel/context-samples.h"
#include "model/limits.h"
#include "record/assembly/wire.h"
#include "record/assembly/wire-copies.h"

struct context_reader {
	struct snapshot *snapshot;
	struct copies *copies;
	struct hashmap by_tid; /* to the index in snapshot->threads, plus 1 */
	struct hashmap repeated; /* the tids whose second sample has begun */
	bool list_is_exact;
};

static bool has_crashed(const struct snapshot *snapshot, u32 tid)
{
	snapshot__for_each_ended(thread, snapshot) {
		if (thread->tid == tid)
			return true;
	}
	return false;
}

static struct thread *find_thread(struct context_reader *r, u32 tid)
{
	size_t nr = (size_t)hashmap__get(&r->by_tid, tid);

	return nr ? &r->snapshot->threads.at[nr - 1] : NULL;
}

/* NULL for a thread that has no place in the list. */
static struct thread *add_thread(struct context_reader *r, const struct thread_entry *entry)
{
	struct thread *thread = find_thread(r, entry->tid);

	if (thread || has_crashed(r->snapshot, entry->tid) ||
	    r->snapshot->threads.nr >= MAX_OTHER_THREADS)
		return thread;
	thread = vec__push(&r->snapshot->threads,
			   (struct thread){ entry->tid, entry->ns_tid,
					    .exit_futex = entry->exit_futex, .state = entry->state,
					    .syscall = entry->syscall });
	memcpy(thread->comm, entry->comm, COMM_LEN - 1);
	hashmap__put(&r->by_tid, entry->tid, (void *)r->snapshot->threads.nr);
	return thread;
}

static void read_list(struct context_reader *r, struct cursor *from)
{
	struct thread_entry entry;

	while (from->left && cursor__read(from, &entry))
		add_thread(r, &entry);
}

static void read_thread(struct context_reader *r, struct cursor *from)
{
	struct thread *thread;
	struct thread_sample sampled;

	cursor__read(from, &sampled);
	thread = add_thread(r, &sampled.entry);
	if (!thread)
		return;
	/* The kill has woken it, or the end of the thread that it was joining has. */
	if (symptom__is_of_hang(r->snapshot->context.symptom) && sampled.wait.address)
		sampled.entry.state = STATE_SLEEPING;
	if (!r->list_is_exact && thread->state != STATE_UNINTERRUPTIBLE)
		thread->state = sampled.entry.state;
	if (thread->regs.known) {
		hashmap__put(&r->repeated, thread->tid, r);
		return;
	}
	thread->syscall = sampled.entry.syscall;
	thread->thread_pointer = sampled.thread_pointer;
	thread->regs = registers__of(sampled.regs.r, NR_REGS);
	thread->wait = sampled.wait;
}

static void read_memory(struct context_reader *r, enum scope scope, u32 tid, struct cursor *from)
{
	struct memory *memory = &r->snapshot->space.memory;
	struct thread *thread = find_thread(r, tid);
	struct memory_head head;

	if (scope == SCOPE_OTHER_THREAD) {
		if (!thread || !thread->regs.known || hashmap__get(&r->repeated, tid))
			return;
		memory = &r->copies->other_stacks;
		thread->flags |= THREAD_HAS_STACK;
	} else if (scope == SCOPE_GOROUTINES) {
		memory = &r->copies->other_stacks;
	} else if (scope == SCOPE_DEEP_STACK) {
		memory = &r->copies->deep_stack;
	} else if (scope == SCOPE_SCRIPT) {
		memory = &r->copies->scripts;
	}
	if (!cursor__read(from, &head))
		return;
	if (scope == SCOPE_SOURCE || scope == SCOPE_WIDE_SOURCE)
		copies__add_line_breaks(r->copies, head.address, *from, 1 + scope - SCOPE_SOURCE);
	else
		memory__add(memory, head.address, *from);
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
	memcpy(context->hostname, surroundings.hostname, HOSTNAME_LEN - 1);
}

static void read_section(struct context_reader *r, const struct section *section, u32 tid,
			 struct cursor *from)
{
	struct process_context *context = &r->snapshot->context;

	switch (section->type) {
	case SECTION_THREAD_LIST:
		read_list(r, from);
		break;
	case SECTION_THREAD:
		read_thread(r, from);
		break;
	case SECTION_MEMORY:
		read_memory(r, section->scope, tid, from);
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
	return compare(((const struct thread *)a)->tid, ((const struct thread *)b)->tid);
}

/* Whether the first thread was captured before any other had been told to die. */
static bool died_first(const struct snapshot *snapshot)
{
	const struct thread *thread = snapshot->threads.at;

	return (thread->flags & THREAD_CRASHED) &&
	       !(snapshot->process.flags & PROCESS_OOM_KILLED) &&
	       !(thread__end(thread)->flags & SIGNAL_AT_DEATH);
}

void wire__add_context(struct snapshot *snapshot, struct copies *copies, struct cursor samples)
{
	struct context_reader r = { snapshot, copies, .list_is_exact = died_first(snapshot) };
	struct section section;
	struct sample sample;

	while (samples.left && cursor__read(&samples, &sample)) {
		struct cursor payload = cursor__slice(&samples, sample.size);

		if (cursor__read(&payload, &section) &&
		    !copies__read(copies, snapshot, section.type, &payload))
			read_section(&r, &section, sample.tid, &payload);
	}
	hashmap__exit(&r.by_tid, NULL);
	hashmap__exit(&r.repeated, NULL);
	qsort(snapshot->threads.at + snapshot->nr_ended, snapshot->threads.nr - snapshot->nr_ended,
	      sizeof(struct thread), by_tid);
	memory__sort(&copies->other_stacks);
}
