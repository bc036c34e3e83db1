// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/no-return.h"

#include "analysis/fault/facts.h"
#include "base/text.h"
#include "code/prototypes.h"
#include "code/slice/callee.h"
#include "code/slice/sliced-frame.h"
#include "runtimes/frames.h"

#define MAX_SEARCHED_FRAMES 12UL
#define MAX_PADDING	    64
#define MAX_FRAME	    KiB

/* A function whose last instruction goes on to whatever follows it. */
struct open_end {
	const struct module *module;
	struct placed_image placed;
	struct image_symbol symbol;
	u64 start;
	u64 depth; /* of its frame there, below the return address */
	struct optional is_cxx; /* by DWARF */
};

/* Asks @test of the function at @address. It is not known without DWARF. */
static struct optional ask_dwarf(struct image *image, u64 address, bool (*test)(Dwarf_Die function))
{
	struct lines *lines = image__enter(image);
	struct optional answer = {};
	Dwarf_Die function;

	if (lines && lines__function(lines, address, &function))
		answer = known_value(test(function));
	image__leave(image);
	return answer;
}

static bool find_open_end(struct open_end *end, const struct facts *f, u64 address)
{
	struct image *image = end->placed.image;
	const struct step *last;
	struct slice *slice;
	u32 point;

	if (!image__symbol(image, address, &end->symbol))
		return false;
	end->start = address - end->symbol.offset;
	slice = slice__find(f->arch, image, end->start, &point);
	point = slice ? flow__point_at(&slice->flow, end->start + end->symbol.size - 1) : NO_POINT;
	if (point == NO_POINT)
		return false;
	for (last = &slice->flow.steps.at[point];
	     last > slice->flow.steps.at && last->effect.kind == EFFECT_NONE;)
		last--;
	if (last->effect.kind == EFFECT_JUMP || last->effect.kind == EFFECT_RETURN ||
	    last->effect.kind == EFFECT_STOP || last->sp == NO_OFFSET ||
	    (last->effect.written >> f->arch->sp & 1) ||
	    (last->effect.kind == EFFECT_CALL && last->effect.target &&
	     !flow__callee(&slice->flow, last->effect.target)->returns))
		return false;
	end->depth = -(s64)last->sp - f->arch->call_push;
	/* Assembly may run on by design. Without DWARF, a mangled name shows that it is none. */
	end->is_cxx = ask_dwarf(image, end->start, die__is_cxx);
	return end->is_cxx.known ? end->is_cxx.value : starts_with(end->symbol.raw ?: "", "_Z");
}

/* Of a direct call that ends at @address; else 0. It costs much less than a slice. */
static u64 target_before(const struct facts *f, u64 address)
{
	u8 code[MAX_CALL_LENGTH];
	struct effect effect;

	if (view__read_code(&f->view, address - sizeof(code), code, sizeof(code)) != sizeof(code))
		return 0;
	for (size_t size = 1; size <= sizeof(code); size++) {
		if (f->arch->decode_effect(&effect, code + sizeof(code) - size, size,
					   address - size) &&
		    effect.kind == EFFECT_CALL && effect.length == size && effect.target)
			return effect.target;
	}
	return 0;
}

enum called { CALLED_OTHER, CALLED_UNKNOWN, CALLED_IT };

static enum called find_called(const struct facts *f, const struct stack *stack,
			       const struct frame *caller, const struct open_end *end)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) = sliced_frame__new(&f->view, stack,
										   caller);
	char *name __free = m ? sliced_frame__callee_name(m) : NULL;
	struct optional target;
	struct sum operand;

	if (!m)
		return CALLED_OTHER;
	target = known_value(flow__effect(&m->slice->flow, m->point)->target);
	if (name && (!target.value || image__stub_slot(m->placed.image, f->arch, target.value)))
		return strcmp(name, end->symbol.name) != 0 ? CALLED_OTHER : CALLED_IT;
	operand = target.value ? slice__address(m->slice, target.value) :
				 slice__operand(m->slice, m->point);
	target = sliced_frame__evaluate(m, &operand, ROOT_BLOCK);
	if (!target.known)
		return CALLED_UNKNOWN;
	return target.value == end->placed.bias + end->start ? CALLED_IT : CALLED_OTHER;
}

/* It has left a frame on the stack, so its return address is further up than the next one's. */
static enum called find_called_above(const struct facts *f, u64 entry_sp,
				     const struct open_end *end)
{
	struct frame caller = { memory__word(f->memory, entry_sp + end->depth),
				.after_call = true };
	u64 below = memory__word(f->memory, entry_sp);
	struct stack stack = { .frames = { &caller, 1 } };
	enum called called;

	if (!f->arch->call_push || !view__follows_call(&f->view, caller.ip))
		return CALLED_OTHER;
	view__name(&f->view, &caller);
	called = find_called(f, &stack, &caller, end);
	/* With a return address in each place, either may be stale. */
	if (view__follows_call(&f->view, below) &&
	    (called != CALLED_IT || !target_before(f, below)))
		return CALLED_OTHER;
	return called;
}

/* The stack pointer as the function of @frame began; or 0. */
static u64 entry_sp_of(const struct facts *f, const struct frame *frame, struct image *image)
{
	u32 point;
	const struct slice *slice = slice__find(f->arch, image, frame->offset - frame->after_call,
						&point);
	const struct step *step = slice ? &slice->flow.steps.at[point] : NULL;

	if (step && step->sp != NO_OFFSET)
		return frame->sp - step->sp - f->arch->call_push;
	if (step && step->fp != NO_OFFSET && registers__has(&frame->regs, f->arch->fp))
		return frame->regs.value[f->arch->fp] - step->fp - f->arch->call_push;
	return 0;
}

static bool has_no_code(struct image *image, const struct frame *frame, Dwarf_Die *function)
{
	const char *symbol = die__string(function, DW_AT_linkage_name) ?:
				     die__string(function, DW_AT_name);
	Dwarf_Addr low, high;
	u64 address;

	if (!dwarf_lowpc(function, &low) && !dwarf_highpc(function, &high))
		return low == high && low == frame->offset - frame->function_offset;
	/* A symbol of no size is not listed, and another name for the same code would be. */
	return symbol && dwarf_hasattr(function, DW_AT_declaration) && starts_with(symbol, "_Z") &&
	       frame->own_name && !strstr(frame->symbol, die__string(function, DW_AT_name) ?: "") &&
	       !image__find_symbol(image, symbol, &address);
}

/* clang drops all of a function that cannot return, so a call to it arrives in the next. */
static struct no_return check_empty(const struct facts *f, const struct frame *frame)
{
	const struct frame *caller = frame + 1;
	const struct locals *locals = NULL;
	struct no_return found = {};
	struct placed_image placed;
	struct lines *lines;
	Dwarf_Die callee = {};

	if (caller->module != frame->module || !starts_with(frame->symbol, "_Z") ||
	    !symbols__place(f->view.symbols, caller->module, &placed))
		return found;
	lines = image__enter(placed.image);
	if (lines)
		locals = lines__locals(lines, caller->offset - 1);
	if (locals)
		callee = call_site__callee(locals__call_site(locals, caller->offset));
	if (callee.addr && function__must_return(callee) &&
	    has_no_code(placed.image, frame, &callee))
		found = (struct no_return){ RAN_OFF_END, die__string(&callee, DW_AT_name),
					    frame->function,
					    !dwarf_hasattr(&callee, DW_AT_declaration) };
	image__leave(placed.image);
	return found.function ? found : (struct no_return){};
}

static struct no_return check_frame(const struct facts *f, const struct frame *frame)
{
	const struct frame *caller = frame < vec__last(&f->stack->frames) ? frame + 1 : NULL;
	struct open_end end = { frame->module };
	u64 start = frame->offset - frame->function_offset, gap = 1;
	struct image_symbol before;
	enum called called;

	if (!frame->symbol || frame__is_runtime(frame) ||
	    !symbols__place(f->view.symbols, frame->module, &end.placed))
		return (struct no_return){};
	if (caller && target_before(f, caller->ip) == frame->ip - frame->function_offset)
		return check_empty(f, frame);
	while (gap < MAX_PADDING && !image__symbol(end.placed.image, start - gap, &before))
		gap++;
	if (!find_open_end(&end, f, start - gap))
		return (struct no_return){};
	if (end.depth)
		called = find_called_above(f, entry_sp_of(f, frame, end.placed.image), &end);
	else
		called = caller && caller->found_by == FOUND_BY_CFI ?
				 find_called(f, f->stack, caller, &end) :
				 CALLED_OTHER;
	if (called == CALLED_OTHER || (called == CALLED_UNKNOWN && !end.depth))
		return (struct no_return){};
	return (struct no_return){ RAN_OFF_END, end.symbol.name, frame->function,
				   end.is_cxx.known && called == CALLED_IT };
}

/* The next function has taken a word of the frame that was left for its return address. */
static struct no_return check_bad_return(const struct facts *f)
{
	u64 entry_sp = f->sp - f->arch->call_push;

	for (u64 depth = WORD_SIZE; f->arch->call_push && depth < MAX_FRAME; depth += WORD_SIZE) {
		u64 word = memory__word(f->memory, entry_sp + depth);
		u64 target = view__is_code(&f->view, word) ? target_before(f, word) : 0;
		struct open_end end = { target ? view__module(&f->view, target) : NULL };

		if (symbols__place(f->view.symbols, end.module, &end.placed) &&
		    find_open_end(&end, f, target - end.placed.bias) && end.depth == depth)
			return (struct no_return){ RAN_OFF_END, end.symbol.name,
						   .is_sure = end.is_cxx.known };
	}
	return (struct no_return){};
}

/* The frame whose loop has gone out of bounds; or NULL. */
static const struct frame *find_runaway(const struct facts *f, bool *walks_array)
{
	const struct provenance *p = &f->provenance;

	for (const struct link *link = p->links; link < p->links + p->nr_links; link++) {
		*walks_array = link->exceeded.kind && link->first_address.known;
		if (link->exceeded.kind)
			return link->frame;
	}
	return p->first_address.known && p->first_address.value != f->address && f->below &&
			       f->address - f->below->end < f->page_size ?
		       f->stack->frames.at :
		       NULL;
}

/* A compiler takes the way to a missing return for one that is never gone, and drops its test. */
static struct no_return check_loop(const struct facts *f)
{
	bool walks_array = false, calls = false, may_serve;
	const struct frame *frame = find_runaway(f, &walks_array);
	struct sliced_frame *m __cleanup(sliced_frame__delete) =
		frame && frame->symbol ? sliced_frame__new(&f->view, f->stack, frame) : NULL;

	if (!m || frame__is(frame, "main"))
		return (struct no_return){};
	vec__for_each(step, &m->slice->flow.steps) {
		const struct effect *effect = &step->effect;

		if (effect->kind == EFFECT_RETURN ||
		    ((effect->kind == EFFECT_JUMP || effect->kind == EFFECT_BRANCH) &&
		     flow__point_at(&m->slice->flow, effect->target) == NO_POINT))
			return (struct no_return){};
		calls |= effect->kind == EFFECT_CALL;
	}
	if (!ask_dwarf(m->placed.image, frame->offset - frame->after_call, function__must_return)
		     .value)
		return (struct no_return){};
	/* A thread's function returns a pointer, and may well be meant not to. */
	may_serve = (calls && !walks_array) || frame == vec__last(&f->stack->frames) ||
		    frame__is_plumbing(frame + 1);
	return (struct no_return){ may_serve ? MAY_SERVE_FOR_EVER : LOOPS_FOR_EVER,
				   frame->function };
}

struct no_return no_return__find(const struct facts *f)
{
	struct no_return found = {};

	if (!f->is_trap || (f->snapshot->process.flags & PROCESS_COMPAT))
		return found;
	if (f->access == MAPPING_EXEC && f->address == f->ip &&
	    f->arch->has_just_returned(f->memory, &f->signal->regs))
		return check_bad_return(f);
	for (size_t i = 0; !found.how && i < min(f->stack->frames.nr, MAX_SEARCHED_FRAMES); i++)
		found = check_frame(f, &f->stack->frames.at[i]);
	return found.how ? found : check_loop(f);
}
