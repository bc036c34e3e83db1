// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/flow.h"

#include "code/slice/callee.h"

#define MAX_CODE       (256 * KiB)
#define MAX_RANGES     8
#define MAX_TABLE      1024
#define MAX_TABLES     4096
#define MAX_TABLE_USES (256 * KiB)
/* A jump through a table is computed within this many instructions. */
#define DISPATCH_LENGTH 8

struct edge {
	u32 from, to; /* points */
};

struct builder {
	struct flow *flow;
	VEC(struct edge) edges;
	size_t code_size, nr_tables;
};

static void decode_range(struct builder *b, struct code_range range)
{
	struct flow *flow = b->flow;
	size_t size = range.end - range.start, nr;
	struct effect effects[MAX_INSN_STEPS];
	u8 *code __free = NULL;

	vec__for_each(other, &flow->ranges) {
		if (range.start < other->end && other->start < range.end)
			return;
	}
	if (size > MAX_CODE - b->code_size)
		return;
	b->code_size += size;
	vec__push(&flow->ranges, range);
	code = xzalloc(size + 1);
	size = image__read(flow->image, range.start, code, size);
	for (size_t at = 0; at < size; at += effects[nr - 1].length) {
		nr = flow->arch->decode_steps(effects, code + at, size - at, range.start + at);
		if (!nr)
			break;
		for (size_t i = 0; i < nr; i++)
			vec__push(&flow->steps,
				  (struct step){ effects[i], .sp = NO_OFFSET, .fp = NO_OFFSET });
	}
}

static bool is_inside(const struct flow *flow, u64 address)
{
	vec__for_each(range, &flow->ranges) {
		if (address >= range->start && address < range->end)
			return true;
	}
	return false;
}

/* A cold part has its function's name. Without names, a tail call cannot be told from one. */
static bool is_tail_call(const struct flow *flow, const struct effect *jump)
{
	struct image_symbol from, to;

	if (image__stub_slot(flow->image, flow->arch, jump->target))
		return true;
	return image__symbol(flow->image, jump->target, &to) && !to.offset &&
	       image__symbol(flow->image, jump->address, &from) && strcmp(from.name, to.name) != 0;
}

static int by_address(const void *a, const void *b)
{
	const struct effect *first = &((const struct step *)a)->effect;
	const struct effect *second = &((const struct step *)b)->effect;

	return compare(first->address, second->address) ?: compare(first->part, second->part);
}

/* Takes in the other parts of the function, as its jumps show them. */
static void decode_parts(struct builder *b, struct code_range first)
{
	struct flow *flow = b->flow;
	struct code_range range;

	decode_range(b, first);
	for (size_t i = 0; i < flow->steps.nr && flow->ranges.nr < MAX_RANGES; i++) {
		const struct effect *effect = flow__effect(flow, i);

		if (effect->target && effect->kind != EFFECT_CALL &&
		    !is_inside(flow, effect->target) && !is_tail_call(flow, effect) &&
		    image__function_range(flow->image, effect->target, &range))
			decode_range(b, range);
	}
	if (flow->ranges.nr > 1)
		vec__sort(&flow->steps, by_address);
}

u32 flow__point_at(const struct flow *flow, u64 address)
{
	for (size_t low = 0, high = flow->steps.nr; low < high;) {
		size_t middle = (low + high) / 2;
		const struct effect *effect = flow__effect(flow, middle);

		if (address - effect->address < effect->length)
			return middle - effect->part;
		if (address < effect->address)
			high = middle;
		else
			low = middle + 1;
	}
	return NO_POINT;
}

static bool add_edge(struct builder *b, u32 from, u64 target)
{
	u32 to = flow__point_at(b->flow, target);

	if (to == NO_POINT || flow__effect(b->flow, to)->address != target ||
	    b->edges.nr == MAX_CODE + MAX_TABLE_USES)
		return false;
	if (from != NO_POINT)
		vec__push(&b->edges, (struct edge){ from, to });
	return true;
}

/* Entries are addresses, or offsets from the table. It ends where they stop leading to code. */
static bool add_table(struct builder *b, u32 jump, u64 table, u32 entry_size)
{
	size_t nr = 0, size;
	union {
		s32 offsets[MAX_TABLE];
		u64 addresses[MAX_TABLE];
	} entries;

	b->nr_tables++;
	size = image__read(b->flow->image, table, &entries, (size_t)MAX_TABLE * entry_size);
	while (nr < size / entry_size &&
	       add_edge(b, jump,
			entry_size == WORD_SIZE ? entries.addresses[nr] :
						  table + entries.offsets[nr]))
		nr++;
	return nr;
}

static bool is_address_into(const struct effect *effect, int reg)
{
	return effect->kind == EFFECT_SUM && effect->to == reg && effect->base == NO_REG &&
	       effect->index == NO_REG && effect->displacement;
}

/* Where the size of a table's entries shows; NULL in code that multiplies the index itself. */
static const struct effect *find_table_load(const struct flow *flow, u32 first, u32 jump)
{
	for (u32 at = jump + 1; at-- > first;) {
		const struct effect *effect = flow__effect(flow, at);

		if (effect->in_memory && effect->index != NO_REG && effect->size >= sizeof(s32) &&
		    effect->size <= WORD_SIZE && effect->scale == effect->size)
			return effect;
	}
	return NULL;
}

static s64 entry_at(const struct jump_table *table, const u8 *entries, size_t nr)
{
	u32 unused = 64 - 8 * table->entry_size;
	u64 entry = 0;

	memcpy(&entry, entries + nr * table->entry_size, table->entry_size);
	return table->is_signed ? (s64)(entry << unused) >> unused : (s64)entry;
}

/* Returns false unless the architecture knows the jump's table. */
static bool add_decoded_table(struct builder *b, u32 jump)
{
	const struct flow *flow = b->flow;
	const struct effect *effect = flow__effect(flow, jump);
	u64 end = effect->address + effect->length;
	u8 bytes[MAX_TABLE * sizeof(u32)];
	size_t size = min(end - flow__effect(flow, 0)->address, sizeof(bytes));
	struct jump_table table;

	if (!flow->arch->decode_switch || b->nr_tables++ >= MAX_TABLES ||
	    image__read(flow->image, end - size, bytes, size) != size ||
	    !flow->arch->decode_switch(&table, bytes, size, end - size))
		return false;
	size = image__read(flow->image, table.address, bytes,
			   (size_t)min(table.nr ?: MAX_TABLE, MAX_TABLE) * table.entry_size);
	for (size_t nr = 0; nr < size / table.entry_size; nr++)
		add_edge(b, jump, table.base + entry_at(&table, bytes, nr) * table.scale);
	return true;
}

/* The table's address may be loaded just before, or anywhere else if it is kept in a register. */
static void add_switch(struct builder *b, u32 jump)
{
	const struct flow *flow = b->flow;
	u32 first = jump - min(jump, DISPATCH_LENGTH);
	const struct effect *load = find_table_load(flow, first, jump);

	if (add_decoded_table(b, jump))
		return;
	if (load && load->base == NO_REG) {
		add_table(b, jump, load->displacement, load->size);
		return;
	}
	for (u32 at = jump; at-- > first;) {
		const struct effect *effect = flow__effect(flow, at);

		if (is_address_into(effect, load ? load->base : effect->to) &&
		    add_table(b, jump, effect->displacement, load ? load->size : sizeof(s32)))
			return;
	}
	vec__for_each(step, &flow->steps) {
		if (load && is_address_into(&step->effect, load->base) && b->nr_tables < MAX_TABLES)
			add_table(b, jump, step->effect.displacement, load->size);
	}
}

/* The step that last wrote @reg on the straight way to *@point, which then is that step. */
static const struct effect *find_writer(const struct flow *flow, u32 *point, int reg)
{
	for (u32 first = flow->blocks.at[flow->steps.at[*point].block].first; *point > first;) {
		const struct effect *effect = flow__effect(flow, --*point);

		if (effect->kind == EFFECT_CALL || (effect->written >> reg & 1))
			return effect->to == reg && effect->index == NO_REG ? effect : NULL;
	}
	return NULL;
}

/* Where a call cannot take its target from memory, code with no stubs loads it just before. */
static void resolve_call(struct flow *flow, u32 point)
{
	struct effect *call = &flow->steps.at[point].effect;
	const struct effect *load, *page;
	u64 slot;

	if (call->kind != EFFECT_CALL || call->in_memory || call->base == NO_REG)
		return;
	load = find_writer(flow, &point, call->base);
	if (!load || load->kind != EFFECT_LOAD || load->base == NO_REG)
		return;
	page = find_writer(flow, &point, load->base);
	slot = page ? page->displacement + load->displacement : 0;
	if (!page || page->kind != EFFECT_SUM || !page->is_relative ||
	    !image__is_constant(flow->image, slot))
		return;
	call->target = image__own_target(flow->image, slot);
	call->in_memory = call->is_relative = !call->target;
	call->displacement = (s64)slot;
	call->base = NO_REG;
}

static bool goes_on(const struct flow *flow, u32 point)
{
	const struct effect *effect = flow__effect(flow, point);

	return effect->kind != EFFECT_JUMP && effect->kind != EFFECT_RETURN &&
	       effect->kind != EFFECT_STOP && point + 1 < flow->steps.nr &&
	       flow__effect(flow, point + 1)->address == effect->address + effect->length;
}

static void cut_into_blocks(struct builder *b)
{
	struct flow *flow = b->flow;
	bool *begins __free = xzalloc(flow->steps.nr + 1);

	vec__for_each(edge, &b->edges)
		begins[edge->from + 1] = begins[edge->to] = true;
	vec__for_each(range, &flow->ranges) {
		if (flow__point_at(flow, range->start) != NO_POINT)
			begins[flow__point_at(flow, range->start)] = true;
	}
	vec__push(&flow->blocks, (struct block){});
	for (u32 at = 0; at < flow->steps.nr; at++) {
		if (begins[at] || !goes_on(flow, at - 1))
			vec__push(&flow->blocks, (struct block){ at });
		vec__last(&flow->blocks)->end = at + 1;
		flow->steps.at[at].block = flow->blocks.nr - 1;
	}
}

static void link_blocks(struct flow *flow, u32 from, u32 to)
{
	struct block *target = &flow->blocks.at[to];

	if (target->from.nr && *vec__last(&target->from) == from)
		return;
	vec__push(&target->from, from);
	vec__push(&flow->blocks.at[from].to, to);
}

/* The block's last step but for padding; NO_POINT if it has no other. */
static u32 last_of(const struct flow *flow, const struct block *block)
{
	for (u32 at = block->end; at-- > block->first;) {
		if (flow__effect(flow, at)->kind != EFFECT_NONE)
			return at;
	}
	return NO_POINT;
}

static bool falls_through(struct flow *flow, const struct block *block)
{
	u32 last = last_of(flow, block);
	const struct effect *effect = last == NO_POINT ? NULL : flow__effect(flow, last);

	if (!goes_on(flow, block->end - 1))
		return false;
	if (!effect)
		return block->from.nr;
	return effect->kind != EFFECT_CALL || !effect->target ||
	       flow__callee(flow, effect->target)->returns;
}

/* A part that another jumps to the start of is a cold one. */
static void mark_entry(struct flow *flow, const struct code_range *range)
{
	u32 point = flow__point_at(flow, range->start), block;

	if (point == NO_POINT)
		return;
	block = flow->steps.at[point].block;
	vec__for_each(from, &flow->blocks.at[block].from) {
		u64 address = flow__effect(flow, flow->blocks.at[*from].first)->address;

		if (address < range->start || address >= range->end)
			return;
	}
	flow->blocks.at[block].is_entry = true;
	link_blocks(flow, ROOT_BLOCK, block);
}

static void link_all(struct builder *b)
{
	struct flow *flow = b->flow;

	vec__for_each(edge, &b->edges)
		link_blocks(flow, flow->steps.at[edge->from].block, flow->steps.at[edge->to].block);
	vec__for_each(range, &flow->ranges)
		mark_entry(flow, range);
	for (u32 i = 1; i < flow->blocks.nr; i++) {
		const struct block *block = &flow->blocks.at[i];

		if (!block->from.nr && last_of(flow, block) != NO_POINT)
			link_blocks(flow, ROOT_BLOCK, i);
		if (falls_through(flow, block))
			link_blocks(flow, i, i + 1);
	}
}

void flow__init(struct flow *flow, const struct arch *arch, struct image *image, u64 address)
{
	struct builder b = { flow };
	struct code_range range;

	*flow = (struct flow){ arch, image };
	if (image__function_range(image, address, &range))
		decode_parts(&b, range);
	for (u32 at = 0; at < flow->steps.nr; at++) {
		const struct effect *effect = flow__effect(flow, at);

		if (effect->kind == EFFECT_JUMP && !effect->target)
			add_switch(&b, at);
		else if (effect->kind == EFFECT_JUMP || effect->kind == EFFECT_BRANCH)
			add_edge(&b, at, effect->target);
	}
	cut_into_blocks(&b);
	for (u32 at = 0; at < flow->steps.nr; at++)
		resolve_call(flow, at);
	link_all(&b);
	vec__exit(&b.edges);
	flow__find_dominators(flow);
	flow__find_frame_offsets(flow);
}

void flow__exit(struct flow *flow)
{
	vec__for_each(block, &flow->blocks) {
		vec__exit(&block->from);
		vec__exit(&block->to);
	}
	vec__exit(&flow->blocks);
	vec__exit(&flow->steps);
	vec__exit(&flow->ranges);
	hashmap__exit(&flow->callees, free);
}

bool flow__writes(struct flow *flow, u32 point, int reg)
{
	const struct effect *effect = flow__effect(flow, point);

	if (effect->written >> reg & 1)
		return true;
	if (effect->kind != EFFECT_CALL || reg == flow->arch->sp ||
	    (flow->arch->preserved >> reg & 1))
		return false;
	return !effect->target || (flow__callee(flow, effect->target)->written >> reg & 1);
}
