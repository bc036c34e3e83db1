// SPDX-License-Identifier: GPL-2.0-only
/*
 * V8's frames lie on the thread's own stack, linked by frame pointers. A run of them reaches from
 * an exit frame, where JavaScript called native code, to an entry frame, where that had called it.
 */
#include <elf.h>

#include "arch/arch.h"
#include "runtimes/node/heap.h"
#include "runtimes/node/positions.h"
#include "runtimes/node/safepoints.h"

#define MAX_STACK_FRAMES  (4 * MAX_INVOCATIONS)
#define MAX_NATIVE_FRAMES 32 /* that V8 has called without an exit frame */
#define MAX_INLINED_DEPTH 64
#define PROLOGUE_SIZE	  32
#define SITE_SIZE	  16
#define EXIT_SIZE	  4 /* of the call by which optimised code is left */

/* The words of deoptimisation data, from its sites on; and those of each exit, which follow. */
enum { FIRST_EXIT = 1, NR_EAGER, NR_LAZY, EXITS };
enum { EXIT_TRANSLATION = 1, EXIT_RETURN, EXIT_WORDS };

struct decoder {
	struct script *script;
	struct v8_heap heap;
	const struct v8_layout *layout;
	const struct script_source *from;
	u64 anchor; /* in the innermost frame of the run in hand that has been added, or 0 */
};

/* A frame of a function. */
struct activation {
	u64 fp, ip;
	bool has_called; /* so ip is a return address, and V8 has noted where it is */
	u64 shared, code, code_start;
};

static u64 word_at(const struct decoder *d, u64 object, s64 offset)
{
	return v8_heap__word(&d->heap, object, offset);
}

static s64 element(const struct decoder *d, u64 array, s64 index)
{
	return v8_heap__integer(&d->heap, array, ANY_DATA + index * (s64)WORD_SIZE);
}

static u64 pointer_in(const struct decoder *d, u64 array, s64 index)
{
	/* A literal may be a weak pointer, which has one more tag. */
	return word_at(d, array, ANY_DATA + index * (s64)WORD_SIZE) & ~2ULL;
}

static void add_call(struct decoder *d, const struct activation *a, u64 shared, s64 position)
{
	struct script_frame frame;

	if (!v8_heap__describe(&d->heap, shared, position, &frame))
		return;
	script__add_frame(d->script, frame);
	d->anchor = d->anchor ?: a->fp + FRAME_CONTEXT;
}

static struct v8_position position_in(const struct decoder *d, u64 table, s64 offset)
{
	struct buffer bytes __buffer = {};
	bool is_whole = v8_heap__bytes(&d->heap, table, ANY_DATA, &bytes);

	return v8_position__at(d->layout, cursor__of(bytes.data, bytes.size), is_whole, offset);
}

static void add_unoptimised(struct decoder *d, const struct activation *a, s64 offset)
{
	u64 table = word_at(d, word_at(d, a->fp, FRAME_BYTECODE), d->layout->bytecode_positions);

	add_call(d, a, a->shared,
		 a->has_called && offset >= 0 ? position_in(d, table, offset).offset : -1);
}

static s64 interpreted_offset(const struct decoder *d, const struct activation *a)
{
	if ((u32)word_at(d, a->fp, FRAME_OFFSET))
		return -1;
	return v8_heap__integer(&d->heap, a->fp, FRAME_OFFSET) + 1LL - d->layout->bytecode_data;
}

static s64 baseline_offset(const struct decoder *d, const struct activation *a)
{
	struct buffer bytecode __buffer = {}, table __buffer = {};
	const struct v8_layout *l = d->layout;

	if (!v8_heap__bytes(&d->heap, word_at(d, a->code, l->code_data), l->bytecode_data,
			    &bytecode) ||
	    !v8_heap__bytes(&d->heap, word_at(d, a->code, l->code_table), ANY_DATA, &table))
		return -1;
	return v8_bytecode__at(l, cursor__of(bytecode.data, bytecode.size),
			       cursor__of(table.data, table.size), a->ip - a->code_start);
}

/*
 * Where optimised code has got to, or -1. When V8 gives up code that is on the stack, it points
 * the return address at an exit at its end, and the exit's entry may tell what it was.
 */
static s64 optimised_offset(const struct decoder *d, const struct activation *a, u64 data)
{
	s64 offset = (s64)(a->ip - a->code_start), index = d->layout->sites_index;
	s64 first_exit = element(d, data, index + FIRST_EXIT);
	s64 nr = (offset - first_exit) / EXIT_SIZE;

	if (!a->has_called)
		return d->from->has_faulted && offset >= PROLOGUE_SIZE && offset < first_exit ?
			       offset :
			       -1;
	if (offset < first_exit)
		return offset - 1;
	if (nr < element(d, data, index + NR_EAGER) ||
	    nr >= element(d, data, index + NR_EAGER) + element(d, data, index + NR_LAZY))
		return -1;
	offset = element(d, data, index + EXITS + nr * EXIT_WORDS + EXIT_RETURN);
	return offset < first_exit ? offset - 1 : -1;
}

static void add_optimised(struct decoder *d, const struct activation *a, bool has_positions)
{
	const struct v8_layout *l = d->layout;
	u64 data = word_at(d, a->code, l->code_data);
	u64 sites = pointer_in(d, data, l->sites_index);
	u64 literals = pointer_in(d, data, l->literals_index);
	s64 offset = optimised_offset(d, a, data),
	    nr_bytes = v8_heap__integer(&d->heap, sites, ANY_LENGTH - 4);
	struct v8_position at = { -1, -1 };

	if (has_positions && offset >= 0)
		at = position_in(d, word_at(d, a->code, l->code_table), offset);
	for (int i = 0; at.site >= 0 && at.site * SITE_SIZE < nr_bytes && i < MAX_INLINED_DEPTH;
	     i++) {
		s64 site = ANY_DATA + at.site * SITE_SIZE;
		s64 nr = (s32)word_at(d, sites, site + (s64)WORD_SIZE);

		add_call(d, a, nr < 0 ? a->shared : pointer_in(d, literals, nr), at.offset);
		at = v8_position__unpack(word_at(d, sites, site));
	}
	if (at.site >= 0)
		at.offset = -1;
	d->script->lacks_inlined |= at.offset < 0 && (nr_bytes || !word_at(d, sites, 0));
	add_call(d, a, a->shared, at.offset);
}

/* The safepoints follow the instructions. The two sizes share a word. */
static s64 find_exit(const struct decoder *d, const struct activation *a)
{
	u64 sizes = word_at(d, a->code, d->layout->code_size),
	    size = min(sizes >> 32, MAX_TABLE_SIZE);
	u8 *table __free = xzalloc(size + 1);

	size = memory__read(d->from->memory, a->code_start + (u32)sizes, table, size);
	return v8_safepoints__find(cursor__of(table, size), a->ip - a->code_start);
}

/* Returns whether it could. The outermost must be the frame's own function. */
static bool add_translated(struct decoder *d, const struct activation *a)
{
	const struct v8_layout *l = d->layout;
	u64 data = word_at(d, a->code, l->code_data),
	    literals = pointer_in(d, data, l->literals_index);
	s64 exit = a->has_called && l->translation_operands ? find_exit(d, a) : -1;
	struct v8_translated frames[MAX_TRANSLATED];
	struct buffer all __buffer = {};
	size_t nr;

	if (exit < 0 ||
	    exit >= element(d, data, l->sites_index + NR_EAGER) +
			    element(d, data, l->sites_index + NR_LAZY) ||
	    !v8_heap__bytes(&d->heap, pointer_in(d, data, 0), ANY_DATA, &all))
		return false;
	nr = v8_translation__read(
		l, cursor__of(all.data, all.size),
		element(d, data, l->sites_index + EXITS + exit * EXIT_WORDS + EXIT_TRANSLATION),
		frames);
	if (!nr || pointer_in(d, literals, frames->shared) != a->shared)
		return false;
	while (nr--) {
		u64 bytecode = pointer_in(d, pointer_in(d, data, l->literals_index - 1),
					  frames[nr].bytecode);

		add_call(d, a, pointer_in(d, literals, frames[nr].shared),
			 position_in(d, word_at(d, bytecode, l->bytecode_positions),
				     frames[nr].offset)
				 .offset);
	}
	return true;
}

/* As runtimes/node/shapes.c has BPF search. */
static void find_code(const struct decoder *d, struct activation *a)
{
	u64 start = a->ip & -(u64)CODE_ALIGNMENT;

	for (int i = 0; i < CODE_SEARCH; i++, start -= CODE_ALIGNMENT) {
		u64 code = word_at(d, start, STREAM_CODE - d->layout->stream_header);
		u32 size = 0;

		if (v8_heap__type(&d->heap, code) != d->layout->code_type ||
		    word_at(d, code, CODE_START) != start)
			continue;
		memory__read(d->from->memory, code - 1 + d->layout->code_size, &size, sizeof(size));
		a->code = a->ip - start <= size ? code : 0;
		a->code_start = start;
		return;
	}
}

/* A frame that was optimised in a loop still has the interpreter's slots, so its code must tell. */
static void add_function(struct decoder *d, struct activation *a)
{
	const struct v8_layout *l = d->layout;
	bool is_builtin = modules__find(&d->from->snapshot->space.modules, a->ip, d->from->tai);
	u64 kind;

	a->shared = word_at(d, word_at(d, a->fp, FRAME_FUNCTION), l->function_shared);
	if (!is_builtin)
		find_code(d, a);
	kind = word_at(d, a->code, l->code_flags) & CODE_KIND;
	if (!is_builtin && !a->code) {
		d->script->lacks_inlined = true;
		add_call(d, a, a->shared, -1);
	} else if (kind > l->baseline_kind) {
		bool is_maglev = kind == l->baseline_kind + 1U;

		if (!is_maglev || !add_translated(d, a))
			add_optimised(d, a, !is_maglev);
	} else if (v8_heap__type(&d->heap, word_at(d, a->fp, FRAME_BYTECODE)) != l->bytecode_type) {
		add_call(d, a, a->shared, -1);
	} else {
		add_unoptimised(d, a,
				kind == l->baseline_kind ? baseline_offset(d, a) :
							   interpreted_offset(d, a));
	}
}

static bool has_function(const struct decoder *d, u64 fp)
{
	int type = v8_heap__type(&d->heap, word_at(d, fp, FRAME_FUNCTION));

	return word_at(d, fp, FRAME_CONTEXT) & 1 &&
	       (u32)(type - d->layout->function_type) < NR_FUNCTION_TYPES;
}

/* 0 if it has none. */
static u64 marker_of(const struct decoder *d, u64 fp)
{
	u64 word = word_at(d, fp, FRAME_CONTEXT);

	return word < MARKER_LIMIT && !(word & 1) ? word : 0;
}

static void step_out(const struct decoder *d, struct activation *a)
{
	u64 fp = word_at(d, a->fp, 0);

	*a = (struct activation){
		fp > a->fp ? fp : 0,
		host__unsigned(&d->from->snapshot->host, word_at(d, a->fp, FRAME_RETURN)), true
	};
}

static void end_run(struct decoder *d)
{
	if (!d->anchor)
		return;
	vec__last(&d->script->frames)->ends_run = true;
	vec__last(&d->script->frames)->anchor = d->anchor;
	d->anchor = 0;
}

/* Returns whether it got to the outermost entry. */
static bool add_runs(struct decoder *d, struct activation a)
{
	bool is_x86 = d->from->snapshot->host.arch->machine == EM_X86_64;

	for (int i = 0; a.fp && i < MAX_STACK_FRAMES && d->script->frames.nr < MAX_INVOCATIONS;
	     i++) {
		u64 marker = marker_of(d, a.fp);

		if (marker == ENTRY_MARKER || marker == CONSTRUCT_ENTRY_MARKER) {
			end_run(d);
			if (!memory__read_word(d->from->memory,
					       a.fp + (is_x86 ? ENTRY_NEXT_X86 : ENTRY_NEXT_ARM64),
					       &a.fp))
				return false;
			if (!a.fp)
				return true;
			if (!marker_of(d, a.fp))
				return false;
			continue;
		}
		if (!marker && !has_function(d, a.fp))
			return false;
		if (!marker)
			add_function(d, &a);
		step_out(d, &a);
	}
	return false;
}

static u64 find_isolate(const struct decoder *d)
{
	const struct pthread_layout *pthread = d->from->pthread;
	u64 locals = d->from->roots.thread_pointer + pthread->locals;

	for (u32 i = 0; i < pthread->nr_locals; i++) {
		u64 isolate = word_at(d, locals, i * (s64)WORD_SIZE);

		if (isolate && word_at(d, isolate, ISOLATE_SELF) == isolate &&
		    word_at(d, isolate, d->layout->first_entry) - d->from->roots.sp < GiB)
			return isolate;
	}
	return 0;
}

/* With no exit frame, the thread is in JavaScript, or in a C function that that calls directly. */
static struct activation find_innermost(const struct decoder *d, u64 isolate)
{
	struct activation a = { word_at(d, isolate, d->layout->exit_frame) };

	if (a.fp)
		return marker_of(d, a.fp) ? a : (struct activation){};
	a = (struct activation){ d->from->roots.fp, d->from->roots.ip };
	for (int i = 0; i < MAX_NATIVE_FRAMES && !marker_of(d, a.fp) && !has_function(d, a.fp); i++)
		step_out(d, &a);
	return a;
}

void node__read(struct script *script, const struct script_source *from)
{
	const struct v8_layout *layout = v8_layout__of(from->version);
	struct decoder d = { script, { layout, from }, layout, from };
	u64 isolate = find_isolate(&d);

	if (!isolate)
		return;
	script->is_cut = !add_runs(&d, find_innermost(&d, isolate)) && script->frames.nr;
	end_run(&d);
	v8_heap__exit(&d.heap);
}
