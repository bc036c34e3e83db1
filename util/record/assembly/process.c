// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/process.h"
#include <errno.h>
#include <signal.h>
#include "base/clock.h"

#define MAX_MODULES	  4096
#define MAX_REMOVED	  64
#define MAX_KEPT_CHANGES  64
#define MAX_CONTEXT_BYTES (6 * MiB)
#define MAX_SENDER_BYTES  (256 * KiB)

static void pin_binary(const struct loaded_module *module)
{
	module->binary->pin.refs++;
	module->binary->nr_unloaded += module->removed != 0;
}

static void unpin_binary(const struct loaded_module *module)
{
	module->binary->pin.refs--;
	module->binary->nr_unloaded -= module->removed != 0;
}

static void mm_history__put(struct mm_history *history)
{
	if (--history->refs)
		return;
	vec__for_each(module, &history->modules)
		unpin_binary(module);
	vec__for_each(sections, &history->kept_changes)
		buffer__exit(sections);
	vec__exit(&history->modules);
	vec__exit(&history->kept_changes);
	free(history);
}

static struct mm_history *mm_history__new(void)
{
	return xclone(&(struct mm_history){ .refs = 1 }, sizeof(struct mm_history));
}

static struct mm_history *unshare_history(struct watched_process *process)
{
	struct mm_history *shared = process->history, *own;

	if (shared->refs == 1)
		return shared;
	own = mm_history__new();
	vec__for_each(module, &shared->modules)
		pin_binary(vec__push(&own->modules, *module));
	vec__for_each(sections, &shared->kept_changes)
		buffer__add(vec__push(&own->kept_changes, (struct buffer){}), sections->data,
			    sections->size);
	shared->refs--;
	process->history = own;
	return own;
}

static void drop_captured(struct watched_process *process)
{
	vec__for_each(thread, &process->captured)
		watched_thread__delete(*thread);
	vec__exit(&process->captured);
	buffer__exit(&process->context);
	streams__exit(&process->streams);
}

void watched_process__delete(void *value)
{
	struct watched_process *process = value;

	for (int scope = 0; process->senders && scope < NR_SCOPES; scope++)
		buffer__exit(&process->senders[scope].sections);
	free(process->senders);
	drop_captured(process);
	watched_process__set_root(process, NULL);
	mm_history__put(process->history);
	free(process);
}

void processes__exit(struct processes *processes)
{
	hashmap__exit(&processes->by_handle, watched_process__delete);
}

struct watched_process *processes__find(const struct processes *processes, u32 pid, u64 start_time)
{
	return hashmap__get(&processes->by_handle, hash_mix(start_time, pid));
}

struct watched_process *processes__get(struct processes *processes, u32 pid, u64 start_time)
{
	struct watched_process *process = processes__find(processes, pid, start_time);

	if (process)
		return process;
	process = xzalloc(sizeof(*process));
	process->pid = pid;
	process->start_time = start_time;
	process->history = mm_history__new();
	hashmap__put(&processes->by_handle, hash_mix(start_time, pid), process);
	processes->nr_alive++;
	return process;
}

void processes__end(struct processes *processes, struct watched_process *process)
{
	if (process->ended)
		return;
	process->ended = monotonic_ns();
	processes->nr_alive--;
}

void processes__check_alive(struct processes *processes)
{
	struct watched_process *process;

	hashmap__for_each(process, &processes->by_handle) {
		if (process->local_pid && kill((pid_t)process->local_pid, 0) && errno == ESRCH)
			processes__end(processes, process);
	}
}

void processes__list_alive(const struct processes *processes, struct pids *pids)
{
	const struct watched_process *process;

	hashmap__for_each(process, &processes->by_handle) {
		if (!process->ended && process->local_pid)
			vec__push(&pids->list, process->local_pid);
	}
}

static bool drop_ended(void *value, void *before)
{
	struct watched_process *process = value;

	if (!process->ended || process->ended >= *(u64 *)before)
		return false;
	watched_process__delete(process);
	return true;
}

void processes__sweep(struct processes *processes, u64 before)
{
	if (processes->by_handle.nr > processes->nr_alive)
		hashmap__prune(&processes->by_handle, drop_ended, &before);
}

void watched_process__inherit(struct watched_process *child, const struct watched_process *parent)
{
	parent->history->refs++;
	mm_history__put(child->history);
	child->history = parent->history;
	watched_process__set_root(child, parent->root);
}

struct watched_process *watched_process__take_crash(struct watched_process *process)
{
	struct watched_process *taken = xclone(process, sizeof(*process));

	taken->senders = NULL;
	taken->history->refs++;
	if (taken->root)
		taken->root->pin.refs++;
	process->captured = (typeof(process->captured)){};
	process->context = (struct buffer){};
	process->streams = (struct streams){};
	return taken;
}

void watched_process__exec(struct watched_process *process)
{
	drop_captured(process);
	mm_history__put(process->history);
	process->history = mm_history__new();
}

void watched_process__set_root(struct watched_process *process, struct root *root)
{
	if (root)
		root->pin.refs++;
	if (process->root)
		process->root->pin.refs--;
	process->root = root;
}

static void forget_module(struct mm_history *history, struct loaded_module *module)
{
	unpin_binary(module);
	vec__remove(&history->modules, module - history->modules.at);
}

void watched_process__note_module(struct watched_process *process,
				  const struct loaded_module *module)
{
	struct mm_history *history = unshare_history(process);
	struct loaded_module *oldest_removed = NULL, *same = NULL;
	size_t nr_removed = 0;

	vec__for_each(old, &history->modules) {
		if (old->removed && !nr_removed++)
			oldest_removed = old;
		if (!old->removed && old->map.start == module->map.start)
			same = old;
	}
	if (same && file_id__same_inode(&same->map.file, &module->map.file)) {
		unpin_binary(same);
		same->removed = module->removed;
		pin_binary(same);
		same->map.end = module->removed ? module->map.end :
						  min(same->map.end, module->map.end);
	} else {
		pin_binary(module);
		if (same || history->modules.nr == MAX_MODULES) {
			forget_module(history, same ?: history->modules.at);
			nr_removed = 0; /* oldest_removed has moved */
		}
		if (nr_removed >= MAX_REMOVED)
			forget_module(history, oldest_removed);
		vec__push(&history->modules, *module);
	}
}

void watched_process__keep_change(struct watched_process *process, const void *sections,
				  size_t size)
{
	struct mm_history *history = unshare_history(process);

	if (history->kept_changes.nr == MAX_KEPT_CHANGES) {
		buffer__exit(&history->kept_changes.at[0]);
		vec__remove(&history->kept_changes, 0);
	}
	sections__append(vec__push(&history->kept_changes, (struct buffer){}), sections, size);
}

void watched_process__add_sender(struct watched_process *process, u32 tid,
				 const struct section *section, size_t size)
{
	struct sender_evidence *sender;

	if (!process->senders)
		process->senders = xzalloc(NR_SCOPES * sizeof(*process->senders));
	sender = &process->senders[section->scope];
	if (section->type == SECTION_SENDER) {
		sender->tid = tid;
		sender->sections.size = 0;
	}
	if (sender->tid == tid && sender->sections.size < MAX_SENDER_BYTES)
		sections__append(&sender->sections, section, size);
}

void watched_process__add_context(struct watched_process *process, const struct sample *sample)
{
	const struct section *section = (const void *)(sample + 1);

	if (section->type == SECTION_STREAM || section->type == SECTION_OUTPUT)
		streams__add(&process->streams, section);
	else if (process->context.size < MAX_CONTEXT_BYTES)
		buffer__add(&process->context, sample, sizeof(*sample) + sample->size);
}

void watched_process__add_past(const struct watched_process *process, struct buffer *to)
{
	vec__for_each(sections, &process->history->kept_changes)
		sections__append(to, sections->data, sections->size);
	for (int scope = 0; process->senders && scope < NR_SCOPES; scope++) {
		const struct buffer *sections = &process->senders[scope].sections;

		sections__append(to, sections->data, sections->size);
	}
}

const struct loaded_module *watched_process__module_at(const struct watched_process *process,
						       u64 address)
{
	vec__for_each_reverse(module, &process->history->modules) {
		if (!module->removed && address >= module->map.start && address < module->map.end)
			return module;
	}
	return NULL;
}

struct module loaded_module__describe(const struct loaded_module *loaded)
{
	const struct binary *binary = loaded->binary;

	return (struct module){
		.info = {
			.start = loaded->map.start,
			.end = loaded->map.end,
			.offset = loaded->map.offset,
			.loaded = loaded->loaded,
			.removed = loaded->removed,
			.file = loaded->map.file,
			.build_id = binary->build_id,
			.owner = binary->owner,
			.flags = (loaded->map.flags & MAPPING_EXE ? MODULE_EXE : 0) |
				 (binary->was_read ? 0 : MODULE_UNREAD),
		},
		.path = binary->path,
	};
}
