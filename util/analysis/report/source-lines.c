// SPDX-License-Identifier: GPL-2.0-only
/* The source of a report's frames, and the lines around those that matter most. */
#include "analysis/report/build.h"
#include "code/source.h"
#include "runtimes/frames.h"

#define CONTEXT	   3
#define MAX_QUOTED 128
#define MAX_FILES  32

struct quoter {
	struct report *report;
	const struct supplier *supplier;
	struct hashmap files; /* their text; empty for one that is withheld */
	size_t nr_frames;
};

static const char *text_of(struct quoter *q, const struct frame *frame)
{
	u64 key = hash_string(module__identity(frame->module), frame->file);

	if (!hashmap__get(&q->files, key) && q->files.nr < MAX_FILES)
		hashmap__put(&q->files, key, source__read(q->supplier, frame) ?: xstrdup(""));
	return hashmap__get(&q->files, key) ?: "";
}

static void quote(struct quoter *q, const struct frame *frame, u32 context)
{
	const char *text;

	if (!frame || !frame->module || !frame->file || !frame->line ||
	    q->nr_frames == MAX_QUOTED ||
	    (!context && report__find_source(q->report, frame->file, frame->line)))
		return;
	text = text_of(q, frame);
	q->nr_frames += !!*text;
	for (u32 line = frame->line - min(context, frame->line - 1);
	     *text && line <= frame->line + context; line++) {
		char *copy = source__copy_line(text, line, true);

		if (!copy)
			break;
		vec__push(&q->report->source_lines,
			  (struct report_source_line){ frame->file, report__keep(q->report, copy),
						       line });
	}
}

static void quote_stack(struct quoter *q, const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (!frame__is_plumbing(frame))
			quote(q, frame, 0);
	}
}

void report__add_source_lines(struct report *report, const struct analysis *analysis)
{
	const struct report_cause *cause = &report->cause;
	struct quoter q = { report, &analysis->symbols->supplier };

	if (report->stack.frames.nr)
		quote(&q, stack__headline(&report->stack, NULL), CONTEXT);
	vec__for_each(frame, &cause->guilty.stack.frames) {
		if (frame->line == cause->guilty.line && frame->file == cause->guilty.file) {
			quote(&q, frame, CONTEXT);
			break;
		}
	}
	quote_stack(&q, &cause->culprit.stack);
	quote_stack(&q, &cause->guilty.stack);
	quote_stack(&q, &cause->guilty.allocated);
	quote_stack(&q, &cause->guilty.freed);
	quote_stack(&q, &cause->last_writer);
	vec__for_each(related, &report->related)
		quote_stack(&q, &related->stack);
	vec__for_each(thread, &report->threads)
		quote_stack(&q, &thread->stack);
	vec__for_each(goroutine, &report->goroutines)
		quote_stack(&q, &goroutine->stack);
	hashmap__exit(&q.files, free);
}
