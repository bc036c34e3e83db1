// SPDX-License-Identifier: GPL-2.0-only
#include "code/code-walk.h"

#define MAX_STEPS   4096
#define WINDOW_SIZE 256
/* What stands for the stack pointer at a function's entry, until the frame is reached. */
#define ENTRY_SP (1ULL << 62)

/* One way through the code. */
struct path {
	u64 ip;
	u64 sp, fp; /* 0 if unknown */
	struct frame_shape shape;
};

struct explorer {
	const struct code_walk *walk;
	const struct arch *arch;
	bool from_entry;
	VEC(struct path) forks;
	struct hashmap visited;
	bool is_incomplete; /* some way could not be followed */
	u8 window[WINDOW_SIZE];
	u64 window_start, window_size;
};

static bool decode(struct explorer *e, u64 ip, struct stack_effect *effect)
{
	u64 skip = ip - e->window_start;

	if (skip >= e->window_size || e->window_size - skip < e->arch->max_insn_length) {
		e->window_start = ip;
		e->window_size = view__read_code(e->walk->view, ip, e->window, WINDOW_SIZE);
		skip = 0;
	}
	return e->arch->decode_stack_effect(effect, e->window + skip, e->window_size - skip, ip);
}

static u64 plus(u64 known, s64 amount)
{
	return known ? known + amount : 0;
}

static void move_stack(struct path *path, const struct stack_effect *effect, int fp)
{
	if (effect->move == SP_ADDED_TO)
		path->sp = plus(path->sp, effect->amount);
	else if (effect->move == SP_FROM_FP)
		path->sp = plus(path->fp, effect->amount);
	else if (effect->move == SP_LOST)
		path->sp = 0;
	if (effect->written >> fp & 1)
		path->fp = effect->move == SP_TO_FP ? plus(path->sp, effect->amount) : 0;
}

/* On the way in, a register's first store saves it. On the way out, its last load restores it. */
static void apply(const struct explorer *e, struct path *path, const struct stack_effect *effect)
{
	struct frame_shape *shape = &path->shape;
	u64 changed = shape->changed;

	move_stack(path, effect, e->arch->fp);
	shape->changed |= effect->written;
	for (size_t i = 0; i < effect->nr_slots; i++) {
		u64 address = plus(path->sp, effect->slots[i].offset);
		int reg = effect->slots[i].reg;

		if (!effect->slots[i].is_restored) {
			if (e->from_entry && !(changed >> reg & 1))
				shape->slots[reg] = shape->slots[reg] ?: address;
		} else if (address && (e->from_entry ? address == shape->slots[reg] :
						       address < e->walk->frame->sp)) {
			/* It is back as it was when the walk began. */
			shape->changed &= ~(1ULL << reg);
			shape->slots[reg] = 0;
		} else if (!e->from_entry) {
			shape->slots[reg] = address;
		}
	}
}

/* After a call that never returns comes other code, so it is the call that must be reached. */
static bool is_goal(const struct explorer *e, const struct path *path,
		    const struct stack_effect *effect)
{
	const struct frame *frame = e->walk->frame;

	if (!e->from_entry)
		return effect->flow == FLOW_RETURN && path->sp >= frame->sp + frame->after_call;
	if (frame->after_call)
		return effect->flow == FLOW_CALL && path->ip + effect->length == frame->ip;
	return path->ip == frame->ip;
}

/* Returns whether @path has come to the goal, and not to an end. */
static bool follow(struct explorer *e, struct path *path)
{
	struct stack_effect effect;

	while (!hashmap__get(&e->visited, path->ip)) {
		if (!*e->walk->budget || e->visited.nr == MAX_STEPS ||
		    !decode(e, path->ip, &effect)) {
			e->is_incomplete = true;
			return false;
		}
		--*e->walk->budget;
		hashmap__put(&e->visited, path->ip, e);
		if (is_goal(e, path, &effect))
			return true;
		e->is_incomplete |= effect.flow == FLOW_JUMP && !effect.target;
		if (effect.flow == FLOW_RETURN || effect.flow == FLOW_STOP ||
		    (effect.flow == FLOW_JUMP && !effect.target))
			return false;
		apply(e, path, &effect);
		if (effect.flow == FLOW_BRANCH && effect.target)
			vec__push(&e->forks, *path)->ip = effect.target;
		path->ip = effect.flow == FLOW_JUMP ? effect.target : path->ip + effect.length;
	}
	return false;
}

/* Leaves in @path the first way that comes to the goal. */
static enum walk_result explore(const struct code_walk *walk, bool from_entry, struct path *path)
{
	struct explorer e = { walk, walk->view->snapshot->host.arch, from_entry };
	bool arrived;

	while (!(arrived = follow(&e, path)) && e.forks.nr)
		*path = e.forks.at[--e.forks.nr];
	vec__exit(&e.forks);
	hashmap__exit(&e.visited, NULL);
	if (arrived)
		return WALK_MEASURED;
	return e.is_incomplete ? WALK_OPEN : WALK_NEVER_ARRIVES;
}

static u64 frame_pointer_of(const struct code_walk *walk)
{
	int fp = walk->view->snapshot->host.arch->fp;

	return registers__has(&walk->frame->regs, fp) ? walk->frame->regs.value[fp] : 0;
}

/* @sp is as the function found it. */
static void place_return(const struct code_walk *walk, struct frame_shape *shape, u64 sp)
{
	const struct arch *arch = walk->view->snapshot->host.arch;

	shape->return_slot = arch->link == NO_REG ? sp : shape->slots[arch->link];
	shape->caller_sp = sp + arch->call_push;
}

enum walk_result code_walk__from_entry(const struct code_walk *walk, u64 entry,
				       struct frame_shape *shape)
{
	struct path path = { entry, ENTRY_SP };
	enum walk_result result = explore(walk, true, &path);
	u64 fp = frame_pointer_of(walk), shift;

	if (result != WALK_MEASURED)
		return result;
	if (!path.sp && !(path.fp && fp))
		return WALK_OPEN;
	shift = path.sp ? walk->frame->sp - path.sp : fp - path.fp;
	*shape = path.shape;
	for (int reg = 0; reg < MAX_REGS; reg++)
		shape->slots[reg] = plus(shape->slots[reg], (s64)shift);
	place_return(walk, shape, ENTRY_SP + shift);
	return WALK_MEASURED;
}

enum walk_result code_walk__to_return(const struct code_walk *walk, struct frame_shape *shape)
{
	struct path path = { walk->frame->ip, walk->frame->sp, frame_pointer_of(walk) };
	enum walk_result result = explore(walk, false, &path);

	*shape = path.shape;
	place_return(walk, shape, path.sp);
	return result;
}
