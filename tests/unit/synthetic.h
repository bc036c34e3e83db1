/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds crashes by hand, for hardware that is not here and for faults that cannot be provoked. */
#ifndef SEGVMON_TESTS_UNIT_SYNTHETIC_H
#define SEGVMON_TESTS_UNIT_SYNTHETIC_H

#include "analysis/report/build.h"
#include "arch/x86/regs.h"
#include "code/finder.h"

#define SYNTHETIC_PAGE	4096ULL
#define SYNTHETIC_CODE	0x400000ULL
#define SYNTHETIC_DATA	0x7f0000000000ULL
#define SYNTHETIC_STACK 0x7ffc00000000ULL
#define SYNTHETIC_TAI	1800000000000000000ULL

/* It points into itself, so it must not be moved. */
struct synthetic {
	struct snapshot snapshot; /* for the test to alter */
	struct thread *thread;
	struct delivery *signal;
	struct streamed_faults streamed;
	VEC(void *) kept;

	struct buffer encoded;
	struct search_paths paths;
	struct symbols symbols;
	struct formats formats;
	struct analysis analysis;
	struct report report;
};

/* A single thread, with a page of code, 16 of data and a stack, dies of a read at @address. */
void synthetic__init(struct synthetic *s, const char *code, size_t size, u64 address);
void synthetic__exit(struct synthetic *s);

/* In any order, where nothing is mapped yet. */
void synthetic__map(struct synthetic *s, u64 start, u64 size, u32 flags);
/* Takes a copy of the bytes. */
void synthetic__memory(struct synthetic *s, u64 address, const void *bytes, size_t size);

/* Maps the program in stored/ as its code, and returns the address of @symbol there. */
u64 synthetic__in_sample(struct synthetic *s, const char *symbol);
/* The crash in the current format. Valid until the next call. */
struct record synthetic__record(struct synthetic *s);
/* Encodes it, and reads it back as `report` does. */
const struct report *synthetic__analyze(struct synthetic *s);

/* xorshift64*: the same on every machine. */
u64 next_random(u64 *state);

#endif
