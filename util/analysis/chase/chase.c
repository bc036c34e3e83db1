// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/chase/chase.h"

#include "analysis/chase/guards.h"
#include "analysis/chase/leads.h"
#include "analysis/chase/writer.h"
#include "code/locals.h"
#include "code/source.h"
#include "code/tail-calls.h"
#include "code/unwind.h"
#include "runtimes/frames.h"

/* gcc names only the copy of an inlined destructor that stands alone, and puts that next to it. */
static bool is_deleting_instance(Dwarf_Die *inlined)
{
	Dwarf_Die origin = die__follow(inlined, DW_AT_abstract_origin), next;

	if (origin.addr && !dwarf_siblingof(&origin, &next) &&
	    die__follow(&next, DW_AT_abstract_origin).addr == origin.addr)
		inlined = &next;
	return find_last(die__string(inlined, DW_AT_linkage_name), "D0Ev");
}

/* The destructor that `delete` calls frees its object, at no line that anyone has written. */
static bool is_deleting_destructor(struct symbols *symbols, const struct frame *frame)
{
	u64 address = frame->offset - frame->after_call;
	const struct locals *locals;
	struct placed_image placed;
	struct lines *lines;
	bool is = false;

	if (!frame->inlined)
		return find_last(frame->symbol, "D0Ev");
	if (!strstr(frame->function ?: "", "::~") ||
	    !symbols__place(symbols, frame->module, &placed))
		return false;
	lines = image__enter(placed.image);
	locals = lines ? lines__locals(lines, address) : NULL;
	if (locals)
		is = is_deleting_instance(
			&locals->scopes
				 .at[locals->scopes.at[locals__scope_at(locals, address)].function]
				 .die);
	image__leave(placed.image);
	return is;
}

/* Such a function frees or allocates for everyone. */
static bool only_passes_on(struct symbols *symbols, const struct frame *frame)
{
	const char *name = frame->function ?: "";

	return starts_with_any(name, LIST("operator new", "operator delete")) ||
	       is_any_of(name,
			 LIST("xmalloc", "xcalloc", "xzalloc", "xrealloc", "xfree", "xstrdup")) ||
	       is_deleting_destructor(symbols, frame);
}

/* A library that is given too small a buffer is not to blame, if the program's line is known. */
static const struct frame *find_own(const struct analysis *analysis, const struct stack *stack,
				    bool is_call)
{
	const struct interpreter *interpreter = analysis->scripts.interpreter;
	const struct frame *first = NULL;

	vec__for_each(frame, &stack->frames) {
		if (frame->is_guess)
			break;
		if (frame__is_plumbing(frame) ||
		    (is_call && only_passes_on(analysis->symbols, frame)))
			continue;
		if (frame->role == ROLE_USER && frame->line)
			return frame;
		first = first ?: frame;
		if (frame->line || frame->role == ROLE_USER)
			break;
	}
	/* Where nothing else has a frame, an interpreter is the program. */
	vec__for_each(frame, &stack->frames) {
		if (!first && interpreter && !frame__is_runtime(frame) && interpreter->owns(frame))
			return frame;
	}
	return first;
}

/* With its lines, from the program's own frame on. It is empty if there is no such frame. */
static struct stack own_part(const struct analysis *analysis, const struct stack *plain,
			     bool is_call)
{
	struct stack linked = { .end = plain->end }, full;
	struct hashmap known = {};
	const struct frame *own;
	size_t skipped;

	vec__for_each(frame, &plain->frames)
		vec__push(&linked.frames, *frame);
	stack__add_tail_calls(&linked, &analysis->facts.view, &known);
	symbols__add_source(analysis->symbols, &linked, module__is_runtime, &full);
	hashmap__exit(&known, free);
	vec__exit(&linked.frames);
	vec__for_each(frame, &full.frames)
		frame->role = frame__role(frame);
	own = find_own(analysis, &full, is_call);
	skipped = own ? (size_t)(own - full.frames.at) : full.frames.nr;
	full.frames.nr -= skipped;
	if (own)
		memmove(full.frames.at, own, full.frames.nr * sizeof(*own));
	return full;
}

/* With a frame for it, a function that ended by jumping to the library's @name can be found. */
static void add_callee(const struct view *view, const char *name, struct stack *stack)
{
	struct placed_image placed;
	u64 address;

	vec__for_each(module, &view->space->modules.list) {
		if (starts_with(path__base(module->path), "libsegvmon-heap") &&
		    symbols__place(view->symbols, module, &placed) &&
		    image__find_symbol(placed.image, name, &address) && stack->frames.nr) {
			stack->frames.at->found_by = FOUND_BY_CFI;
			vec__push(&stack->frames, (struct frame){});
			memmove(stack->frames.at + 1, stack->frames.at,
				(stack->frames.nr - 1) * sizeof(struct frame));
			*stack->frames.at = (struct frame){ placed.bias + address };
			view__name(view, stack->frames.at);
			return;
		}
	}
}

/* @callee may be NULL. */
static struct stack stack_of_call(const struct analysis *analysis, const struct logged_free *call,
				  const char *callee)
{
	struct view view = analysis__view(analysis, call->tai);
	struct stack plain = {}, own;

	if (call->regs.known)
		unwind_free(&view, call, &plain);
	if (callee)
		add_callee(&view, callee, &plain);
	own = own_part(analysis, &plain, true);
	vec__exit(&plain.frames);
	return own;
}

/* Takes over @stack. Returns whether it has a frame to blame. */
static bool blame(struct report *report, const struct analysis *analysis, struct stack stack,
		  const char *how)
{
	const struct frame *frame = stack.frames.at;

	if (!stack.frames.nr) {
		vec__exit(&stack.frames);
		return false;
	}
	report->cause.guilty = (struct report_guilty){
		true,
		report__keep(report, frame__label(frame)),
		frame->file,
		frame->line,
		how,
		report__keep(report, source__line(&analysis->symbols->supplier, frame)),
		stack,
	};
	return true;
}

static void add_note(struct report *report, const char *text)
{
	vec__push(&report->cause.evidence.list, text);
}

static bool blame_for_block(struct report *report, const struct analysis *analysis)
{
	struct misuse found = misuse__find(&analysis->facts);
	const struct guarded_block *block = found.block;
	struct report_guilty *guilty = &report->cause.guilty;
	const char *freer;

	if (!found.kind || found.kind == MISUSE_MARGIN || found.is_doubtful)
		return false;
	freer = block->flags & GUARDED_BY_REALLOC ? "realloc" : "free";
	if (found.kind == MISUSE_UNSET)
		blame(report, analysis, stack_of_call(analysis, &block->allocated, NULL), "store");
	else if (found.kind == MISUSE_BOUNDS || (found.kind == MISUSE_FREED && found.writes))
		blame(report, analysis, own_part(analysis, &analysis->stack, false),
		      found.kind == MISUSE_BOUNDS ? "overflow" : "write_after_free");
	else
		blame(report, analysis, stack_of_call(analysis, &block->freed, freer), "free");
	if (!guilty->is_known) {
		add_note(report, "No line is blamed: the stack that was kept has none of the "
				 "program's own frames.");
		return false;
	}
	guilty->block = (struct report_block){ true, block->address, block->size };
	guilty->allocated = stack_of_call(analysis, &block->allocated, NULL);
	guilty->freed = stack_of_call(analysis, &block->freed, freer);
	return true;
}

static bool blame_writer(struct report *report, const struct analysis *analysis)
{
	struct writer_verdict verdict __cleanup(writer_verdict__exit);
	struct report_cause *cause = &report->cause;
	const char *text;

	writer_verdict__init(&verdict, analysis);
	if (!verdict.text)
		return false;
	text = report__printf(report, "%s", verdict.text);
	if (!verdict.offence)
		cause->last_writer = own_part(analysis, &verdict.stack, false);
	if (!verdict.offence || !blame(report, analysis, own_part(analysis, &verdict.stack, false),
				       verdict.offence == OFFENCE_STORE ? "store" : "overflow")) {
		add_note(report, text);
		return false;
	}
	add_note(report, report__printf(report, "What came of it: %s", cause->summary));
	add_note(report, report__printf(report, "A watchpoint on 0x%llx saw the write.",
					analysis->snapshot.chase.watched.address));
	cause->summary = text;
	cause->confidence = "certain";
	if (verdict.offence == OFFENCE_OVERFLOW &&
	    !is_any_of(cause->kind, LIST("abort", "smashed_return")))
		cause->kind = cause__kind(CAUSE_guard_overflow);
	return true;
}

/* _FORTIFY_SOURCE stops the very call. */
static bool blame_checked_call(struct report *report, const struct analysis *analysis)
{
	const char *message = analysis->facts.abort_message;

	return message && starts_with(message, "*** buffer overflow detected") &&
	       blame(report, analysis, own_part(analysis, &analysis->stack, false), "overflow");
}

void report__add_chase(struct report *report, const struct analysis *analysis)
{
	const struct chase_roots *roots = &analysis->snapshot.chase.roots;
	struct report_cause *cause = &report->cause;
	struct misuse found;

	cause->is_chased = roots->flags & RUN_OF_CHASE;
	cause->has_guards = roots->flags & GUARDS_ON;
	if (!analysis->snapshot.nr_ended || blame_for_block(report, analysis) ||
	    blame_writer(report, analysis) || blame_checked_call(report, analysis))
		return;
	found = misuse__find(&analysis->facts);
	cause->has_block = found.kind && !found.is_doubtful;
	if ((roots->flags & GUARDS_MISALIGN) && !cause->has_block)
		add_note(report, "The guards gave blocks less alignment than malloc promises, so "
				 "this crash may not be the program's fault.");
	if (leads__find(cause->plan, analysis))
		cause->lead = report__printf(report, "%s", lead__text(cause->plan).s);
}
