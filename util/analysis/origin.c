// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/origin.h"

#include "runtimes/frames.h"

#define MAX_FUNCTION_SIZE (256 * KiB)
/* A frame pointer that is further than this above the stack pointer is just a register. */
#define MAX_FRAME_SIZE MiB
/* A compiler multiplies by a constant in no more instructions than this. */
#define MAX_PRODUCT_STEPS 8
#define MAX_ELEMENT_SIZE  (16 * MiB)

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

/* A register as a constant times the value that @source had. */
struct product {
	struct place source;
	u64 factor;
};

/* Compilers build a product from shifts and sums: 24 * x is (x + 2 * x) << 3. */
static struct product as_product(const struct run *run, struct place place, int steps)
{
	const struct effect *effect = last_write(run, &place);
	struct product itself = { { place.reg, effect ? place.at + 1 : 0 }, 1 }, base, index;

	if (!effect || !steps)
		return itself;
	if (effect->kind == EFFECT_COPY && effect->size == WORD_SIZE)
		return as_product(run, (struct place){ effect->base, place.at }, steps - 1);
	if (effect->kind != EFFECT_SUM || effect->index == NO_REG || effect->displacement)
		return itself;
	index = as_product(run, (struct place){ effect->index, place.at }, steps - 1);
	index.factor *= effect->scale;
	if (effect->base == NO_REG)
		return index;
	base = as_product(run, (struct place){ effect->base, place.at }, steps - 1);
	if (base.source.reg != index.source.reg || base.source.at != index.source.at)
		return itself;
	return (struct product){ base.source, base.factor + index.factor };
}

static u32 scale_of(const struct run *run, struct place place)
{
	u64 factor = place.reg == NO_REG ? 1 : as_product(run, place, MAX_PRODUCT_STEPS).factor;

	return factor && factor <= MAX_ELEMENT_SIZE ? factor : 1;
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

/* What @load read, if its address is known and that memory was copied. */
static struct optional loaded_by(const struct run *run, const struct effect *load, size_t at)
{
	struct optional base = value_at(run, (struct place){ load->base, at });
	struct optional index = value_at(run, (struct place){ load->index, at });
	u64 address = base.value + index.value * load->scale + load->displacement, value = 0;
	bool known = base.known && index.known && load->size <= sizeof(value) &&
		     space__read(run->view->space, address, &value, load->size) == load->size;

	return (struct optional){ value, known };
}

static struct origin judge_load(const struct run *run, const struct effect *load, size_t at,
				u64 value)
{
	struct optional loaded = loaded_by(run, load, at);

	/* A caller's argument may have passed through a tail call, which leaves no frame. */
	if (loaded.known ? loaded.value != value : run->frame->after_call)
		return (struct origin){};
	return (struct origin){ ORIGIN_LOADED };
}

static bool adds_constant(const struct effect *effect)
{
	return effect->kind == EFFECT_SUM && effect->base != NO_REG && effect->index == NO_REG;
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
		} else if (adds_constant(effect)) {
			value -= effect->displacement;
			place->reg = effect->base;
			if (value)
				continue;
			origin.kind = ORIGIN_NULL_FIELD;
		} else if (effect->kind == EFFECT_SUM && effect->base != NO_REG &&
			   effect->scale > 0) {
			origin = undo_sum(run, effect, place->at, value);
		}
		place->reg = NO_REG;
		break;
	}
	return origin;
}

/* The argument register that holds @value, or NO_REG. */
static int argument_holding(const struct arch *arch, const struct frame *frame, u64 value)
{
	register_list__for_each(reg, &arch->arguments) {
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
	/* It may be an argument. Only what gives that very value in the caller can show it. */
	place.reg = run.from_entry ? place.reg : argument_holding(run.arch, frame, value);
	if (place.reg == NO_REG)
		return origin;
	run__exit(&run);
	run__init(&run, view, frame + 1);
	place.at = run.effects.nr;
	origin = trace(&run, &place, value);
	return origin.kind == ORIGIN_LOADED || origin.kind == ORIGIN_NULL_FIELD ? origin :
										  (struct origin){};
}

/* Whether the register was set to @value as a constant, or as a number narrower than a pointer. */
static bool is_set_to_number(const struct run *run, struct place place, u32 value)
{
	const struct effect *effect;
	bool narrow = false;

	while ((effect = last_write(run, &place))) {
		struct optional source;

		if (effect->kind == EFFECT_CONSTANT)
			return effect->displacement == value;
		if (effect->kind != EFFECT_COPY && effect->kind != EFFECT_LOAD)
			return false;
		narrow |= effect->size < WORD_SIZE;
		place.reg = effect->base;
		source = effect->kind == EFFECT_LOAD ? loaded_by(run, effect, place.at) :
						       value_at(run, place);
		if (source.known || effect->kind == EFFECT_LOAD)
			return narrow && source.known && (u32)source.value == value;
	}
	return false;
}

static bool passes_number(const struct view *view, const struct frame *caller, u32 value)
{
	struct run run __cleanup(run__exit) = {};
	bool found = false;

	if (caller->found_by != FOUND_BY_CFI)
		return false;
	run__init(&run, view, caller);
	/* The number may be a size that happens to equal the offset of a field of null. */
	vec__for_each(effect, &run.effects) {
		if (adds_constant(effect) && effect->base != run.arch->sp &&
		    effect->displacement == value)
			return false;
	}
	register_list__for_each(reg, &run.arch->arguments)
		found |= is_set_to_number(&run, (struct place){ *reg, run.effects.nr }, value);
	return found;
}

bool origin__is_number_passed(const struct view *view, const struct stack *stack, u32 value)
{
	const struct frame *place = stack__place(stack);
	/* Linked statically, libc's printf and its like pass for the program's own functions. */
	bool may_be_callee = place == stack->frames.at || place->module == place[-1].module;

	return passes_number(view, place, value) ||
	       (may_be_callee && place != vec__last(&stack->frames) &&
		passes_number(view, place + 1, value));
}

u32 origin__scale(const struct view *view, const struct stack *stack, int reg)
{
	struct run run __cleanup(run__exit) = {};

	run__init(&run, view, stack->frames.at);
	return scale_of(&run, (struct place){ reg, run.effects.nr });
}
