// SPDX-License-Identifier: GPL-2.0-only
#include "format/encode.h"

#include "format/sections.h"

struct encoder {
	struct buffer *to;
	struct buffer body; /* of the section that is being written */
	struct fields fields;
};

static void end_section(struct encoder *e, enum stored_section type, u32 tid)
{
	buffer__add_varint(e->to, type);
	buffer__add_varint(e->to, tid);
	buffer__add_varint(e->to, e->body.size);
	buffer__add(e->to, e->body.data, e->body.size);
	e->body.size = 0;
}

/* The functions that list fields also read, so they take nothing as const. */
#define add(e, type, tid, list_fields, object) \
	(list_fields(&(e)->fields, (void *)(object)), end_section(e, type, tid))

static void add_thread(struct encoder *e, const struct thread *thread)
{
	add(e, STORED_THREAD, thread->tid, fields__thread, thread);
	vec__for_each(delivery, &thread->deliveries) {
		add(e, STORED_DELIVERY, thread->tid, fields__delivery, delivery);
		vec__for_each(fault, &delivery->faults)
			add(e, STORED_FAULT, thread->tid, fields__fault, fault);
		vec__for_each(branch, &delivery->branches)
			add(e, STORED_BRANCH, thread->tid, fields__branch, branch);
	}
	vec__for_each(event, &thread->events)
		add(e, STORED_EVENT, thread->tid, fields__event, event);
}

static void add_memory(struct encoder *e, enum stored_section type, u32 tid,
		       const struct space *space)
{
	u64 end = 0;

	vec__for_each(region, &space->memory.regions) {
		fields__memory(&e->fields, region, end);
		end_section(e, type, tid);
		end = region->address + region->size;
	}
}

/* @sender is 0 for the crashed process's own. */
static void add_space(struct encoder *e, const struct space *space, u32 sender)
{
	vec__for_each(vma, &space->vmas)
		add(e, sender ? STORED_SENDER_MAPPING : STORED_MAPPING, sender, fields__vma, vma);
	vec__for_each(module, &space->modules.list)
		add(e, sender ? STORED_SENDER_MODULE : STORED_MODULE, sender, fields__module,
		    module);
	add_memory(e, sender ? STORED_SENDER_MEMORY : STORED_MEMORY, sender, space);
}

static void add_context(struct encoder *e, const struct snapshot *snapshot)
{
	add(e, STORED_CONTEXT, 0, fields__context, &snapshot->context);
	add(e, STORED_LAST_WORDS, 0, fields__last_words, &snapshot->last_words);
	add(e, STORED_HEAP, 0, fields__heap, &snapshot->heap.roots);
	vec__for_each(entry, &snapshot->heap.frees)
		add(e, STORED_FREE, 0, fields__free, entry);
	snapshot__for_each_other(thread, snapshot)
		add(e, STORED_OTHER_THREAD, thread->tid, fields__other_thread, thread);
}

static void add_chase(struct encoder *e, const struct chase_evidence *chase)
{
	if (chase->roots.stack_start || chase->roots.flags)
		add(e, STORED_CHASE, 0, fields__chase, &chase->roots);
	vec__for_each(block, &chase->blocks)
		add(e, STORED_GUARDED, 0, fields__guarded, block);
	if (chase->watched.address)
		add(e, STORED_WATCHED, 0, fields__watched, &chase->watched);
}

static void add_scripts(struct encoder *e, const struct snapshot *snapshot)
{
	vec__for_each(found, &snapshot->invocations)
		add(e, STORED_INVOCATION, found->tid, fields__invocation, &found->invocation);
}

static void add_formats(struct encoder *e, const struct tracepoint_formats *formats)
{
	vec__for_each(format, &formats->list)
		add(e, STORED_TRACEPOINT_FORMAT, 0, fields__format, format);
}

void snapshot__encode(const struct snapshot *snapshot, struct buffer *to)
{
	struct encoder e = { .to = to, .fields.to = &e.body };

	add(&e, STORED_HOST, 0, fields__host, &snapshot->host);
	add(&e, STORED_PROCESS, 0, fields__process, &snapshot->process);
	if (!snapshot->nr_ended)
		add(&e, STORED_TAKEN, 0, fields__taken, &snapshot->taken);
	snapshot__for_each_ended(thread, snapshot)
		add_thread(&e, thread);
	add_space(&e, &snapshot->space, 0);
	vec__for_each(change, &snapshot->changes)
		add(&e, STORED_CHANGE, change->tid, fields__change, change);
	vec__for_each(sender, &snapshot->senders) {
		add(&e, STORED_SENDER, sender->tid, fields__sender, sender);
		add_space(&e, &sender->space, sender->tid);
	}
	vec__for_each(symbol, &snapshot->jit_symbols)
		add(&e, STORED_JIT_SYMBOL, 0, fields__jit_symbol, symbol);
	add_formats(&e, &snapshot->formats);
	add_context(&e, snapshot);
	add_chase(&e, &snapshot->chase);
	add_scripts(&e, snapshot);
	vec__for_each(symbol, &snapshot->noted_symbols)
		add(&e, STORED_NOTED_SYMBOL, 0, fields__noted_symbol, symbol);
	buffer__exit(&e.body);
}

void metadata__encode(const struct metadata *metadata, struct buffer *to)
{
	struct encoder e = { .to = to, .fields.to = &e.body };
	const struct counters none = {};

	if (metadata->host.arch)
		add(&e, STORED_HOST, 0, fields__host, &metadata->host);
	add_formats(&e, &metadata->formats);
	if (memcmp(&metadata->counters, &none, sizeof(none)) != 0)
		add(&e, STORED_COUNTERS, 0, fields__counters, &metadata->counters);
	vec__for_each(site, &metadata->sites)
		add(&e, STORED_HANDLED_SITE, 0, fields__handled_site, site);
	vec__for_each(rate, &metadata->rates)
		add(&e, STORED_RATE, 0, fields__rate, rate);
	buffer__exit(&e.body);
}
