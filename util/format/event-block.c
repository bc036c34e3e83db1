// SPDX-License-Identifier: GPL-2.0-only
#include "format/event-block.h"

#include <elf.h>

#include "arch/arch.h"
#include "format/format.h"
#include "format/sections.h"
#include "format/versions.h"

#define BLOCK_BYTES MiB

void block_writer__exit(struct block_writer *writer)
{
	buffer__exit(&writer->times);
	buffer__exit(&writer->rest);
	buffer__exit(&writer->module);
	buffer__exit(&writer->packed);
	vec__exit(&writer->threads);
	hashmap__exit(&writer->by_tid, NULL);
}

static bool is_thread_of(const struct block_writer *writer, size_t index, const struct event *event)
{
	const struct block_thread *thread;

	if (index >= writer->threads.nr)
		return false;
	thread = &writer->threads.at[index];
	return thread->tid == event->tid && thread->pid == event->pid &&
	       !memcmp(thread->comm, event->comm, COMM_LEN);
}

/* Writes the thread's number, and on its first use who it is. */
static struct block_thread *add_thread(struct block_writer *writer, const struct event *event)
{
	size_t index = writer->last_thread;
	struct block_thread *thread;

	if (!is_thread_of(writer, index, event))
		index = (size_t)hashmap__get(&writer->by_tid, event->tid) - 1;
	if (is_thread_of(writer, index, event)) {
		writer->last_thread = index;
		buffer__add_varint(&writer->rest, index);
		return &writer->threads.at[index];
	}
	writer->last_thread = writer->threads.nr;
	thread = vec__push(&writer->threads,
			   (struct block_thread){ .pid = event->pid, .tid = event->tid });
	memcpy(thread->comm, event->comm, COMM_LEN);
	hashmap__remove(&writer->by_tid, event->tid);
	hashmap__put(&writer->by_tid, event->tid, (void *)writer->threads.nr);
	buffer__add_varint(&writer->rest, writer->last_thread);
	buffer__add(&writer->rest, thread, offsetof(struct block_thread, last_fault));
	return thread;
}

void block_writer__add(struct block_writer *writer, const struct event *event)
{
	struct block_thread *thread = add_thread(writer, event);
	struct event_words words = event__to_words(event);

	if (!writer->nr++)
		writer->first_tai = writer->last_tai = event->tai;
	buffer__add_varint(&writer->times, event->tai - writer->last_tai);
	writer->last_tai = event->tai;
	buffer__add_varint(&writer->rest, event->type);
	buffer__add_varint(&writer->rest, event->cpu);
	if (event->type == EVENT_FAULT) {
		for (int i = 0; i < EVENT_WORDS; i++) {
			buffer__add_varint(&writer->rest,
					   zigzag(words.at[i] - thread->last_fault[i]));
			thread->last_fault[i] = words.at[i];
		}
		writer->nr_faults++;
		return;
	}
	if (event->type == EVENT_MODULE) {
		writer->module.size = 0;
		fields__module(&(struct fields){ .to = &writer->module }, (void *)event->module);
		words.data = cursor__of(writer->module.data, writer->module.size);
	}
	for (int i = 0; i < EVENT_WORDS; i++)
		buffer__add_varint(&writer->rest, words.at[i]);
	fields__bytes(&(struct fields){ .to = &writer->rest }, &words.data);
}

bool block_writer__is_full(const struct block_writer *writer)
{
	return writer->nr >= BLOCK_EVENTS || writer->rest.size >= BLOCK_BYTES;
}

struct record block_writer__finish(struct block_writer *writer, const struct host *host)
{
	struct record record = {
		.type = RECORD_EVENTS,
		.version = FORMAT_VERSION,
		.nr_faults = writer->nr_faults,
		.first_tai = writer->first_tai,
		.tai = writer->last_tai,
	};

	writer->packed.size = 0;
	buffer__add_varint(&writer->packed, host->arch->machine);
	buffer__add_varint(&writer->packed, writer->times.size);
	buffer__add(&writer->packed, writer->times.data, writer->times.size);
	buffer__add(&writer->packed, writer->rest.data, writer->rest.size);
	record.data = writer->packed.data;
	record.size = writer->packed.size;

	writer->times.size = writer->rest.size = writer->threads.nr = 0;
	writer->nr = writer->nr_faults = 0;
	hashmap__exit(&writer->by_tid, NULL);
	return record;
}

void block_reader__init(struct block_reader *reader, const struct record *record)
{
	*reader = (struct block_reader){
		.version = record->version,
		.rest = cursor__of(record->data, record->size),
		.tai = record->first_tai,
	};
	reader->arch = arch__find(record->version == 1 ? EM_X86_64 : cursor__varint(&reader->rest));
	if (reader->arch)
		reader->times = cursor__slice(&reader->rest, cursor__varint(&reader->rest));
	else
		reader->rest.overrun = true;
}

void block_reader__exit(struct block_reader *reader)
{
	vec__exit(&reader->threads);
}

static struct block_thread *read_thread(struct block_reader *reader)
{
	u64 index = cursor__varint(&reader->rest);
	struct block_thread thread = {};

	if (index < reader->threads.nr)
		return &reader->threads.at[index];
	if (index > reader->threads.nr || index >= BLOCK_EVENTS) {
		reader->rest.overrun = true;
		return NULL;
	}
	cursor__copy(&reader->rest, &thread, offsetof(struct block_thread, last_fault));
	thread.comm[COMM_LEN - 1] = '\0';
	return vec__push(&reader->threads, thread);
}

static void read_module(struct block_reader *reader, struct event *event, struct cursor data)
{
	if (reader->version == 1)
		module__decode_1(&reader->module, &data);
	else
		fields__module(&(struct fields){ .from = &data }, &reader->module);
	reader->rest.overrun |= data.overrun;
	event->module = &reader->module;
}

bool block_reader__next(struct block_reader *reader, struct event *event)
{
	struct block_thread *thread = reader->times.left ? read_thread(reader) : NULL;
	struct cursor *rest = &reader->rest;
	struct event_words words = {};

	if (!thread)
		return false;
	reader->tai += cursor__varint(&reader->times);
	event->tai = reader->tai;
	event->pid = thread->pid;
	event->tid = thread->tid;
	memcpy(event->comm, thread->comm, COMM_LEN);
	event->type = cursor__varint(rest);
	event->cpu = cursor__varint(rest);
	for (int i = 0; i < EVENT_WORDS; i++) {
		words.at[i] = cursor__varint(rest);
		if (event->type == EVENT_FAULT)
			words.at[i] = thread->last_fault[i] += unzigzag(words.at[i]);
	}
	if (event->type != EVENT_FAULT)
		words.data = cursor__slice(rest, cursor__varint(rest));
	event__from_words(event, &words);
	if (event->type == EVENT_FAULT)
		event->fault.kind = reader->arch->describe_fault(event->fault.code);
	else if (event->type == EVENT_MODULE)
		read_module(reader, event, words.data);
	return !block_reader__is_malformed(reader);
}

bool block_reader__is_malformed(const struct block_reader *reader)
{
	return reader->times.overrun || reader->rest.overrun;
}
