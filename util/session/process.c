// SPDX-License-Identifier: GPL-2.0-only
#include "session/process.h"
#include <errno.h>
#include <signal.h>
#include "base/clock.h"

#define MAX_MODULES	 4096
#define MAX_REMOVED	 64
#define MAX_LASTING	 64
#define MAX_SENDER_BYTES (256 * KiB)

static void heritage__put(struct heritage *heritage)
{
	if (--heritage->refs)
		return;
	vec__for_each(module, &heritage->modules)
		module->binary->pin.refs--;
	vec__for_each(sections, &heritage->lasting)
		buffer__exit(sections);
	vec__exit(&heritage->modules);
	vec__exit(&heritage->lasting);
	free(heritage);
}

static struct heritage *heritage__new(void)
{
	return xclone(&(struct heritage){ .refs = 1 }, sizeof(struct heritage));
}

static struct heritage *unshare_heritage(struct process *process)
{
	struct heritage *shared = process->heritage, *own;

	if (shared->refs == 1)
		return shared;
	own = heritage__new();
	vec__for_each(module, &shared->modules)
		vec__push(&own->modules, *module)->binary->pin.refs++;
	vec__for_each(sections, &shared->lasting)
		buffer__add(vec__push(&own->lasting, (struct buffer){}), sections->data,
			    sections->size);
	shared->refs--;
	process->heritage = own;
	return own;
}

static void process__delete(void *value)
{
	struct process *process = value;

	for (int scope = 0; process->senders && scope < NR_SCOPES; scope++)
		buffer__exit(&process->senders[scope].sections);
	free(process->senders);
	process__set_root(process, NULL);
	heritage__put(process->heritage);
	free(process);
}

void processes__exit(struct processes *processes)
{
	hashmap__exit(&processes->by_handle, process__delete);
}

struct process *processes__find(const struct processes *processes, u32 pid, u64 start_time)
{
	return hashmap__get(&processes->by_handle, hash_mix(start_time, pid));
}

struct process *processes__get(struct processes *processes, u32 pid, u64 start_time)
{
	struct process *process = processes__find(processes, pid, start_time);

	if (process)
		return process;
	process = xzalloc(sizeof(*process));
	process->pid = pid;
	process->start_time = start_time;
	process->heritage = heritage__new();
	hashmap__put(&processes->by_handle, hash_mix(start_time, pid), process);
	processes->nr_alive++;
	return process;
}

void processes__end(struct processes *processes, struct process *process)
{
	if (process->ended)
		return;
	process->ended = monotonic_ns();
	processes->nr_alive--;
}

void processes__check_alive(struct processes *processes)
{
	struct process *process;

	hashmap__for_each(process, &processes->by_handle) {
		if (process->local_pid && kill((pid_t)process->local_pid, 0) && errno == ESRCH)
			processes__end(processes, process);
	}
}

static bool drop_ended(void *value, void *before)
{
	struct process *process = value;

	if (!process->ended || process->ended >= *(u64 *)before)
		return false;
	process__delete(process);
	return true;
}

void processes__sweep(struct processes *processes, u64 before)
{
	if (processes->by_handle.nr > processes->nr_alive)
		hashmap__prune(&processes->by_handle, drop_ended, &before);
}

void process__inherit(struct process *child, const struct process *parent)
{
	parent->heritage->refs++;
	heritage__put(child->heritage);
	child->heritage = parent->heritage;
	process__set_root(child, parent->root);
}

void process__exec(struct process *process)
{
	heritage__put(process->heritage);
	process->heritage = heritage__new();
}

void process__set_root(struct process *process, struct root *root)
{
	if (root)
		root->pin.refs++;
	if (process->root)
		process->root->pin.refs--;
	process->root = root;
}

static void forget_module(struct heritage *heritage, struct loaded_module *module)
{
	module->binary->pin.refs--;
	vec__remove(&heritage->modules, module - heritage->modules.at);
}

void process__note_module(struct process *process, const struct loaded_module *module)
{
	struct heritage *heritage = unshare_heritage(process);
	struct loaded_module *oldest_removed = NULL, *same = NULL;
	size_t nr_removed = 0;

	vec__for_each(old, &heritage->modules) {
		if (old->removed && !nr_removed++)
			oldest_removed = old;
		if (!old->removed && old->map.start == module->map.start)
			same = old;
	}
	if (same && file_id__same_inode(&same->map.file, &module->map.file)) {
		same->removed = module->removed;
		same->map.end = module->removed ? module->map.end :
						  min(same->map.end, module->map.end);
	} else {
		module->binary->pin.refs++;
		if (same || heritage->modules.nr == MAX_MODULES) {
			forget_module(heritage, same ?: heritage->modules.at);
			nr_removed = 0; /* oldest_removed has moved */
		}
		if (nr_removed >= MAX_REMOVED)
			forget_module(heritage, oldest_removed);
		vec__push(&heritage->modules, *module);
	}
}

void process__add_lasting(struct process *process, const void *sections, size_t size)
{
	struct heritage *heritage = unshare_heritage(process);

	if (heritage->lasting.nr == MAX_LASTING) {
		buffer__exit(&heritage->lasting.at[0]);
		vec__remove(&heritage->lasting, 0);
	}
	sections__append(vec__push(&heritage->lasting, (struct buffer){}), sections, size);
}

void process__add_sender(struct process *process, u32 tid, const struct section *section,
			 size_t size)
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

const struct loaded_module *process__module_at(const struct process *process, u64 address)
{
	vec__for_each_reverse(module, &process->heritage->modules) {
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
				 (binary->fd < 0 ? MODULE_UNREAD : 0),
		},
		.path = binary->path,
	};
}
