// SPDX-License-Identifier: GPL-2.0-only
#include "model/crash.h"
#include "model/clock-steps.h"
#include "model/limits.h"

static const char malformed[] = "a section is malformed";

struct decoder {
	struct crash *crash;
	VEC(struct map_change) stacks; /* until they are joined to their changes */
	struct cursor steps;
	enum scope scope;
	bool has_victim;
};

static struct space *space_of(struct decoder *d)
{
	return &d->crash->spaces[d->scope];
}

static const char *decode_victim(struct decoder *d, struct cursor *from)
{
	struct victim *victim = &d->crash->victim;

	d->has_victim = cursor__read(from, victim);
	victim->comm[COMM_LEN - 1] = victim->process_comm[COMM_LEN - 1] = '\0';
	return NULL;
}

static const char *decode_signal(struct decoder *d, struct cursor *from)
{
	struct delivery delivery = {};

	if (d->crash->deliveries.nr == MAX_SIGNALS)
		return "it has more than 16 signals";
	cursor__read(from, &delivery.signal);
	delivery.signal.code_len = min(delivery.signal.code_len, CODE_BYTES);
	vec__push(&d->crash->deliveries, delivery);
	return NULL;
}

static const char *decode_faults(struct decoder *d, struct cursor *from)
{
	size_t nr = from->left / sizeof(struct fault), oldest;
	struct fault ring[FAULT_RING];
	struct delivery *delivery;

	if (!d->crash->deliveries.nr || nr > FAULT_RING)
		return malformed;
	delivery = vec__last(&d->crash->deliveries);
	cursor__copy(from, ring, nr * sizeof(*ring));
	oldest = nr == FAULT_RING ? delivery->signal.nr_faults : 0;
	delivery->faults.nr = 0;
	for (size_t i = 0; i < nr; i++)
		vec__push(&delivery->faults, ring[(oldest + i) % FAULT_RING]);
	return NULL;
}

static const char *decode_branches(struct decoder *d, struct cursor *from)
{
	struct delivery *delivery;
	struct branch branch;

	if (!d->crash->deliveries.nr)
		return malformed;
	delivery = vec__last(&d->crash->deliveries);
	/* No branch comes from 0: what follows one that seems to is padding, or stale. */
	while (from->left && delivery->branches.nr < MAX_BRANCHES && cursor__read(from, &branch) &&
	       branch.from)
		vec__push(&delivery->branches, branch);
	return NULL;
}

static const char *decode_memory(struct decoder *d, struct cursor *from)
{
	struct memory memory;

	if (space_of(d)->regions.nr == MAX_CRASH_REGIONS)
		return "it has more than 4096 pieces of memory";
	if (cursor__read(from, &memory) && memory.address + from->left >= memory.address)
		vec__push(&space_of(d)->regions,
			  (struct region){ memory.address, from->at, from->left });
	return NULL;
}

static const char *decode_mapping(struct decoder *d, struct cursor *from)
{
	struct space *space = space_of(d);
	const struct vma *last = space->vmas.nr ? vec__last(&space->vmas) : NULL;
	struct vma vma = {};

	if (space->vmas.nr == MAX_CRASH_MAPPINGS)
		return "it has more than 16384 mappings";
	if (!cursor__read(from, &vma.map) || from->left > 2 * PAGE_BYTES)
		return malformed;
	/* The walk takes no lock, and another thread may have merged two mappings under it. */
	if (last && vma.map.start < last->map.end) {
		vma.map.offset += last->map.end - vma.map.start;
		vma.map.start = last->map.end;
	}
	if (vma.map.start >= vma.map.end)
		return NULL;
	if (!(vma.map.flags & MAPPING_SAME_PATH) && (vma.map.flags & MAPPING_FILE))
		vma.path = path__decode(from, vma.map.flags & MAPPING_PATH_CUT);
	else if (last && last->path && last->map.file.ino == vma.map.file.ino)
		vma.path = xstrdup(last->path);
	vec__push(&space->vmas, vma);
	return NULL;
}

static const char *decode_changes(struct decoder *d, struct cursor *from)
{
	struct map_change entry = {};

	while (from->left && cursor__read(from, &entry.change)) {
		if (d->crash->changes.nr == MAX_CRASH_CHANGES)
			return "it has more than 1024 map changes";
		entry.change.comm[COMM_LEN - 1] = '\0';
		entry.inherited = d->scope == SCOPE_PARENT;
		vec__push(&d->crash->changes, entry);
	}
	return NULL;
}

static const char *decode_call_stack(struct decoder *d, struct cursor *from)
{
	struct map_change entry = { .has_stack = true };
	struct call_stack head;

	if (d->stacks.nr == MAX_CRASH_CHANGES)
		return "it has more than 1024 call stacks";
	cursor__copy(from, &head, offsetof(struct call_stack, bytes));
	entry.change.tai = head.tai;
	entry.pid = head.pid;
	entry.regs = head.regs;
	entry.stack = (struct region){ .bytes = from->at, .size = from->left };
	vec__push(&d->stacks, entry);
	return NULL;
}

static const char *decode_cgroup(struct decoder *d, struct cursor *from)
{
	free(d->crash->cgroup);
	d->crash->cgroup = path__decode(from, false);
	return NULL;
}

static const char *decode_sender(struct decoder *d, struct cursor *from)
{
	struct sender *sender = &d->crash->senders[d->scope];

	cursor__read(from, sender);
	sender->comm[COMM_LEN - 1] = '\0';
	return NULL;
}

static const char *decode_module(struct decoder *d, struct cursor *from)
{
	struct module module;

	if (space_of(d)->modules.list.nr == MAX_CRASH_MAPPINGS)
		return "it has more than 16384 modules";
	if (!module__decode(&module, from))
		return malformed;
	vec__push(&space_of(d)->modules.list, module);
	return NULL;
}

static const char *decode_host(struct decoder *d, struct cursor *from)
{
	host__decode(&d->crash->host, from);
	return NULL;
}

static const char *decode_events(struct decoder *d, struct cursor *from)
{
	struct event event;

	while (from->left && event__decode(&event, from)) {
		if (d->crash->events.nr == MAX_CRASH_EVENTS)
			return "it has more than 1024 events";
		vec__push(&d->crash->events, event);
	}
	return NULL;
}

static const char *decode_jit_symbols(struct decoder *d, struct cursor *from)
{
	while (from->left) {
		struct jit_symbol symbol;

		if (d->crash->jit_symbols.nr == MAX_JIT_SYMBOLS)
			return "it has more than 16384 JIT symbols";
		cursor__read(from, &symbol.start);
		cursor__read(from, &symbol.size);
		symbol.name = cursor__string(from);
		if (symbol.name)
			vec__push(&d->crash->jit_symbols, symbol);
	}
	return NULL;
}

static const char *decode_clock_steps(struct decoder *d, struct cursor *from)
{
	d->steps = *from;
	return NULL;
}

static const char *decode_exe(struct decoder *d, struct cursor *from)
{
	d->crash->exe = cursor__string(from);
	return NULL;
}

static const char *decode_site(struct decoder *d, struct cursor *from)
{
	cursor__read(from, &d->crash->site);
	return NULL;
}

static const char *decode_tracepoint(struct decoder *d, struct cursor *from)
{
	if (d->crash->tracepoint_formats.nr < MAX_TRACEPOINTS)
		vec__push(&d->crash->tracepoint_formats, *from);
	return NULL;
}

static const char *(*const decoders[])(struct decoder *, struct cursor *) = {
	[SECTION_VICTIM] = decode_victim,
	[SECTION_SIGNAL] = decode_signal,
	[SECTION_FAULTS] = decode_faults,
	[SECTION_BRANCHES] = decode_branches,
	[SECTION_MEMORY] = decode_memory,
	[SECTION_MAPPING] = decode_mapping,
	[SECTION_CHANGES] = decode_changes,
	[SECTION_CALL_STACK] = decode_call_stack,
	[SECTION_CGROUP] = decode_cgroup,
	[SECTION_SENDER] = decode_sender,
	[SECTION_MODULE] = decode_module,
	[SECTION_HOST] = decode_host,
	[SECTION_EVENTS] = decode_events,
	[SECTION_JIT_SYMBOLS] = decode_jit_symbols,
	[SECTION_CLOCK_STEPS] = decode_clock_steps,
	[SECTION_EXE] = decode_exe,
	[SECTION_SITE] = decode_site,
	[SECTION_TRACEPOINT] = decode_tracepoint,
};

static int by_time(const void *a, const void *b)
{
	const struct map_change *x = a, *y = b;

	return compare(x->change.tai, y->change.tai) ?: compare(x->inherited, y->inherited);
}

static void join_stacks(struct decoder *d)
{
	vec__for_each(entry, &d->crash->changes) {
		vec__for_each(stack, &d->stacks) {
			if (stack->change.tai != entry->change.tai)
				continue;
			entry->has_stack = true;
			entry->pid = stack->pid;
			entry->regs = stack->regs;
			entry->stack = stack->stack;
		}
	}
}

/* Sorts the changes, less repeats and what the parent did after the fork. */
static void settle_changes(struct crash *crash)
{
	size_t kept = 0;

	vec__sort(&crash->changes, by_time);
	vec__for_each(entry, &crash->changes) {
		bool before = entry->change.tai < crash->victim.process_since;

		if (entry->inherited && !before)
			continue;
		if (before && !(crash->victim.flags & VICTIM_FORKED) && !crash->clock_stepped)
			continue;
		if (kept && crash->changes.at[kept - 1].change.tai == entry->change.tai &&
		    crash->changes.at[kept - 1].change.start == entry->change.start)
			continue;
		entry->inherited = before && (crash->victim.flags & VICTIM_FORKED);
		if (!entry->pid)
			entry->pid = entry->inherited ? crash->victim.parent_pid :
							crash->victim.pid;
		crash->changes.at[kept++] = *entry;
	}
	crash->changes.nr = kept;
}

const char *crash__decode(struct crash *crash, const void *data, size_t size)
{
	struct cursor from = cursor__of(data, size), payload;
	struct decoder d = { .crash = crash };
	const char *problem = NULL;
	struct section section;

	*crash = (struct crash){};
	while (!problem && section__next(&from, &section, &payload)) {
		if (section.type >= ARRAY_SIZE(decoders) || !decoders[section.type] ||
		    section.scope >= NR_SCOPES)
			continue;
		d.scope = section.scope;
		problem = decoders[section.type](&d, &payload) ?:
				  payload.overrun	       ? malformed :
								 NULL;
	}
	if (!problem && (from.overrun || !d.has_victim || !crash->deliveries.nr))
		problem = malformed;
	if (!problem) {
		join_stacks(&d);
		crash__undo_clock_steps(crash, d.steps);
		settle_changes(crash);
	}
	vec__exit(&d.stacks);
	return problem;
}

void crash__exit(struct crash *crash)
{
	vec__for_each(delivery, &crash->deliveries) {
		vec__exit(&delivery->faults);
		vec__exit(&delivery->branches);
	}
	vec__exit(&crash->deliveries);
	for (int scope = 0; scope < NR_SCOPES; scope++)
		space__exit(&crash->spaces[scope]);
	vec__exit(&crash->changes);
	vec__exit(&crash->events);
	vec__exit(&crash->jit_symbols);
	vec__exit(&crash->tracepoint_formats);
	free(crash->cgroup);
	crash->cgroup = NULL;
}

size_t crash__count_faults(const struct crash *crash)
{
	size_t count = 0;
	u32 before = 0;

	vec__for_each(delivery, &crash->deliveries) {
		count += min(delivery->faults.nr, delivery->signal.nr_faults - before);
		before = delivery->signal.nr_faults;
	}
	return count;
}

u64 crash__first_tai(const struct crash *crash)
{
	const struct delivery *first = &crash->deliveries.at[0];
	u64 tai = first->signal.tai;

	if (first->faults.nr)
		tai = min(tai, first->faults.at[0].tai);
	if (crash->changes.nr)
		tai = min(tai, crash->changes.at[0].change.tai);
	return tai;
}
