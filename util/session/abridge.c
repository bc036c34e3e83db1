// SPDX-License-Identifier: GPL-2.0-only
#include "session/abridge.h"

#include "session/links.h"

#define MAX_PIECES	 2048
#define KEPT_INVOCATIONS 16

struct abridger {
	const struct crash *crash;
	struct space kept;
};

static void keep_links(struct abridger *a, const struct region *region)
{
	crash__keep_links(a->crash, &a->crash->space, region, &a->kept, MAX_PIECES);
}

static bool is_referred_to(const struct abridger *a, u64 start, u64 end)
{
	u64 word;

	vec__for_each(thread, &a->crash->threads) {
		vec__for_each(delivery, &thread->deliveries) {
			if (delivery->ip - start < end - start)
				return true;
		}
	}
	vec__for_each(region, &a->kept.regions) {
		for (size_t at = 0; at < region->size; at += WORD_SIZE) {
			memcpy(&word, region->bytes + at, WORD_SIZE);
			if (host__unsigned(&a->crash->host, word) - start < end - start)
				return true;
		}
	}
	return false;
}

static void drop_history(struct crash *crash)
{
	vec__for_each(thread, &crash->threads) {
		vec__for_each(delivery, &thread->deliveries)
			delivery->faults.nr = delivery->branches.nr = 0;
		thread->events.nr = 0;
	}
	vec__for_each(sender, &crash->senders)
		space__exit(&sender->space);
	crash->changes.nr = crash->formats.list.nr = 0;
	crash->jit_symbols.nr = crash->noted_symbols.nr = 0;
	crash->process.flags &= ~PROCESS_MAPS_WALKED;
	crash->process.flags |= PROCESS_ABRIDGED;
}

static void drop_context(struct crash *crash)
{
	vec__for_each(thread, &crash->others)
		space__exit(&thread->stack);
	crash->others.nr = crash->deep_stack.regions.nr = 0;
	crash->context.arguments = (struct cursor){};
	crash->context.arguments_size = 0;
	crash->last_words = (struct last_words){};
	crash->heap.roots = (struct heap_roots){};
	crash->heap.frees.nr = 0;
}

static bool text_overlaps(const struct script_text *text, const struct region *region)
{
	return text->address < region->address + region->size &&
	       region->address < text->address + text->size;
}

static bool is_text_in_use(const struct crash *crash, const struct region *region)
{
	vec__for_each(found, &crash->invocations) {
		if (text_overlaps(&found->invocation.name, region) ||
		    text_overlaps(&found->invocation.file, region) ||
		    text_overlaps(&found->invocation.lines, region))
			return true;
	}
	return false;
}

/* The innermost frames of the first thread stay, for the signature. */
static void thin_scripts(struct crash *crash)
{
	size_t kept = 0;

	vec__for_each(found, &crash->invocations) {
		if (found->tid == crash->threads.at->tid && kept < KEPT_INVOCATIONS)
			crash->invocations.at[kept++] = *found;
	}
	crash->invocations.nr = kept;
	kept = 0;
	vec__for_each(region, &crash->script_texts.regions) {
		if (is_text_in_use(crash, region))
			crash->script_texts.regions.at[kept++] = *region;
	}
	crash->script_texts.regions.nr = kept;
}

void crash__thin_deep_stack(struct crash *crash)
{
	struct abridger a = { crash };

	vec__for_each(region, &crash->deep_stack.regions)
		keep_links(&a, region);
	space__exit(&crash->deep_stack);
	crash->deep_stack = a.kept;
}

struct space crash__abridge(struct crash *crash)
{
	struct space former = crash->space;
	struct abridger a = { crash };

	vec__for_each(region, &crash->space.regions) {
		if (!crash->space.vmas.nr ||
		    crash__is_stack(crash, space__vma_at(&crash->space, region->address)))
			keep_links(&a, region);
	}
	vec__for_each(module, &crash->space.modules.list) {
		if (is_referred_to(&a, module->info.start, module->info.end))
			vec__push(&a.kept.modules.list, *module);
	}
	/* A file's code is told by its module. */
	vec__for_each(vma, &crash->space.vmas) {
		bool is_generated = (vma->flags & (MAPPING_EXEC | MAPPING_FILE)) == MAPPING_EXEC;

		if (crash__is_stack(crash, vma) ||
		    (is_generated && is_referred_to(&a, vma->start, vma->end)))
			vec__push(&a.kept.vmas, *vma)->path = NULL;
	}
	crash->space = a.kept;
	drop_history(crash);
	drop_context(crash);
	thin_scripts(crash);
	return former;
}
