/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds bundles by hand, for hardware that is not here and for faults that cannot be provoked. */
#ifndef SEGVMON_TESTS_UNIT_SYNTHETIC_H
#define SEGVMON_TESTS_UNIT_SYNTHETIC_H

#include "analysis/incident.h"

#define SYNTHETIC_CODE	0x400000ULL
#define SYNTHETIC_DATA	0x7f0000000000ULL
#define SYNTHETIC_STACK 0x7ffc00000000ULL
#define SYNTHETIC_TAI	1800000000000000000ULL

struct synthetic {
	struct host host;
	struct victim victim;
	struct signal signal;
	struct buffer after_signal, sections;
	struct buffer bundle;
	struct analyzer analyzer;
	struct incident incident;
};

/* A single thread, with a page of code, 16 of data and a stack, dies of a read at @address. */
void synthetic__init(struct synthetic *s, const char *code, size_t size, u64 address);
void synthetic__exit(struct synthetic *s);

/* In order of address, above the stack. */
void synthetic__map(struct synthetic *s, u64 start, u64 size, u32 flags);
void synthetic__memory(struct synthetic *s, u64 address, const void *bytes, size_t size);
void synthetic__add(struct synthetic *s, enum section_type type, const void *payload, size_t size);

const struct buffer *synthetic__bundle(struct synthetic *s);
/* All three steps. */
const struct incident *synthetic__analyze(struct synthetic *s);

/* xorshift64*: the same on every machine. */
u64 next_random(u64 *state);

#endif
