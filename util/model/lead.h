/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What to guard or watch in the next run, and the one word that spells it. The preloaded library
 * has this code too, so it allocates nothing.
 */
#ifndef SEGVMON_MODEL_LEAD_H
#define SEGVMON_MODEL_LEAD_H

#include "base/types.h"

#define LEAD_VARIABLE "SEGVMON_CHASE"
#define LEAD_LENGTH   160
#define MAX_LEADS     4
#define ANY_SIZE      (~0ULL)
#define FULL_RATE     (~0ULL)

enum lead_kind {
	LEAD_NONE,
	LEAD_GUARD, /* a guard page behind each block */
	LEAD_FRONT, /* one before it */
	LEAD_WATCH,
};

/* A setting that is 0 has its default. */
struct lead {
	enum lead_kind kind;

	u64 least, most; /* the sizes that the program asks for */
	u64 align;
	u64 rate; /* blocks a second */
	u64 memory; /* in MiB */
	u64 others; /* 1 to guard other sizes too, at the default rate */

	char base[64]; /* "exe", "heap", "stack", a library's name, or empty */
	u64 offset; /* of the word from that; it may wrap */
	u64 address; /* of the word in the run that gave the lead. It is not spelt. */
};

struct lead_text {
	char s[LEAD_LENGTH];
};

bool lead__parse(struct lead *lead, const char *text);
struct lead_text lead__text(const struct lead *lead);
/* Whether a file's name can stand as a base. */
bool lead__can_name(const char *name);

static inline bool lead__guards(const struct lead *lead)
{
	return lead->kind == LEAD_GUARD || lead->kind == LEAD_FRONT;
}

static inline struct lead lead__of_all(enum lead_kind kind)
{
	return (struct lead){ kind, 0, ANY_SIZE };
}

#endif
