/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Packs a run of events into one self-contained record. The times, which are
 * noise, go in one column and all else, which repeats, in another.
 */
#ifndef SEGVMON_FORMAT_EVENT_BLOCK_H
#define SEGVMON_FORMAT_EVENT_BLOCK_H

#include "base/buffer.h"
#include "base/hashmap.h"
#include "base/vec.h"
#include "format/event-words.h"
#include "model/host.h"
#include "model/record.h"

#define BLOCK_EVENTS 16384

struct block_thread {
	u32 pid, tid;
	char comm[COMM_LEN];
	u64 last_fault[EVENT_WORDS]; /* a fault is stored as its difference from this */
};

/* All zeros is empty. */
struct block_writer {
	struct buffer times, rest, module, packed;
	VEC(struct block_thread) threads;
	struct hashmap by_tid; /* to the index in threads, plus 1 */
	size_t last_thread;
	u64 first_tai, last_tai;
	u32 nr, nr_faults;
};

void block_writer__exit(struct block_writer *writer);
/* An event older than the one before must go into a new block. */
void block_writer__add(struct block_writer *writer, const struct event *event);
bool block_writer__is_full(const struct block_writer *writer);
/* Empties the writer. The record is valid until the next call. */
struct record block_writer__finish(struct block_writer *writer, const struct host *host);

struct block_reader {
	const struct arch *arch;
	u16 version;
	struct cursor times, rest;
	struct module module; /* of the last event that had one */
	VEC(struct block_thread) threads;
	u64 tai;
};

/* The record's data must outlive the reader. An event is valid until the next. */
void block_reader__init(struct block_reader *reader, const struct record *record);
void block_reader__exit(struct block_reader *reader);
/* False at the end, or where the block stops making sense. */
bool block_reader__next(struct block_reader *reader, struct event *event);
bool block_reader__is_malformed(const struct block_reader *reader);

#endif
