/* SPDX-License-Identifier: GPL-2.0-only */
/* Pushes what a crash has beyond the crashed thread's own evidence. */
#ifndef SEGVMON_BPF_SKEL_CONTEXT_BPF_H
#define SEGVMON_BPF_SKEL_CONTEXT_BPF_H

#include "exception.bpf.h"
#include "goroutines.bpf.h"
#include "streams.bpf.h"
#include "surroundings.bpf.h"
#include "threads.bpf.h"

#define EXCEPTION_PAGES 96 /* to try */

#define STREAM_PARTS (1 + OUTPUT_PIECES)

enum { PART_SURROUNDINGS, PART_DIRECTORY, PART_ARGUMENTS, PART_STREAMS };

static long part_step(u32 part, struct capture_loop *loop)
{
	struct scratch *s = loop->s;
	u32 fd = part < PART_STREAMS + STREAM_PARTS ? STDERR_FILENO : STDOUT_FILENO;
	u32 piece = (part - PART_STREAMS) % STREAM_PARTS;
	u16 type = SECTION_OUTPUT;
	int size = 0;

	s->out.section.scope = SCOPE_VICTIM;
	if (part == PART_SURROUNDINGS) {
		type = SECTION_SURROUNDINGS;
		size = write_surroundings(&s->out);
	} else if (part == PART_DIRECTORY) {
		type = SECTION_DIRECTORY;
		size = write_directory(&s->out, &s->path);
	} else if (part == PART_ARGUMENTS) {
		type = SECTION_ARGUMENTS;
		size = write_arguments(&s->out);
	} else if (!piece) {
		type = SECTION_STREAM;
		size = write_stream(&s->out, &s->path, fd, s->list.nr_written);
	} else if (config.stack_size) {
		size = write_output_piece(&s->out, fd, piece - 1);
	}
	if (size > 0)
		push_evidence(loop->ctx, &s->out, type, size);
	return 0;
}

/* Roughly in order of worth. @abort_sp is where the thread aborted, or 0. */
static __always_inline void push_context(void *ctx, struct scratch *s, u64 abort_sp)
{
	struct capture_loop loop = { ctx, s };

	bpf_loop(PART_STREAMS + 2 * STREAM_PARTS, part_step, &loop, 0);

	s->out.section.scope = SCOPE_VICTIM;
	plan_begin(&s->plan);
	if (abort_sp)
		plan_exceptions(&s->plan, abort_sp);
	push_planned_memory(ctx, &s->out, &s->plan, EXCEPTION_PAGES);

	s->out.section.scope = SCOPE_DEEP_STACK;
	plan_begin(&s->plan);
	plan_range(&s->plan, s->rest_of_stack.start, s->rest_of_stack.end, config.deep_stack_size);
	push_planned_memory(ctx, &s->out, &s->plan, 2 * config.deep_stack_size / PIECE_BYTES);
}

#endif
