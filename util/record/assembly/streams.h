/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Puts together the end of a crashed process's standard error, from wherever that led; or if
 * there is nothing in it, of its standard output.
 */
#ifndef SEGVMON_RECORD_ASSEMBLY_STREAMS_H
#define SEGVMON_RECORD_ASSEMBLY_STREAMS_H

#include "bpf_skel/context-samples.h"
#include "record/assembly/binaries.h"
#include "record/assembly/journal.h"

struct stream {
	struct tail_request tail; /* but for its end, only of a file */
	struct buffer text;
	struct buffer earlier; /* of a pipe; no last words unless its last buffer comes too */
	bool is_condensed;
	bool is_written_pipe; /* and so may lead to a container's log */
	u8 init_fds; /* as in struct stream_head */
	char *path; /* of a file whose tail is still to be read; or NULL */
	enum { JOURNAL_UNWANTED, JOURNAL_WANTED, JOURNAL_ASKED } journal;
	u64 since; /* monotonic: when it came to be wanted */
};

/* All zeros is empty. */
struct streams {
	struct stream error, output;
	bool is_at_output; /* the sections that come are of that */
};

void streams__exit(struct streams *streams);
/* Takes a SECTION_STREAM, then its SECTION_OUTPUTs. */
void streams__add(struct streams *streams, const struct section *section);
/*
 * Moves a question to the journal along, about a process that started at UTC @start. Returns
 * whether to wait for the answer; with @give_up it takes what there is, and never does.
 */
bool streams__await(struct streams *streams, struct journal *journal, u32 pid, u64 start,
		    bool give_up);
/* The one that has the last words. If it has a path, that is known only once it has been read. */
struct stream *streams__choose(struct streams *streams);
/* The result points into @streams. */
struct last_words streams__last_words(struct streams *streams);

/* The two ends of the errand for a file's tail. @root may be NULL, and so may @reply. */
bool stream__ask(const struct stream *stream, const struct root *root, int channel);
void stream__take_tail(struct stream *stream, const struct buffer *reply);

#endif
