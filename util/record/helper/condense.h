/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes last words of the end of a stream: the process's own, short, and with their headline. */
#ifndef SEGVMON_RECORD_HELPER_CONDENSE_H
#define SEGVMON_RECORD_HELPER_CONDENSE_H

#include "base/buffer.h"
#include "model/context.h"

/* How far back in a file a headline is looked for. */
#define LONGEST_DUMP (4 * MiB)

/* What is known about some bytes of a stream. */
struct stream_end {
	enum stream_kind kind;
	u32 flags; /* enum last_words_flag */
	u64 nr_written; /* by the process, to any file */
	u32 is_cut; /* they may begin in the middle of a line */
};

/*
 * Changes @text in place, and end->flags with it. Of a standard output that is no text, none stays.
 * If a runtime wrote its stack there, a NUL and an excerpt of that follow the last words.
 */
void stream_end__condense(struct stream_end *end, struct buffer *text);
/* The length of the longest end of @older with which @newer begins. */
size_t text_overlap(const struct buffer *older, const struct buffer *newer);

#endif
