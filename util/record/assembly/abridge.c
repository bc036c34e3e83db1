// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/abridge.h"

#include "source/links.h"

#define MAX_PIECES	  2048
#define KEPT_SCRIPT_BYTES (8 * KiB)

struct abridger {
	const struct snapshot *snapshot;
	struct space kept;
};

static void keep_links(struct abridger *a, const struct region *region)
{
	snapshot__keep_links(a->snapshot, &a->snapshot->space, region, &a->kept.memory, MAX_PIECES);
}

static bool is_referred_to(const struct abridger *a, u64 start, u64 end)
{
	u64 word;

	snapshot__for_each_ended(thread, a->snapshot) {
		vec__for_each(delivery, &thread->deliveries) {
			if (delivery->ip - start < end - start)
				return true;
		}
	}
	vec__for_each(region, &a->kept.memory.regions) {
		for (size_t at = 0; at < region->size; at += WORD_SIZE) {
			memcpy(&word, region->bytes + at, WORD_SIZE);
			if (host__unsigned(&a->snapshot->host, word) - start < end - start)
				return true;
		}
	}
	return false;
}

static void drop_history(struct snapshot *snapshot)
{
	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(delivery, &thread->deliveries)
			delivery->faults.nr = delivery->branches.nr = 0;
		thread->events.nr = 0;
	}
	vec__for_each(sender, &snapshot->senders)
		space__exit(&sender->space);
	snapshot->changes.nr = snapshot->formats.list.nr = 0;
	snapshot->jit_symbols.nr = snapshot->noted_symbols.nr = 0;
	snapshot->process.flags &= ~PROCESS_MAPS_WALKED;
	snapshot->process.flags |= PROCESS_ABRIDGED;
}

static void drop_context(struct snapshot *snapshot, struct copies *copies)
{
	snapshot->threads.nr = snapshot->nr_ended;
	copies->other_stacks.regions.nr = copies->deep_stack.regions.nr = 0;
	snapshot->context.arguments = (struct cursor){};
	snapshot->context.arguments_size = 0;
	snapshot->last_words = (struct last_words){};
	snapshot->heap.roots = (struct heap_roots){};
	snapshot->heap.frees.nr = 0;
}

/* The innermost frames of the first thread come first. They stay, for the signature. */
static void thin_scripts(struct memory *scripts)
{
	size_t nr = 0;

	for (size_t size = 0; nr < scripts->regions.nr && size < KEPT_SCRIPT_BYTES; nr++)
		size += scripts->regions.at[nr].size;
	scripts->regions.nr = nr;
}

/* Go's stacks lie side by side in its heap, so what is above a thread's may be its goroutine's. */
static bool has_goroutine_in(const struct snapshot *snapshot, const struct memory *deep)
{
	const struct region *last = deep->regions.nr ? vec__last(&deep->regions) : NULL;

	snapshot__for_each_ended(thread, snapshot) {
		if (last &&
		    thread->goroutine.sp + snapshot->host.stack_size > deep->regions.at->address &&
		    thread->goroutine.sp < last->address + last->size)
			return true;
	}
	return false;
}

void snapshot__thin_deep_stack(struct snapshot *snapshot, struct copies *copies)
{
	struct abridger a = { snapshot };

	if (has_goroutine_in(snapshot, &copies->deep_stack))
		copies->deep_stack.regions.nr = 0;
	vec__for_each(region, &copies->deep_stack.regions) {
		keep_links(&a, region);
		snapshot->context.deep_start = copies->deep_stack.regions.at->address;
		snapshot->context.deep_end = region->address + region->size;
	}
	memory__exit(&copies->deep_stack);
	copies->deep_stack = a.kept.memory;
}

struct space snapshot__abridge(struct snapshot *snapshot, struct copies *copies)
{
	struct space former = snapshot->space;
	struct abridger a = { snapshot };

	vec__for_each(region, &snapshot->space.memory.regions) {
		if (!snapshot->space.vmas.nr ||
		    snapshot__is_stack(snapshot, space__vma_at(&snapshot->space, region->address)))
			keep_links(&a, region);
	}
	vec__for_each(module, &snapshot->space.modules.list) {
		if (is_referred_to(&a, module->info.start, module->info.end))
			vec__push(&a.kept.modules.list, *module);
	}
	/* A file's code is told by its module. Scripts may hang from the program's data. */
	vec__for_each(vma, &snapshot->space.vmas) {
		bool is_generated = (vma->flags & (MAPPING_EXEC | MAPPING_FILE)) == MAPPING_EXEC;

		if (snapshot__is_stack(snapshot, vma) ||
		    (copies->scripts.regions.nr && vma__allows(vma, MAPPING_EXE | MAPPING_WRITE)) ||
		    (is_generated && is_referred_to(&a, vma->start, vma->end)))
			vec__push(&a.kept.vmas, *vma)->path = NULL;
	}
	snapshot->space = a.kept;
	drop_history(snapshot);
	drop_context(snapshot, copies);
	thin_scripts(&copies->scripts);
	copies->line_breaks.regions.nr = 0;
	return former;
}
