/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Explains crashes and names addresses. The work is done in the sandbox, so nothing that
 * a traced program made is parsed with the caller's privileges. All zeros is ready.
 */
#ifndef SEGVMON_READ_ANALYZER_H
#define SEGVMON_READ_ANALYZER_H

#include "format/tracepoint-layout.h"
#include "read/broker.h"
#include "read/known-identities.h"

struct analyzer {
	struct broker broker;
	bool retry_missing; /* binaries may turn up, as when the recorder is still copying them */
	bool scrub; /* no head or rendering is to have a value in it */
	bool reexamine; /* go by the evidence, even where a report is stored with it */
	bool wants_fingerprints; /* so a record must get that of the last whole one */
	u64 held, held_since; /* the crash that the child has, and its count of deaths then */
	u64 last_serial;
	struct known_identities identities;
	struct hashmap places, functions; /* the names that have been given */
};

/* One crash on its way through. The caller sets the record, and zeroes the rest. */
struct crash {
	const struct record *record;
	struct streamed_faults streamed; /* call crash__restart() after changing them */
	struct report_head head;
	struct identity known;
	u64 serial;
};

void analyzer__exit(struct analyzer *analyzer);
/* Fills in the head, as far as @depth. If it fails, the head says why. */
int analyzer__analyze(struct analyzer *analyzer, struct crash *crash, enum depth depth);
/* Appends a crash that has been examined for its cause to @to. It fails likewise. */
int analyzer__render(struct analyzer *analyzer, struct crash *crash, const struct rendering *how,
		     struct buffer *to);
/* Of such a crash; 0 if it has none. It takes DWARF, and so is not in the head. */
u64 analyzer__fingerprint(struct analyzer *analyzer, struct crash *crash);
/*
 * Puts in @data the record of the process whose memory is behind @fd. @outline is its record
 * without the memory, or for a core NULL. *@why lasts until the next call.
 */
int analyzer__collect(struct analyzer *analyzer, const struct dump_request *request, int fd,
		      const struct buffer *outline, struct buffer *data, const char **why);
/* Lets go of every binary. */
void analyzer__close_files(struct analyzer *analyzer);

/* The names that it gives last as long as the analyzer. */
struct namer analyzer__namer(struct analyzer *analyzer);
/* Its argument is the analyzer. */
layout_parser analyzer__parse_layout;

static inline void crash__restart(struct crash *crash)
{
	crash->serial = 0;
}

static inline void crash__exit(struct crash *crash)
{
	streamed_faults__exit(&crash->streamed);
}

#endif
