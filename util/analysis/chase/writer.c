// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/chase/writer.h"

#include "analysis/chase/leads.h"
#include "analysis/chase/reads.h"
#include "analysis/chase/stores.h"
#include "base/text.h"
#include "code/slice/sliced-frame.h"
#include "code/tail-calls.h"
#include "code/unwind.h"
#include "runtimes/frames.h"

struct trial {
	const struct facts *f;
	const struct watched_word *watched;
	struct damaged_word word;
	struct writer_stack writer;
	struct target target;
	struct writer_verdict *verdict;
};

#define convict(t, kind, ...) \
	((t)->verdict->offence = (kind), (t)->verdict->text = xasprintf(__VA_ARGS__))

static char *describe_extent(const struct extent *extent)
{
	char *function __free = extent->frame ? frame__label(extent->frame) : NULL;

	return function ? xasprintf("a %llu-byte variable of %s", extent->size, function) :
			  xasprintf("%s (%s)", extent->name,
				    count_text(extent->size, "byte", "bytes").s);
}

static const char *name_of_word(const struct trial *t)
{
	const char *name;

	if (t->word.role == WORD_OF_FRAME)
		return t->f->abort_message ? "a frame's canary" : "a return address";
	if (t->word.role == WORD_OF_ALLOCATOR)
		return "the allocator's own data";
	name = t->f->provenance.links->source ?: t->f->provenance.links->expression;
	return name ?: "the bad value";
}

/*
 * Code for a[i - 1] counts from before its array, and code that fills backwards from behind it.
 * Neither can be so of a lone word, or of a pointer that libc was given.
 */
static bool judge_overflow(struct trial *t)
{
	const struct extent *meant = &t->target.extent;
	struct extent hit = writer_stack__extent_at(&t->writer, t->word.address);
	bool is_past = t->word.address >= meant->start + meant->size;
	bool is_lone = t->word.role || (hit.size && hit.size <= WORD_SIZE);
	char *name __free = NULL;

	if (!meant->size || !t->target.moves_on ||
	    (!is_past && t->word.address + WORD_SIZE > meant->start))
		return false;
	if (!is_lone && !t->target.is_of_libc &&
	    (t->target.pointer != meant->start || meant->size <= WORD_SIZE ||
	     (!is_past && (!hit.size || hit.start + hit.size == meant->start))))
		return false;
	name = describe_extent(meant);
	return convict(t, OFFENCE_OVERFLOW, "Buffer %s: a write %s of %s has replaced %s.",
		       is_past ? "overflow" : "underflow",
		       is_past ? "past the end" : "before the start", name, name_of_word(t));
}

/* The crash shows text that runs from an array in a struct over a later member. */
static bool judge_member(struct trial *t)
{
	const struct overflow *overflow = &t->f->origin.overflow;
	const struct heap_roots *roots = &t->f->snapshot->heap.roots;
	/* Or the text might be the new owner's. */
	bool is_first_owners = overflow->storage.kind == STORAGE_BLOCK &&
			       (roots->log_flags & FREE_LOG_KEPT) && !t->f->heap.recycled;

	if (!overflow->storage.size || !overflow->member || overflow->may_begin_earlier ||
	    (overflow->storage.kind != STORAGE_GLOBAL && !is_first_owners) ||
	    (t->target.is_of_libc ? t->target.may_copy_whole : !t->target.is_bytewise))
		return false;
	return convict(
		t, OFFENCE_OVERFLOW,
		"Buffer overflow: a write past the end of an array in a struct has replaced %s.",
		name_of_word(t));
}

static bool judge_frame(struct trial *t)
{
	const struct frame *owner = writer_stack__frame_at(&t->writer, t->word.address);
	const struct frame *first = t->writer.stack->frames.at;
	bool is_known_write = t->target.moves_on || (owner != first && !frame__is_runtime(first));

	/* A call or a push has made it, or no frame had it yet. */
	if (!frame__is_runtime(first) && !t->writer.is_at_store)
		return false;
	if (t->watched->tid == t->f->thread->tid && t->word.address <= first->sp && owner != first)
		return false;
	/* After a frame pointer has been replaced, a return may take its address from anywhere. */
	if (t->word.role == WORD_OF_FRAME ?
		    writer_stack__extent_at(&t->writer, t->word.address).size ||
			    (!is_known_write && !t->target.is_in_loop &&
			     t->word.address <= first->sp) :
		    !owner || !is_known_write ||
			    !writer_stack__is_private(&t->writer, owner, t->word.address))
		return false;
	if (t->target.moves_on || t->target.is_in_loop || frame__is_runtime(first))
		return convict(t, OFFENCE_OVERFLOW,
			       "Buffer overflow: a write has run over %s, on the stack.",
			       name_of_word(t));
	return convict(
		t, OFFENCE_STORE,
		"Stray store: a write has replaced %s, in a frame that gave out no pointer to "
		"that word. It may have been meant for a frame that has ended.",
		name_of_word(t));
}

/* Linked statically, the allocator's functions can be told only by their names. */
static bool may_be_allocator(const struct frame *frame)
{
	return frame__is_runtime(frame) ||
	       (!frame->beside_libc &&
		contains_any(frame->function ?: "alloc",
			     LIST("alloc", "free", "chunk", "tcache", "memalign", "trim", "heap")));
}

/* If an earlier header may be the wrong one, the word may be no header but the program's own. */
static bool judge_header(struct trial *t)
{
	const struct damage *damage = &t->f->heap.damage;

	if (t->word.role != WORD_OF_ALLOCATOR || damage->kind != DAMAGE_OVERFLOW ||
	    !damage->is_sure || damage->size_before ||
	    (may_be_allocator(t->writer.stack->frames.at) && !t->target.is_of_libc))
		return false;
	return convict(t, OFFENCE_OVERFLOW,
		       "Heap overflow: a write has replaced the header of a block.");
}

/* Another thread may well have set the word long ago, and rightly. */
static bool judge_race(struct trial *t)
{
	if (t->watched->tid == t->f->thread->tid || t->word.role ||
	    frame__is_runtime(t->writer.stack->frames.at) ||
	    !facts__show_earlier_use(t->f, t->word.address))
		return false;
	return convict(t, OFFENCE_STORE,
		       "Race: thread %s[%u] stored to %s between two reads of it by the thread "
		       "that crashed.",
		       t->watched->comm, t->watched->tid, name_of_word(t));
}

/* The step that ends where @frame is; or NULL. */
static const struct effect *effect_before(const struct view *view, const struct frame *frame)
{
	struct placed_image placed;
	struct slice *slice = NULL;
	u32 point;

	if (symbols__place(view->symbols, frame->module, &placed))
		slice = slice__find(view->snapshot->host.arch, placed.image, frame->offset - 1,
				    &point);
	return slice ? flow__effect(&slice->flow, point) : NULL;
}

static void move_to(const struct view *view, struct frame *frame, const struct effect *effect)
{
	frame->ip -= frame->offset - effect->address;
	frame->after_call = false;
	frame->regs.value[view->snapshot->host.arch->ip] = frame->ip;
	frame->regs.known &= ~effect->written;
	view__name(view, frame);
}

/* Moves a frame from after a store to the store itself. Returns whether it is there. */
static bool step_back(const struct view *view, struct frame *first)
{
	const struct effect *effect = effect_before(view, first);
	u8 code[CODE_BYTES];
	struct insn next;

	view->snapshot->host.arch->decode(&next, code,
					  view__read_code(view, first->ip, code, sizeof(code)),
					  &(struct insn_context){ &first->regs });
	/* One that repeats itself is interrupted on its way. */
	if (next.kind == INSN_BLOCK_MOVE)
		return true;
	if (!effect || effect->stack_step || effect->kind != EFFECT_STORE)
		return false;
	move_to(view, first, effect);
	return true;
}

/* A function that has ended by jumping to libc is put at that jump, where its code can be read. */
static void add_jumps(const struct view *view, struct stack *stack)
{
	struct hashmap known = {};

	stack__add_tail_calls(stack, view, &known);
	hashmap__exit(&known, free);
	vec__for_each(frame, &stack->frames) {
		const struct effect *jump = frame->found_by == FOUND_BY_TAIL_CALL ?
						    effect_before(view, frame) :
						    NULL;

		if (jump)
			move_to(view, frame, jump);
	}
}

static void judge(struct trial *t)
{
	bool is_bad_word = (t->word.address & -WORD_SIZE) == t->watched->address;

	if (!is_bad_word) {
		t->verdict->text =
			xstrdup("This crash does not come of the word that was watched.");
		return;
	}
	t->target = writer_stack__target(&t->writer, t->word.address);
	if (!t->target.is_fixed && (judge_overflow(t) || judge_member(t)))
		return;
	if (t->watched->may_have_missed)
		t->verdict->text = xstrdup(
			"The watchpoint was off for a while after the last write "
			"that it saw, so that one is not blamed.");
	else if ((t->target.is_fixed || (!judge_frame(t) && !judge_header(t))) && !judge_race(t))
		t->verdict->text =
			xasprintf("The last writer of %s was thread %s[%u]. Nothing shows "
				  "that it was wrong to, so it is not blamed.",
				  name_of_word(t), t->watched->comm, t->watched->tid);
}

void writer_verdict__init(struct writer_verdict *verdict, const struct analysis *analysis)
{
	const struct watched_word *watched = &analysis->snapshot.chase.watched;
	const struct logged_free *last = &watched->last;
	struct view view = analysis__view(analysis, last->tai);
	struct space then = *view.space;

	*verdict = (struct writer_verdict){};
	if (!watched->address)
		return;
	if (!last->tai || !registers__has(&last->regs, analysis->facts.arch->ip)) {
		verdict->text = xasprintf("No write to the watched word, at 0x%llx, was seen.",
					  watched->address);
		return;
	}
	then.memory = (struct memory){};
	memory__add(&then.memory, last->stack.address,
		    cursor__of(last->stack.bytes, last->stack.size));
	view.space = &then;
	unwind(&view, &then.memory, &last->regs, &verdict->stack);
	if (frame__is_runtime(verdict->stack.frames.at))
		add_jumps(&view, &verdict->stack);
	judge(&(struct trial){ &analysis->facts,
			       watched,
			       damaged_word__find(analysis),
			       { &view, &verdict->stack,
				 !watched->is_after || step_back(&view, verdict->stack.frames.at) },
			       .verdict = verdict });
	memory__exit(&then.memory);
}

void writer_verdict__exit(struct writer_verdict *verdict)
{
	vec__exit(&verdict->stack.frames);
	free(verdict->text);
}
