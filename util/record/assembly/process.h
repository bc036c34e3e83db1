/* SPDX-License-Identifier: GPL-2.0-only */
/* What the recorder remembers of each target process. */
#ifndef SEGVMON_RECORD_ASSEMBLY_PROCESS_H
#define SEGVMON_RECORD_ASSEMBLY_PROCESS_H

#include "base/proc.h"
#include "record/assembly/binaries.h"
#include "record/assembly/streams.h"
#include "record/assembly/thread.h"

struct loaded_module {
	struct vma map; /* without its path */
	u64 loaded, removed; /* as in struct module_info */
	struct binary *binary;
};

/* What is known of an address space. A forked child shares it until either adds to it. */
struct mm_history {
	u32 refs;
	VEC(struct loaded_module) modules; /* oldest first */
	VEC(struct buffer) kept_changes; /* the sections of each change that must never age out */
};

struct sender_evidence {
	u32 tid;
	struct buffer sections;
};

struct watched_process {
	u64 start_time;
	u32 pid, local_pid;
	u64 ended; /* monotonic; 0 while it lives */
	struct root *root;
	struct mm_history *history;
	VEC(struct watched_thread *) captured; /* those whose record has not been made yet */
	u64 assembly_due, assembly_deadline; /* monotonic */
	struct buffer context; /* samples for that record; some may come before any capture */
	struct streams streams;
	struct sender_evidence *senders; /* NULL, or one for each scope */
	u64 faults, handled, handled_before; /* for rates */
};

struct processes {
	struct hashmap by_handle;
	size_t nr_alive;
};

void processes__exit(struct processes *processes);
struct watched_process *processes__find(const struct processes *processes, u32 pid, u64 start_time);
struct watched_process *processes__get(struct processes *processes, u32 pid, u64 start_time);
/* It stays for a moment: its last thread may still be pushing a crash. */
void processes__end(struct processes *processes, struct watched_process *process);
/* Ends those whose exit went unseen. */
void processes__check_alive(struct processes *processes);
/* Appends the local pids of those that have not ended. */
void processes__list_alive(const struct processes *processes, struct pids *pids);
/* Forgets those that ended before @before. */
void processes__sweep(struct processes *processes, u64 before);

void watched_process__inherit(struct watched_process *child, const struct watched_process *parent);
/* A copy that takes over what has been captured, and stays as it is whatever becomes of this. */
struct watched_process *watched_process__take_crash(struct watched_process *process);
void watched_process__delete(void *process);
void watched_process__exec(struct watched_process *process);
void watched_process__set_root(struct watched_process *process, struct root *root);
/* Adds a module or, if module->removed is set, marks it as gone. */
void watched_process__note_module(struct watched_process *process,
				  const struct loaded_module *module);
void watched_process__keep_change(struct watched_process *process, const void *sections,
				  size_t size);
/* A sender section starts afresh; the others follow it. */
void watched_process__add_sender(struct watched_process *process, u32 tid,
				 const struct section *section, size_t size);

void watched_process__add_context(struct watched_process *process, const struct sample *sample);

/* Appends the sections of its kept changes, and of those who have sent it signals. */
void watched_process__add_past(const struct watched_process *process, struct buffer *to);

/* The latest module at @address, or NULL. */
const struct loaded_module *watched_process__module_at(const struct watched_process *process,
						       u64 address);
struct module loaded_module__describe(const struct loaded_module *loaded);

#endif
