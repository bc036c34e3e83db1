// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/slice.h"

#include "code/slice/slots.h"

#define MAX_DEPTH 200

static const struct sum lost = { .is_lost = true };

static struct node *add_node(struct slice *slice, struct node node)
{
	return *vec__push(&slice->nodes, xclone(&node, sizeof(node)));
}

static void slice__put(void *value)
{
	struct slice *slice = value;

	if (--slice->nr_users)
		return;
	vec__for_each(node, &slice->nodes) {
		free((*node)->options);
		free(*node);
	}
	vec__exit(&slice->nodes);
	vec__exit(&slice->slots);
	vec__exit(&slice->exposed);
	vec__exit(&slice->homes);
	hashmap__exit(&slice->values, free);
	hashmap__exit(&slice->entries, NULL);
	hashmap__exit(&slice->notes, free);
	flow__exit(&slice->flow);
	free(slice);
}

static struct slice *slice__new(const struct arch *arch, struct image *image, u64 address)
{
	struct slice *slice = xzalloc(sizeof(*slice));

	flow__init(&slice->flow, arch, image, address);
	slice->is_fixed = image__layout(image)->start != 0;
	slice->cfa = add_node(slice, (struct node){ NODE_CFA, NO_POINT });
	slice->bias = add_node(slice, (struct node){ NODE_BIAS, NO_POINT });
	slice->thread = add_node(slice, (struct node){ NODE_THREAD, NO_POINT });
	slice__survey_slots(slice, address);
	return slice;
}

static struct slice *keep(struct image_cache *cache, u64 address, struct slice *slice)
{
	cache->release = slice__put;
	hashmap__put(&cache->by_address, address, slice);
	slice->nr_users++;
	return slice;
}

struct slice *slice__find(const struct arch *arch, struct image *image, u64 address, u32 *point)
{
	struct image_cache *cache = image__routines(image);
	struct slice *slice = hashmap__get(&cache->by_address, address);
	struct code_range range;

	if (!slice) {
		u64 start = image__function_range(image, address, &range) ? range.start : address;

		slice = hashmap__get(&cache->by_address, start);
		slice = slice ?: keep(cache, start, slice__new(arch, image, start));
		if (start != address)
			keep(cache, address, slice);
	}
	*point = flow__point_at(&slice->flow, address);
	return *point == NO_POINT || slice->flow.arch != arch ? NULL : slice;
}

enum question { AFTER_STEP, AT_BLOCK, OPERAND };

static u64 key_of(enum question question, u32 where, struct place place)
{
	u64 what = place.reg == NO_REG ? (u64)(u32)place.offset << 8 | place.size :
					 1ULL << 40 | (u32)place.reg;

	return (u64)question << 62 | (u64)where << 41 | what;
}

static struct sum remember(struct slice *slice, u64 key, struct sum sum)
{
	const struct sum *known = hashmap__get(&slice->values, key);

	if (known)
		return *known;
	hashmap__put(&slice->values, key, xclone(&sum, sizeof(sum)));
	return sum;
}

static bool writes(struct slice *slice, u32 point, struct place place)
{
	const struct effect *effect = flow__effect(&slice->flow, point);
	s32 offset;

	if (place.reg != NO_REG)
		return flow__writes(&slice->flow, point, place.reg);
	offset = effect->kind == EFFECT_STORE ? slice__slot_of(slice, point) : NO_OFFSET;
	return offset != NO_OFFSET && offset < place.offset + place.size &&
	       place.offset < offset + effect->size;
}

static u32 last_write(struct slice *slice, u32 first, u32 end, struct place place)
{
	while (end-- > first) {
		if (writes(slice, end, place))
			return end;
	}
	return NO_POINT;
}

struct sum slice__address(const struct slice *slice, u64 address)
{
	return sum__plus(slice->is_fixed ? (struct sum){} : sum__of(slice->bias), (s64)address);
}

struct sum slice__sum(struct slice *slice, u32 point)
{
	const struct effect *effect = flow__effect(&slice->flow, point);
	struct sum base = slice__register(slice, point, effect->base);
	struct sum index = slice__register(slice, point, effect->index);

	if (effect->is_relative)
		return slice__address(slice, effect->displacement);
	if (effect->is_thread_local)
		base = sum__add(sum__of(slice->thread), &base, 1);
	return sum__plus(sum__add(base, &index, effect->scale), effect->displacement);
}

static struct node node_of_step(const struct slice *slice, enum node_kind kind, u32 point,
				struct sum operand)
{
	const struct effect *effect = flow__effect(&slice->flow, point);

	return (struct node){ kind,
			      point,
			      .place.reg = effect->to,
			      .size = effect->size,
			      .width = effect->width ?: effect->size,
			      .extends_sign = effect->extends_sign,
			      .operand = operand };
}

/* @whole, cut to the step's size. */
static struct sum narrow(struct slice *slice, u32 point, struct sum whole)
{
	struct node node = node_of_step(slice, NODE_NARROW, point, whole);

	if (node.size >= WORD_SIZE || whole.is_lost)
		return whole;
	if (!whole.nr && node.size == sizeof(u32) &&
	    (!node.extends_sign || (s32)whole.constant >= 0))
		return (struct sum){ .constant = (u32)whole.constant };
	return sum__of(add_node(slice, node));
}

static struct sum load(struct slice *slice, u32 point)
{
	struct place slot = { NO_REG, slice__slot_of(slice, point),
			      flow__effect(&slice->flow, point)->size };
	struct sum address = slice__sum(slice, point), stored;

	if (slot.offset != NO_OFFSET && slice__is_private(slice, slot)) {
		stored = slice__value(slice, point, slot);
		if (!stored.is_lost)
			return narrow(slice, point, stored);
	}
	/* A thread's control block begins with its own address. */
	if (sum__node(&address) == slice->thread)
		return address;
	return sum__of(add_node(slice, node_of_step(slice, NODE_LOAD, point, address)));
}

struct sum slice__operand(struct slice *slice, u32 point)
{
	u64 key = key_of(OPERAND, point, (struct place){});
	const struct sum *known = hashmap__get(&slice->values, key);

	if (known)
		return *known;
	return remember(slice, key,
			flow__effect(&slice->flow, point)->in_memory ?
				load(slice, point) :
				narrow(slice, point, slice__sum(slice, point)));
}

/* Only a product with a constant is still a sum. */
static struct sum multiply(struct sum a, struct sum b)
{
	if (a.is_lost || b.is_lost || (a.nr && b.nr))
		return lost;
	return sum__add((struct sum){}, a.nr ? &a : &b, a.nr ? b.constant : a.constant);
}

static struct sum compute(struct slice *slice, u32 point, struct place place)
{
	const struct effect *effect = flow__effect(&slice->flow, point);
	struct sum operand;
	struct node node;

	if (place.reg == NO_REG) {
		bool fits = slice__slot_of(slice, point) == place.offset &&
			    effect->size >= place.size;

		return fits && effect->from != NO_REG ?
			       slice__register(slice, point, effect->from) :
			       lost;
	}
	if (effect->kind == EFFECT_CALL && place.reg == slice->flow.arch->result)
		return sum__of(
			add_node(slice, (struct node){ NODE_RESULT, point, .place = place }));
	switch (place.reg == effect->to ? effect->kind : EFFECT_OTHER) {
	case EFFECT_SUM:
	case EFFECT_LOAD:
		return slice__operand(slice, point);
	case EFFECT_ADD_LOADED:
		operand = slice__operand(slice, point);
		return narrow(slice, point,
			      sum__add(slice__register(slice, point, effect->from), &operand,
				       effect->factor));
	case EFFECT_PRODUCT:
		return multiply(slice__register(slice, point, effect->base),
				slice__register(slice, point, effect->index));
	case EFFECT_MASK:
		node = node_of_step(slice, NODE_MASK, point,
				    slice__register(slice, point, effect->from));
		node.mask = effect->displacement;
		return sum__of(add_node(slice, node));
	case EFFECT_SELECT:
		return sum__of(add_node(slice, node_of_step(slice, NODE_CHOICE, point, lost)));
	default:
		return lost;
	}
}

static struct sum value_after(struct slice *slice, u32 point, struct place place)
{
	u64 key = key_of(AFTER_STEP, point, place);
	const struct sum *known = hashmap__get(&slice->values, key);
	struct sum sum = lost;

	if (known)
		return *known;
	if (slice->depth++ < MAX_DEPTH)
		sum = compute(slice, point, place);
	slice->depth--;
	if (sum.is_lost)
		sum = sum__of(add_node(slice, (struct node){ NODE_OPAQUE, point, .place = place }));
	return remember(slice, key, sum);
}

/* What @place has when @block is entered from outside the function, or from nobody knows where. */
static struct sum value_from_root(struct slice *slice, u32 block, struct place place)
{
	const struct block *entered = &slice->flow.blocks.at[block];
	u64 key = key_of(AT_BLOCK, block, place);
	struct node *node = hashmap__get(&slice->entries, key);

	if (place.reg == NO_REG)
		return lost;
	if (!node) {
		node = add_node(slice, (struct node){ entered->is_entry ? NODE_ENTRY : NODE_OPAQUE,
						      entered->first, true, place });
		hashmap__put(&slice->entries, key, node);
	}
	return sum__of(node);
}

/* Whether some path from the block's dominator to the block writes @place. */
static bool paths_may_differ(struct slice *slice, u32 index, struct place place)
{
	struct flow *flow = &slice->flow;
	u32 dominator = flow->blocks.at[index].dominator;
	bool differ = dominator == ROOT_BLOCK;
	VEC(u32) pending = {};

	flow->blocks.at[dominator].mark = ++flow->mark;
	vec__push(&pending, index);
	while (pending.nr && !differ) {
		const struct block *block = &flow->blocks.at[pending.at[--pending.nr]];

		vec__for_each(from, &block->from) {
			struct block *before = &flow->blocks.at[*from];

			if (before->mark == flow->mark)
				continue;
			before->mark = flow->mark;
			differ = differ ||
				 last_write(slice, before->first, before->end, place) != NO_POINT;
			vec__push(&pending, *from);
		}
	}
	vec__exit(&pending);
	return differ;
}

/* The blocks on the way up remember the answer too, or a long function would take its square. */
static struct sum value_at_block(struct slice *slice, u32 index, struct place place)
{
	VEC(u64) keys = {};
	struct sum sum;

	for (;;) {
		const struct block *block = &slice->flow.blocks.at[index];
		u64 key = *vec__push(&keys, key_of(AT_BLOCK, index, place));
		const struct sum *known = hashmap__get(&slice->values, key);
		u32 point;

		if (known ||
		    (block->dominator == ROOT_BLOCK && (block->from.nr < 2 || !block->order))) {
			sum = known ? *known : value_from_root(slice, index, place);
			break;
		}
		if (block->from.nr > 1 && paths_may_differ(slice, index, place)) {
			sum = sum__of(add_node(slice, (struct node){ NODE_CHOICE, block->first,
								     true, place }));
			break;
		}
		index = block->dominator;
		block = &slice->flow.blocks.at[index];
		point = last_write(slice, block->first, block->end, place);
		if (point != NO_POINT) {
			sum = value_after(slice, point, place);
			break;
		}
	}
	vec__for_each(key, &keys)
		remember(slice, *key, sum);
	vec__exit(&keys);
	return sum;
}

/* After the steps of the block that come before @end. */
static struct sum value_in_block(struct slice *slice, u32 block, u32 end, struct place place)
{
	u32 point = last_write(slice, slice->flow.blocks.at[block].first, end, place);

	return point == NO_POINT ? value_at_block(slice, block, place) :
				   value_after(slice, point, place);
}

struct sum slice__value(struct slice *slice, u32 point, struct place place)
{
	s32 offset = flow__frame_offset(&slice->flow, point, place.reg);

	if (offset != NO_OFFSET)
		return sum__plus(sum__of(slice->cfa), offset);
	return value_in_block(slice, slice->flow.steps.at[point].block, point, place);
}

struct sum slice__register(struct slice *slice, u32 point, int reg)
{
	return reg == NO_REG ? (struct sum){} : slice__value(slice, point, (struct place){ reg });
}

struct sum slice__value_coming_in(struct slice *slice, u32 from, u32 block, struct place place)
{
	return from == ROOT_BLOCK ?
		       value_from_root(slice, block, place) :
		       value_in_block(slice, from, slice->flow.blocks.at[from].end, place);
}

struct sum slice__stored(struct slice *slice, const struct node *load, bool *is_sure)
{
	struct place slot = { NO_REG, slice__slot_of(slice, load->point), load->size };

	if (slot.offset == NO_OFFSET)
		return lost;
	*is_sure = !slice__is_exposed(slice, slot);
	return slice__value(slice, load->point, slot);
}

bool slice__is_in_loop(const struct slice *slice, const struct node *node, u32 loop)
{
	return loop != ROOT_BLOCK && node->point != NO_POINT && node->kind != NODE_ENTRY &&
	       flow__dominates(&slice->flow, loop, slice->flow.steps.at[node->point].block);
}

static u64 note_key(enum note_kind kind, u64 key)
{
	return key * NR_NOTE_KINDS + kind;
}

void *slice__note(const struct slice *slice, enum note_kind kind, u64 key)
{
	return hashmap__get(&slice->notes, note_key(kind, key));
}

void *slice__add_note(struct slice *slice, enum note_kind kind, u64 key, const void *data,
		      size_t size)
{
	void *copy = xclone(data, size);

	hashmap__put(&slice->notes, note_key(kind, key), copy);
	return copy;
}

bool slice__may_call_between(struct slice *slice, u32 from, u32 to)
{
	u64 key = (u64)to << 32 | from;
	const bool *known = slice__note(slice, NOTE_CALLS, key);
	bool may;

	if (known)
		return *known;
	may = flow__may_call_between(&slice->flow, from, to);
	slice__add_note(slice, NOTE_CALLS, key, &may, sizeof(may));
	return may;
}

struct sum slice__at_entry(struct slice *slice, u32 point, int reg)
{
	u32 block = slice->flow.steps.at[point].block;

	while (slice->flow.blocks.at[block].dominator != ROOT_BLOCK)
		block = slice->flow.blocks.at[block].dominator;
	if (reg == NO_REG || !slice->flow.blocks.at[block].is_entry)
		return lost;
	return value_from_root(slice, block, (struct place){ reg });
}

struct sum sum__widen(struct sum sum)
{
	for (u32 i = 0, steps = 0; i < sum.nr && steps < MAX_DEPTH; steps++) {
		struct part part = sum.parts[i++];
		struct sum alone = sum__of(part.node);

		if (part.node->kind == NODE_NARROW && part.node->size >= sizeof(u32)) {
			struct sum wide = part.node->operand;

			if (part.node->extends_sign && part.node->size == sizeof(s32))
				wide.constant = (s32)wide.constant;
			sum = sum__add(sum__add(sum, &alone, (s64)(0 - (u64)part.factor)), &wide,
				       part.factor);
			i = 0;
		}
	}
	return sum;
}
