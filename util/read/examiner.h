/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Explains bundles and names addresses. The work is done in the sandbox, so nothing that
 * a traced program made is parsed with the caller's privileges. All zeros is ready.
 */
#ifndef SEGVMON_READ_EXAMINER_H
#define SEGVMON_READ_EXAMINER_H

#include "analysis/layout.h"
#include "read/broker.h"
#include "read/precedents.h"

struct examiner {
	struct broker broker;
	bool retry_missing; /* binaries may turn up, as when the recorder is still copying them */
	bool scrub; /* no digest or rendering is to have a value in it */
	bool reexamine; /* go by the evidence, even where a report is stored with it */
	bool wants_fingerprints; /* so a record must get that of its precedent */
	u64 held, held_since; /* the examination that the child has, and its count of deaths then */
	u64 last_serial;
	struct precedents precedents;
	struct hashmap places, functions; /* the names that have been given */
};

/* One bundle on its way through. The caller sets the record, and zeroes the rest. */
struct examination {
	const struct record *record;
	struct streamed_faults streamed; /* call examination__restart() after changing them */
	struct digest digest;
	struct precedent precedent;
	u64 serial;
};

void examiner__exit(struct examiner *examiner);
/* Fills in the digest, as far as @depth. Returns NULL, or what is wrong with the bundle. */
const char *examiner__examine(struct examiner *examiner, struct examination *examination,
			      enum depth depth);
/* Appends a crash that has been examined for its cause to @to. Returns NULL or what went wrong. */
const char *examiner__render(struct examiner *examiner, struct examination *examination,
			     const struct rendering *how, struct buffer *to);
/* Of such a crash; 0 if it has none. It takes DWARF, and so is not in the digest. */
u64 examiner__fingerprint(struct examiner *examiner, struct examination *examination);
/* Lets go of every binary. */
void examiner__close_files(struct examiner *examiner);

/* The names that it gives last as long as the examiner. */
struct namer examiner__namer(struct examiner *examiner);
/* Its argument is the examiner. */
layout_parser examiner__parse_layout;

static inline void examination__restart(struct examination *examination)
{
	examination->serial = 0;
}

static inline void examination__exit(struct examination *examination)
{
	streamed_faults__exit(&examination->streamed);
}

#endif
