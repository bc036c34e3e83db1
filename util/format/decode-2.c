// SPDX-License-Identifier: GPL-2.0-only
/* Reads formats 2 and 3, which differ only in the sections that they have. */
#include "format/limits.h"
#include "format/sections.h"
#include "format/versions.h"
#include "model/limits.h"

struct section_2 {
	u64 type;
	u32 tid;
	struct cursor body;
	struct fields fields;
};

struct decoder {
	struct snapshot *snapshot;
	u64 memory_end[NR_STORED_SECTIONS]; /* of the last piece of each type, of one owner */
};

/* False at the end, or with from->overrun set if it is cut short. */
static bool next_section(struct cursor *from, struct section_2 *section)
{
	if (!from->left)
		return false;
	section->type = cursor__varint(from);
	section->tid = cursor__varint(from);
	section->body = cursor__slice(from, cursor__varint(from));
	section->fields = (struct fields){ .from = &section->body };
	return !from->overrun;
}

static const char *read_host(struct section_2 *section, struct host *host)
{
	fields__host(&section->fields, host);
	return host->arch ? NULL : UNKNOWN_ARCHITECTURE;
}

static void read_format(struct section_2 *section, struct tracepoint_formats *formats)
{
	struct tracepoint_format format = {};

	fields__format(&section->fields, &format);
	if (format.name && format.text && formats->list.nr <= MAX_CRASH_FORMATS)
		vec__push(&formats->list, format);
}

static const char *read_of_thread(struct snapshot *snapshot, struct section_2 *section)
{
	struct fields *fields = &section->fields;
	struct thread *thread = NULL;
	struct delivery *delivery;

	snapshot__for_each_ended(known, snapshot) {
		if (known->tid == section->tid)
			thread = known;
	}
	if (!thread)
		return MALFORMED;
	delivery = thread->deliveries.nr ? vec__last(&thread->deliveries) : NULL;
	if (section->type == STORED_DELIVERY)
		fields__delivery(fields, vec__push(&thread->deliveries, (struct delivery){}));
	else if (section->type == STORED_EVENT)
		fields__event(fields, vec__push(&thread->events,
						(struct event){ .pid = snapshot->process.pid,
								.tid = thread->tid }));
	else if (!delivery)
		return MALFORMED;
	else if (section->type == STORED_FAULT)
		fields__fault(fields, vec__push(&delivery->faults, (struct page_fault){}));
	else
		fields__branch(fields, vec__push(&delivery->branches, (struct last_branch){}));
	return NULL;
}

static void read_memory(struct decoder *d, struct memory *memory, struct section_2 *section)
{
	struct region region = {};

	fields__memory(&section->fields, &region, d->memory_end[section->type]);
	memory__add(memory, region.address, cursor__of(region.bytes, region.size));
	if (region.size)
		d->memory_end[section->type] = region.address + region.size;
}

static void read_of_space(struct decoder *d, struct space *space, struct section_2 *section)
{
	struct vma vma = {};

	if (section->type == STORED_MAPPING || section->type == STORED_SENDER_MAPPING) {
		fields__vma(&section->fields, &vma);
		space__add_vma(space, vma);
	} else if (section->type == STORED_MODULE || section->type == STORED_SENDER_MODULE) {
		fields__module(&section->fields,
			       vec__push(&space->modules.list, (struct module){}));
	} else {
		read_memory(d, &space->memory, section);
	}
}

static const char *read_of_sender(struct decoder *d, struct section_2 *section)
{
	vec__for_each_reverse(sender, &d->snapshot->senders) {
		if (sender->tid == section->tid) {
			read_of_space(d, &sender->space, section);
			return NULL;
		}
	}
	return MALFORMED;
}

/* Format 2 has a type of section for each use of memory. */
static const char *read_sorted_memory(struct decoder *d, struct section_2 *section)
{
	struct snapshot *snapshot = d->snapshot;
	struct process_context *context = &snapshot->context;
	struct memory *memory = &snapshot->space.memory;

	read_memory(d, memory, section);
	if (section->type == STORED_DEEP_MEMORY && memory->regions.nr) {
		context->deep_start = context->deep_start ?: vec__last(&memory->regions)->address;
		context->deep_end = d->memory_end[section->type];
	} else if (section->type == STORED_OTHER_MEMORY) {
		if (!snapshot->threads.nr || vec__last(&snapshot->threads)->tid != section->tid)
			return MALFORMED;
		vec__last(&snapshot->threads)->flags |= THREAD_HAS_STACK;
	}
	return NULL;
}

static const char *read_of_context(struct decoder *d, struct section_2 *section)
{
	struct snapshot *snapshot = d->snapshot;

	if (section->type == STORED_OTHER_THREAD) {
		fields__other_thread(&section->fields, vec__push(&snapshot->threads,
								 (struct thread){ section->tid }));
		d->memory_end[STORED_OTHER_MEMORY] = 0;
	} else if (section->type == STORED_CONTEXT) {
		fields__context(&section->fields, &snapshot->context);
	} else if (section->type == STORED_LAST_WORDS) {
		fields__last_words(&section->fields, &snapshot->last_words);
	} else if (section->type == STORED_TAKEN) {
		fields__taken(&section->fields, &snapshot->taken);
	} else if (section->type == STORED_HEAP) {
		fields__heap(&section->fields, &snapshot->heap.roots);
	} else if (section->type == STORED_CHASE) {
		fields__chase(&section->fields, &snapshot->chase.roots);
	} else if (section->type == STORED_GUARDED) {
		fields__guarded(&section->fields,
				vec__push(&snapshot->chase.blocks, (struct guarded_block){}));
	} else if (section->type == STORED_WATCHED) {
		fields__watched(&section->fields, &snapshot->chase.watched);
	} else if (section->type == STORED_FREE) {
		fields__free(&section->fields,
			     vec__push(&snapshot->heap.frees, (struct logged_free){}));
	}
	return NULL;
}

static const char *read_of_crash(struct decoder *d, struct section_2 *section)
{
	struct snapshot *snapshot = d->snapshot;
	struct fields *fields = &section->fields;
	u32 tid = section->tid;

	switch (section->type) {
	case STORED_HOST:
		return read_host(section, &snapshot->host);
	case STORED_PROCESS:
		fields__process(fields, &snapshot->process);
		return NULL;
	case STORED_THREAD:
		if (snapshot->threads.nr != snapshot->nr_ended)
			return MALFORMED;
		snapshot__add_ended(snapshot)->tid = tid;
		fields__thread(fields, vec__last(&snapshot->threads));
		return NULL;
	case STORED_DELIVERY:
	case STORED_FAULT:
	case STORED_BRANCH:
	case STORED_EVENT:
		return read_of_thread(snapshot, section);
	case STORED_MAPPING:
	case STORED_MODULE:
	case STORED_MEMORY:
		read_of_space(d, &snapshot->space, section);
		return NULL;
	case STORED_CHANGE:
		fields__change(fields,
			       vec__push(&snapshot->changes, (struct map_change){ .tid = tid }));
		return NULL;
	case STORED_SENDER:
		d->memory_end[STORED_SENDER_MEMORY] = 0;
		fields__sender(fields,
			       vec__push(&snapshot->senders, (struct signal_sender){ .tid = tid }));
		return NULL;
	case STORED_SENDER_MAPPING:
	case STORED_SENDER_MODULE:
	case STORED_SENDER_MEMORY:
		return read_of_sender(d, section);
	case STORED_JIT_SYMBOL:
		fields__jit_symbol(fields,
				   vec__push(&snapshot->jit_symbols, (struct jit_symbol){}));
		return NULL;
	case STORED_NOTED_SYMBOL:
		fields__noted_symbol(fields,
				     vec__push(&snapshot->noted_symbols, (struct noted_symbol){}));
		return NULL;
	case STORED_INVOCATION:
		fields__invocation(fields, &vec__push(&snapshot->invocations,
						      (struct thread_invocation){ tid })
						    ->invocation);
		return NULL;
	case STORED_OTHER_MEMORY:
	case STORED_DEEP_MEMORY:
	case STORED_SCRIPT_TEXT:
		return read_sorted_memory(d, section);
	case STORED_TRACEPOINT_FORMAT:
		read_format(section, &snapshot->formats);
		return NULL;
	default:
		return read_of_context(d, section);
	}
}

const char *snapshot__decode_2(struct snapshot *snapshot, struct cursor from)
{
	struct decoder d = { snapshot };
	struct section_2 section;

	while (next_section(&from, &section)) {
		const char *problem = read_of_crash(&d, &section) ?:
					      snapshot__exceeded_limit(snapshot);

		if (problem || section.body.overrun)
			return problem ?: MALFORMED;
	}
	return from.overrun ? MALFORMED : NULL;
}

static const char *read_of_metadata(struct metadata *metadata, struct section_2 *section)
{
	struct fields *fields = &section->fields;

	if (metadata->sites.nr + metadata->rates.nr > MAX_HANDLED_SITES)
		return "it has more than 65536 sites";
	if (section->type == STORED_HOST)
		return read_host(section, &metadata->host);
	if (section->type == STORED_TRACEPOINT_FORMAT)
		read_format(section, &metadata->formats);
	else if (section->type == STORED_COUNTERS)
		fields__counters(fields, &metadata->counters);
	else if (section->type == STORED_HANDLED_SITE)
		fields__handled_site(fields, vec__push(&metadata->sites, (struct handled_site){}));
	else if (section->type == STORED_RATE)
		fields__rate(fields, vec__push(&metadata->rates, (struct process_rate){}));
	return NULL;
}

const char *metadata__decode_2(struct metadata *metadata, struct cursor from)
{
	struct section_2 section;

	while (next_section(&from, &section)) {
		const char *problem = read_of_metadata(metadata, &section);

		if (problem || section.body.overrun)
			return problem ?: MALFORMED;
	}
	return from.overrun ? MALFORMED : NULL;
}
