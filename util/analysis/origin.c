// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/origin.h"

#define MAX_FUNCTION_SIZE (256 * KiB)
/* A frame pointer that is further than this above the stack pointer is just a register. */
#define MAX_FRAME_SIZE MiB

/* The instructions that run one after the other up to a frame's. */
struct run {
	const struct view *view;
	const struct arch *arch;
	const struct frame *frame;
	VEC(struct effect) effects;
	bool from_entry; /* it begins where the function does */
};

/* A register, just before the effect with this index. */
struct place {
	int reg;
	size_t at;
};

static void run__exit(struct run *run)
{
	vec__exit(&run->effects);
}

/* The frame's function or, if that has no symbol, as much of it as shares its unwind row. */
static bool find_code(struct run *run, struct placed_image *placed, struct code_range *range)
{
	u64 address = run->frame->offset - run->frame->after_call;
	struct image_symbol symbol;

	if (!symbols__place(run->view->symbols, run->frame->module, placed))
		return false;
	run->from_entry = image__symbol(placed->image, address, &symbol);
	if (!run->from_entry)
		return image__unwind_row(placed->image, address, range);
	range->start = address - symbol.offset;
	range->end = range->start + symbol.size;
	return true;
}

/* Keeps what the frame has run since the last place that a jump can lead to. */
static void cut_at_last_join(struct run *run)
{
	u64 ip = run->frame->ip, join = 0;
	size_t first = 0, end = 0;

	vec__for_each(effect, &run->effects) {
		if (effect->kind == EFFECT_LEAVE && effect->address < ip)
			join = max(join, effect->address + effect->length);
		/* A jump to a return address has not come through its call. */
		if (effect->kind != EFFECT_CALL && effect->target <= ip - run->frame->after_call)
			join = max(join, effect->target);
	}
	while (end < run->effects.nr && run->effects.at[end].address < ip)
		first += run->effects.at[end++].address < join;
	/* The decoder has lost step, as on data among the code. */
	if (end && run->effects.at[end - 1].address + run->effects.at[end - 1].length != ip)
		first = end;
	run->from_entry &= !first && (!end || join <= run->effects.at[0].address);
	run->effects.nr = end - first;
	if (first)
		memmove(run->effects.at, run->effects.at + first,
			run->effects.nr * sizeof(struct effect));
}

static void run__init(struct run *run, const struct view *view, const struct frame *frame)
{
	struct placed_image placed;
	struct code_range range;
	u8 *code __free = NULL;
	struct effect effect;
	size_t size;

	*run = (struct run){ view, view->crash->host.arch, frame };
	if (!find_code(run, &placed, &range) || range.end - range.start > MAX_FUNCTION_SIZE) {
		run->from_entry = false;
		return;
	}
	code = xzalloc(range.end - range.start + 1);
	size = image__read(placed.image, range.start, code, range.end - range.start);
	for (size_t at = 0; at < size && run->arch->decode_effect(&effect, code + at, size - at,
								  range.start + placed.bias + at);
	     at += effect.length) {
		/* The frame's own call has not returned yet. */
		if (effect.kind == EFFECT_CALL && effect.address + effect.length != frame->ip)
			effect.written |= ~run->arch->preserved;
		else if (effect.kind == EFFECT_CALL && !frame->after_call)
			effect.written = ~run->arch->preserved;
		vec__push(&run->effects, effect);
	}
	cut_at_last_join(run);
}

/* Moves @place back to the effect that last wrote its register, and returns that; or NULL. */
static const struct effect *last_write(const struct run *run, struct place *place)
{
	while (place->at) {
		const struct effect *effect = &run->effects.at[--place->at];

		if (effect->written >> place->reg & 1)
			return effect;
	}
	return NULL;
}

static bool is_written_between(const struct run *run, int reg, size_t from, size_t to)
{
	for (size_t i = from; i < to; i++) {
		if (run->effects.at[i].written >> reg & 1)
			return true;
	}
	return false;
}

/* Known if nothing has written the register since. No register counts as 0. */
static struct optional value_at(const struct run *run, struct place place)
{
	if (place.reg == NO_REG)
		return (struct optional){ 0, true };
	return (struct optional){ run->frame->regs.value[place.reg],
				  registers__has(&run->frame->regs, place.reg) &&
					  !is_written_between(run, place.reg, place.at,
							      run->effects.nr) };
}

static bool is_stack_slot(const struct run *run, const struct effect *access)
{
	const struct arch *arch = run->arch;

	return access->base == arch->sp ||
	       (access->base == arch->fp &&
		run->frame->regs.value[arch->fp] - run->frame->sp < MAX_FRAME_SIZE);
}

/* Moves @place from a load of a stack slot to what was stored there. */
static bool follow_spill(const struct run *run, const struct effect *load, struct place *place)
{
	for (size_t i = place->at; i--;) {
		const struct effect *store = &run->effects.at[i];

		/* A callee may have been given the slot's address. */
		if (store->kind == EFFECT_CALL || (store->written >> load->base & 1))
			return false;
		if (store->kind != EFFECT_STORE || store->base != load->base ||
		    store->displacement != load->displacement)
			continue;
		*place = (struct place){ store->from, i };
		return store->from != NO_REG && store->size == load->size &&
		       store->index == NO_REG && load->index == NO_REG;
	}
	return false;
}

static u32 scale_of(const struct run *run, struct place place)
{
	const struct effect *effect;

	while (place.reg != NO_REG && (effect = last_write(run, &place))) {
		if (effect->kind == EFFECT_SUM && effect->base == NO_REG && effect->index != NO_REG)
			return effect->scale;
		place.reg = effect->kind == EFFECT_COPY ? effect->base : NO_REG;
	}
	return 1;
}

/* If one of the two registers is still as it was, the total gives the other. */
static struct origin undo_sum(const struct run *run, const struct effect *sum, size_t at, u64 total)
{
	struct place base = { sum->base, at }, index = { sum->index, at };
	struct optional first = value_at(run, base), second = value_at(run, index);

	total -= sum->displacement;
	second.value *= sum->scale;
	if (first.known && second.known ? first.value + second.value != total :
					  !first.known && !second.known)
		return (struct origin){};
	first.value = first.known ? first.value : total - second.value;
	return (struct origin){ ORIGIN_SUM, .terms = { { first.value, scale_of(run, base) },
						       { total - first.value,
							 sum->scale * scale_of(run, index) } } };
}

/* Whether the memory that @load read is known to hold @value, or not to, or neither. */
static struct optional holds(const struct run *run, const struct effect *load, size_t at, u64 value)
{
	struct optional base = value_at(run, (struct place){ load->base, at });
	struct optional index = value_at(run, (struct place){ load->index, at });
	u64 word;

	if (!base.known || !index.known ||
	    !space__read_word(run->view->space,
			      base.value + index.value * load->scale + load->displacement, &word))
		return (struct optional){};
	return (struct optional){ word == value, true };
}

static struct origin judge_load(const struct run *run, const struct effect *load, size_t at,
				u64 value)
{
	struct optional agrees = holds(run, load, at, value);

	/* A caller's argument may have passed through a tail call, which leaves no frame. */
	if (agrees.known ? !agrees.value : run->frame->after_call)
		return (struct origin){};
	return (struct origin){ ORIGIN_LOADED };
}

/* If the value was already in a register when the run began, @place ends at that register. */
static struct origin trace(const struct run *run, struct place *place, u64 value)
{
	const struct effect *effect;
	struct origin origin = {};

	while ((effect = last_write(run, place))) {
		bool moves = effect->kind == EFFECT_COPY || effect->kind == EFFECT_LOAD;

		if (moves && effect->size < WORD_SIZE) {
			origin = (struct origin){ ORIGIN_NARROW, effect->size };
		} else if (effect->kind == EFFECT_COPY) {
			place->reg = effect->base;
			continue;
		} else if (effect->kind == EFFECT_MASK) {
			continue;
		} else if (effect->kind == EFFECT_LOAD && is_stack_slot(run, effect)) {
			if (follow_spill(run, effect, place))
				continue;
		} else if (effect->kind == EFFECT_LOAD) {
			origin = judge_load(run, effect, place->at, value);
		} else if (effect->kind == EFFECT_SUM && effect->base != NO_REG) {
			value -= effect->index == NO_REG ? effect->displacement : 0;
			if (effect->index == NO_REG && value) {
				place->reg = effect->base;
				continue;
			}
			origin = effect->index == NO_REG ?
					 (struct origin){ ORIGIN_SUM,
							  .terms = { { 0, 1 }, { 0, 1 } } } :
					 undo_sum(run, effect, place->at, value);
		}
		place->reg = NO_REG;
		break;
	}
	return origin;
}

/* The argument register that holds @value, or NO_REG. */
static int argument_holding(const struct arch *arch, const struct frame *frame, u64 value)
{
	register_list__for_each(reg, &arch->arguments)
	{
		if (frame->regs.value[*reg] == value)
			return *reg;
	}
	return NO_REG;
}

struct origin origin__trace(const struct view *view, const struct stack *stack, int reg)
{
	const struct frame *frame = stack->frames.at;
	struct run run __cleanup(run__exit) = {};
	u64 value = frame->regs.value[reg];
	struct origin origin;
	struct place place;

	run__init(&run, view, frame);
	place = (struct place){ reg, run.effects.nr };
	origin = trace(&run, &place, value);
	if (place.reg == NO_REG || stack->frames.nr < 2 || frame[1].found_by != FOUND_BY_CFI)
		return origin;
	/* It may be an argument. Only a load of that very value in the caller can show it. */
	place.reg = run.from_entry ? place.reg : argument_holding(run.arch, frame, value);
	run__exit(&run);
	run__init(&run, view, frame + 1);
	place.at = run.effects.nr;
	if (place.reg != NO_REG && trace(&run, &place, value).kind == ORIGIN_LOADED)
		origin.kind = ORIGIN_LOADED;
	return origin;
}

u32 origin__scale(const struct view *view, const struct stack *stack, int reg)
{
	struct run run __cleanup(run__exit) = {};

	run__init(&run, view, stack->frames.at);
	return scale_of(&run, (struct place){ reg, run.effects.nr });
}
