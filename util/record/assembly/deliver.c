// SPDX-License-Identifier: GPL-2.0-only
#include "base/clock.h"
#include "record/assembly/assembly.h"
#include "record/assembly/deliver.h"

/* How long a crash waits for the other threads of its process: in all, and once that has ended. */
#define AWAIT_THREADS	(900 * NSEC_PER_MSEC)
#define AWAIT_LAST_EXIT (10 * NSEC_PER_MSEC)
#define MAX_CAPTURED	16

void session__emit_event(struct session *session, const struct event *event)
{
	session->sink.event(session->sink.arg, event);
}

void session__emit_module(struct session *session, const struct watched_process *process,
			  const struct loaded_module *loaded, u64 tai)
{
	struct module module = loaded_module__describe(loaded);

	if (!(session->host.flags & HOST_ALL_FAULTS))
		return;
	session__emit_event(session, &(struct event){ .tai = tai,
						      .pid = process->pid,
						      .tid = process->pid,
						      .type = EVENT_MODULE,
						      .module = &module });
}

struct binary *session__pin_module(struct session *session, const struct sample *sample,
				   struct root **root)
{
	const struct module_sample *module = (const void *)(sample + 1);
	struct cursor names = cursor__of(module + 1, sample->size - sizeof(*module));
	struct binary *binary = binaries__find_open(&session->binaries, &module->mapping.file);
	struct vma map = wire__vma(&module->mapping);
	char *path __free = NULL;

	*root = binaries__get_root(&session->binaries, module->root, module->local_pid);
	if ((*root)->dir >= 0 && !(*root)->is_ours && module->local_pid)
		containers__notice(&session->containers, &session->binaries, module->root,
				   module->local_pid);
	if (binary)
		return binary;
	path = path__from_reversed(&names, module->mapping.flags & MAPPING_PATH_CUT);
	return binaries__get(&session->binaries, &map, path, *root, module->local_pid);
}

static void deliver_module(struct session *session, struct watched_process *process,
			   const struct sample *sample)
{
	const struct module_sample *module = (const void *)(sample + 1);
	struct loaded_module loaded = {
		.map = wire__vma(&module->mapping),
		.loaded = module->old || module->removed ? 0 : sample->tai,
		.removed = module->removed,
	};
	struct root *root;

	/* A command starts in our root, which we can open however soon it has gone. */
	if (session->command_pid && module->local_pid == session->command_pid) {
		binaries__get_root(&session->binaries, module->root, getpid());
		session->command_pid = 0;
	}
	loaded.binary = session__pin_module(session, sample, &root);
	process->local_pid = module->local_pid;
	watched_process__set_root(process, root);
	watched_process__note_module(process, &loaded);
	session__emit_module(session, process, &loaded, sample->tai);
}

/* Puts the record off, if the journal may yet give its last words. */
static bool awaits_journal(struct session *session, struct watched_process *process, bool give_up)
{
	u64 now = monotonic_ns();
	u64 start = host__utc(&session->host, session->now) - (now - process->start_time);

	if (!streams__await(&process->streams, &session->journal, process->local_pid, start,
			    give_up || now >= process->assembly_deadline))
		return false;
	process->assembly_due = now + JOURNAL_POLL;
	return true;
}

void session__emit_due_assemblies(struct session *session, u64 now)
{
	size_t kept = 0;

	vec__for_each(process, &session->waiting) {
		if ((*process)->assembly_due <= now && !awaits_journal(session, *process, !now))
			session__begin_assembly(session, *process);
		else
			session->waiting.at[kept++] = *process;
	}
	session->waiting.nr = kept;
}

static void emit_assembly_now(struct session *session, struct watched_process *process)
{
	process->assembly_due = 0;
	if (process->captured.nr)
		session__emit_due_assemblies(session, 0);
}

/* A process crashes once, however many of its threads are captured on the way. */
static void deliver_crash(struct session *session, const struct sample *sample)
{
	const struct victim *victim = (const void *)((const struct section *)(sample + 1) + 1);
	struct watched_process *process = processes__get(&session->processes, sample->pid,
							 sample->start_time);
	struct watched_thread *thread = threads__take(&session->threads, sample);

	if (!process->captured.nr) {
		watched_process__add_past(process, &thread->evidence);
		process->assembly_due = monotonic_ns() +
					(process->ended ? AWAIT_LAST_EXIT : AWAIT_THREADS);
		process->assembly_deadline = monotonic_ns() + AWAIT_THREADS;
		process->local_pid = victim->local_pid;
		vec__push(&session->waiting, process);
	}
	/* The first tell what began it. The rest's signals stay counted as handled. */
	if (process->captured.nr < MAX_CAPTURED || (victim->flags & VICTIM_CERTAIN))
		vec__push(&process->captured, thread);
	else
		watched_thread__delete(thread);
	if (victim->flags & (VICTIM_THREAD_ALONE | VICTIM_EXECED)) {
		emit_assembly_now(session, process);
	} else if (victim->nr_threads == 1) {
		process->assembly_due = 1;
		session__emit_due_assemblies(session, 1);
	}
}

static void follow_exit(struct session *session, struct watched_process *process,
			const struct sample *sample)
{
	const struct event_sample *event = (const void *)(sample + 1);
	const struct watched_thread *thread = hashmap__get(&session->threads.by_tid, sample->tid);

	/* On new kernels this comes just before an exit from a handler is captured. */
	if (thread && !thread->evidence.size && !event->exit.capture_may_follow)
		threads__remove(&session->threads, sample->tid);
	if (!event->exit.process_ended)
		return;
	deaths__add(&session->deaths, sample->tai, event);
	processes__end(&session->processes, process);
	process->assembly_due = min(process->assembly_due, monotonic_ns() + AWAIT_LAST_EXIT);
}

static void follow_lifetime(struct session *session, const struct sample *sample)
{
	struct watched_process *process = processes__get(&session->processes, sample->pid,
							 sample->start_time);
	const struct event_sample *event = (const void *)(sample + 1);
	const struct watched_process *parent;

	if (event->type == EVENT_EXIT) {
		follow_exit(session, process, sample);
		return;
	}
	threads__remove(&session->threads, sample->tid);
	if (event->type == EVENT_EXEC) {
		emit_assembly_now(session, process);
		process->local_pid = event->exec.local_pid;
		watched_process__exec(process);
		return;
	}
	process->local_pid = event->fork.local_pid;
	parent = processes__find(&session->processes, event->fork.parent_pid,
				 event->fork.parent_start_time);
	if (parent && sample->pid == sample->tid)
		watched_process__inherit(process, parent);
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
			watched_thread__add_event(threads__get(&session->threads, sample), &event);
		break;
	case EVENT_INHERIT_MISS:
		session->source.watch_process(session->source.arg, from->fork.local_pid);
		break;
	default:
		break;
	}
	if ((session->host.flags & HOST_STREAM) || event.type == EVENT_LOST ||
	    event.type == EVENT_INHERIT_MISS)
		session__emit_event(session, &event);
}

bool sample__is_urgent(const struct sample *sample)
{
	const struct event_sample *event = (const void *)(sample + 1);

	return sample->type == SAMPLE_CRASH ||
	       (sample->type == SAMPLE_EVENT && event->type == EVENT_INHERIT_MISS);
}

static void deliver_sample(struct session *session, const struct sample *sample)
{
	const struct section *section = (const void *)(sample + 1);
	struct watched_process *process;

	session->nr_urgent -= sample__is_urgent(sample);
	if (sample->type == SAMPLE_EVENT) {
		deliver_event(session, sample);
	} else if (sample->type == SAMPLE_CRASH) {
		deliver_crash(session, sample);
	} else if (sample->type == SAMPLE_EVIDENCE && section->scope < SCOPE_SIBLING) {
		watched_thread__add_evidence(threads__get(&session->threads, sample), section,
					     sample->size);
	} else {
		process = processes__get(&session->processes, sample->pid, sample->start_time);
		if (sample->type == SAMPLE_MODULE)
			deliver_module(session, process, sample);
		else if (sample->type == SAMPLE_CONTEXT)
			watched_process__add_context(process, sample);
		else if (sample->type == SAMPLE_LASTING)
			watched_process__keep_change(process, section, sample->size);
		else
			watched_process__add_sender(process, sample->tid, section, sample->size);
	}
}

void session__deliver(void *arg, const void *head, const void *record)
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
	session__emit_event(arg, &event);
}
