/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For a runtime that writes the stack of the thread that crashed, to a stream or to a log of its
 * own. The recorder keeps an excerpt of that text, and the reader parses it. Both distrust it.
 */
#ifndef SEGVMON_RUNTIMES_WRITTEN_STACK_H
#define SEGVMON_RUNTIMES_WRITTEN_STACK_H

#include "base/strings.h"
#include "runtimes/script.h"

#define MAX_WRITTEN_LINE 2048

struct stack_writer {
	/* Appends the lines of the last stack in @text, if it has one, and no others. */
	void (*excerpt)(const char *text, struct buffer *to);
	/*
	 * Adds the frames and closes @script, if @excerpt is of this crash and not of an earlier
	 * one in the same stream. @native is the stack of the thread that crashed.
	 */
	void (*parse)(struct script *script, const char *excerpt, const struct snapshot *snapshot,
		      const struct stack *native);
	/* Adds the paths that its log may have, the likeliest first. NULL if it keeps none. */
	void (*name_logs)(const struct snapshot *snapshot, struct strings *paths);
	/* For the gaps: where the frames come from, and what to do if a recording lacks them. */
	const char *origin, *remedy;
};

/* These two ask each runtime in turn. A newline ends each path. */
void written_stack__excerpt(const char *text, struct buffer *to);
void written_stack__name_logs(const struct snapshot *snapshot, struct buffer *paths);
/* Whether @native was in @interpreter, or in code that it may have generated. */
bool written_stack__is_expected(const struct interpreter *interpreter,
				const struct snapshot *snapshot, const struct stack *native);
/* Whether @excerpt is of a signal that a thread of @snapshot took. */
bool written_stack__is_of_crash(const char *excerpt, const struct snapshot *snapshot);
/* Gives @script its frames, if @native is the stack of @thread. */
void written_stack__read(struct script *script, const struct snapshot *snapshot,
			 const struct thread *thread, const struct stack *native);

/* For the runtimes. Each takes a pointer to the start of a line. */

/* The start of the next, or the end of the text. */
static inline const char *line__next(const char *line)
{
	line = strchrnul(line, '\n');
	return line + !!*line;
}

/* @part in that line alone, or NULL. */
static inline const char *line__find(const char *line, const char *part)
{
	return memmem(line, strcspn(line, "\n"), part, strlen(part));
}

/* The first from there to @end that begins with @prefix, or NULL. */
const char *line__seek(const char *line, const char *end, const char *prefix);
/* One that is too long, or has lost its end, is replaced by "?". */
void line__copy(const char *line, struct buffer *to);

#endif
