/* SPDX-License-Identifier: GPL-2.0-only */
/* The sections of formats 2 and 3. segvmon-file-format(5) lists their fields in the same order. */
#ifndef SEGVMON_FORMAT_SECTIONS_H
#define SEGVMON_FORMAT_SECTIONS_H

#include "format/fields.h"
#include "model/snapshot.h"

enum stored_section {
	STORED_HOST = 1,
	STORED_PROCESS,
	STORED_THREAD,
	STORED_DELIVERY,
	STORED_FAULT,
	STORED_BRANCH,
	STORED_EVENT,
	STORED_MAPPING,
	STORED_MODULE,
	STORED_MEMORY,
	STORED_CHANGE,
	STORED_SENDER,
	STORED_SENDER_MAPPING,
	STORED_SENDER_MODULE,
	STORED_SENDER_MEMORY,
	STORED_JIT_SYMBOL,
	STORED_TRACEPOINT_FORMAT,
	STORED_COUNTERS,
	STORED_HANDLED_SITE,
	STORED_RATE,
	STORED_OTHER_THREAD,
	STORED_OTHER_MEMORY,
	STORED_DEEP_MEMORY,
	STORED_CONTEXT,
	STORED_LAST_WORDS,
	STORED_HEAP,
	STORED_FREE,
	STORED_INVOCATION,
	STORED_SCRIPT_TEXT,
	STORED_NOTED_SYMBOL,
	STORED_TAKEN,
	STORED_CHASE,
	STORED_GUARDED,
	STORED_WATCHED,
	NR_STORED_SECTIONS,
};

/* Each writes or reads one section's fields. Writing leaves the object as it is. */
void fields__host(struct fields *fields, struct host *host);
void fields__process(struct fields *fields, struct process *process);
void fields__thread(struct fields *fields, struct thread *thread);
void fields__delivery(struct fields *fields, struct delivery *delivery);
void fields__fault(struct fields *fields, struct page_fault *fault);
void fields__branch(struct fields *fields, struct last_branch *branch);
void fields__event(struct fields *fields, struct event *event);
void fields__vma(struct fields *fields, struct vma *vma);
void fields__module(struct fields *fields, struct module *module);
/* @base is where the memory in the section before it ended, or 0. */
void fields__memory(struct fields *fields, struct region *region, u64 base);
void fields__change(struct fields *fields, struct map_change *change);
void fields__sender(struct fields *fields, struct signal_sender *sender);
void fields__other_thread(struct fields *fields, struct thread *thread);
void fields__context(struct fields *fields, struct process_context *context);
void fields__taken(struct fields *fields, u64 *taken);
void fields__last_words(struct fields *fields, struct last_words *words);
void fields__heap(struct fields *fields, struct heap_roots *roots);
void fields__free(struct fields *fields, struct logged_free *entry);
void fields__chase(struct fields *fields, struct chase_roots *roots);
void fields__guarded(struct fields *fields, struct guarded_block *block);
void fields__watched(struct fields *fields, struct watched_word *word);
void fields__jit_symbol(struct fields *fields, struct jit_symbol *symbol);
void fields__invocation(struct fields *fields, struct invocation *invocation);
void fields__noted_symbol(struct fields *fields, struct noted_symbol *symbol);
void fields__format(struct fields *fields, struct tracepoint_format *format);
void fields__counters(struct fields *fields, struct counters *counters);
void fields__handled_site(struct fields *fields, struct handled_site *site);
void fields__rate(struct fields *fields, struct process_rate *rate);

#endif
