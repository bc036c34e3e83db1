// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/abridge.h"

#include "record/assembly/links.h"

#define MAX_PIECES	 2048
#define KEPT_INVOCATIONS 16

struct abridger {
	const struct snapshot *snapshot;
	struct space kept;
};

static void keep_links(struct abridger *a, const struct region *region)
{
	snapshot__keep_links(a->snapshot, &a->snapshot->space, region, &a->kept, MAX_PIECES);
}

static bool is_referred_to(const struct abridger *a, u64 start, u64 end)
{
	u64 word;

	vec__for_each(thread, &a->snapshot->threads) {
		vec__for_each(delivery, &thread->deliveries) {
			if (delivery->ip - start < end - start)
				return true;
		}
	}
	vec__for_each(region, &a->kept.regions) {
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
	vec__for_each(thread, &snapshot->threads) {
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

static void drop_context(struct snapshot *snapshot)
{
	vec__for_each(thread, &snapshot->others)
		space__exit(&thread->stack);
	snapshot->others.nr = snapshot->deep_stack.regions.nr = 0;
	snapshot->context.arguments = (struct cursor){};
	snapshot->context.arguments_size = 0;
	snapshot->last_words = (struct last_words){};
	snapshot->heap.roots = (struct heap_roots){};
	snapshot->heap.frees.nr = 0;
}

static bool text_overlaps(const struct script_text *text, const struct region *region)
{
	return text->address < region->address + region->size &&
	       region->address < text->address + text->size;
}

static bool is_text_in_use(const struct snapshot *snapshot, const struct region *region)
{
	vec__for_each(found, &snapshot->invocations) {
		if (text_overlaps(&found->invocation.name, region) ||
		    text_overlaps(&found->invocation.file, region) ||
		    text_overlaps(&found->invocation.lines, region))
			return true;
	}
	return false;
}

/* The innermost frames of the first thread stay, for the signature. */
static void thin_scripts(struct snapshot *snapshot)
{
	size_t kept = 0;

	vec__for_each(found, &snapshot->invocations) {
		if (found->tid == snapshot->threads.at->tid && kept < KEPT_INVOCATIONS)
			snapshot->invocations.at[kept++] = *found;
	}
	snapshot->invocations.nr = kept;
	kept = 0;
	vec__for_each(region, &snapshot->script_texts.regions) {
		if (is_text_in_use(snapshot, region))
			snapshot->script_texts.regions.at[kept++] = *region;
	}
	snapshot->script_texts.regions.nr = kept;
}

void snapshot__thin_deep_stack(struct snapshot *snapshot)
{
	struct abridger a = { snapshot };

	vec__for_each(region, &snapshot->deep_stack.regions)
		keep_links(&a, region);
	space__exit(&snapshot->deep_stack);
	snapshot->deep_stack = a.kept;
}

struct space snapshot__abridge(struct snapshot *snapshot)
{
	struct space former = snapshot->space;
	struct abridger a = { snapshot };

	vec__for_each(region, &snapshot->space.regions) {
		if (!snapshot->space.vmas.nr ||
		    snapshot__is_stack(snapshot, space__vma_at(&snapshot->space, region->address)))
			keep_links(&a, region);
	}
	vec__for_each(module, &snapshot->space.modules.list) {
		if (is_referred_to(&a, module->info.start, module->info.end))
			vec__push(&a.kept.modules.list, *module);
	}
	/* A file's code is told by its module. */
	vec__for_each(vma, &snapshot->space.vmas) {
		bool is_generated = (vma->flags & (MAPPING_EXEC | MAPPING_FILE)) == MAPPING_EXEC;

		if (snapshot__is_stack(snapshot, vma) ||
		    (is_generated && is_referred_to(&a, vma->start, vma->end)))
			vec__push(&a.kept.vmas, *vma)->path = NULL;
	}
	snapshot->space = a.kept;
	drop_history(snapshot);
	drop_context(snapshot);
	thin_scripts(snapshot);
	return former;
}
