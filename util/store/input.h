/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads any number of recordings and cores as one. Files are indexed first, so that their
 * records can be visited in order of time; a lone pipe is taken as it comes.
 * A record that the input has twice is given once.
 */
#ifndef SEGVMON_STORE_INPUT_H
#define SEGVMON_STORE_INPUT_H

#include "base/vec.h"
#include "store/reader.h"
#include "store/repeats.h"
#include "store/core-input.h"

struct input_entry {
	u64 offset;
	u64 first_tai, tai;
	u64 shift; /* added to its times, it undoes the clock's backward steps */
	u32 run; /* equal for the records of one run of the recorder */
	u32 file, nr_faults;
	u8 type, flags;
};

struct input_file {
	char *path;
	int fd; /* -1 while closed */
	bool pinned; /* it cannot be opened again by name */
};

struct input {
	VEC(struct input_file) files;
	VEC(struct input_entry) entries; /* in the order written, until sorted */
	size_t next, nr_open;
	struct reader stream;
	bool streaming;
	bool is_own; /* from our recorder, which repeats nothing and may run for ever */
	struct repeats repeats;
	struct codec codec;
	struct buffer frame, unpacked;
	u64 nr_damaged;
	u64 nr_cut_short;
	u64 nr_faults; /* in the records seen so far, which for files is all */
	bool failed; /* something could not be read at all */
};

/*
 * @paths are files, directories or "-". With @may_stream false, a pipe is copied
 * to a temporary file. Problems are logged and counted. It fails if there is
 * nothing to read; either way, call input__close().
 */
int input__open(struct input *input, const char *const *paths, size_t nr, bool may_stream,
		struct core_converter converter);
/* Reads a pipe that may be non-blocking. Takes over @fd. */
void input__open_stream(struct input *input, int fd, const char *name);
/* The same from our own recorder, which may end before it has sent anything. */
void input__open_own(struct input *input, int fd);
void input__close(struct input *input);

/* Headers first, then by the time of the last, or the first, thing in each record. */
void input__sort(struct input *input, bool by_first);

#define RECORD_BIT(type) (1U << (type))

static inline bool record_types__have(u32 types, u8 type)
{
	return type < 32 && (types & RECORD_BIT(type));
}

/*
 * The next record with a type in @types, valid until the next call. Returns 1, 0 at
 * the end, or -EAGAIN. Unless streaming, setting input->next starts over.
 */
int input__next(struct input *input, u32 types, struct record *record);
/* Leaves that record out of later passes, so that its damage is counted once. */
void input__forget_last(struct input *input);
/* Whether a pipe has given more than has been taken. */
bool input__has_more(const struct input *input);
/* Reads an entry's record, with its data in @to. */
bool input__load(struct input *input, const struct input_entry *entry, struct buffer *to,
		 struct record *record);
/* Says that an intact record made no sense, and counts it as damage. */
void input__reject(struct input *input, const char *why);

u64 input__count_damage(const struct input *input);
/* 1 if anything was unreadable or damaged, else 0. */
int input__exit_status(const struct input *input);

#endif
