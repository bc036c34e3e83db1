// SPDX-License-Identifier: GPL-2.0-only
/* Finds the runtimes' roots: those of malloc, libc's message, goroutines and scripts. */
#include <signal.h>

#include "arch/arch.h"
#include "base/alloc.h"
#include "runtimes/glibc-abi.h"
#include "runtimes/go/layout.h"
#include "runtimes/objects.h"
#include "runtimes/script.h"
#include "source/survey-heap.h"

#define TLS_MODULES   16
#define TLS_WORDS     24
#define DTV_ENTRY     16
#define ARENA_SEARCH  3 /* words on either side of the pointer to the cache */
#define TCACHE_DEPTH  8
#define MESSAGE_BYTES KiB
#define MESSAGE_PAGES 64 /* are searched, at each end of a mapping */
#define MAX_MESSAGES  64

static u64 peek(const struct survey *survey, u64 address)
{
	u64 word;

	return dump__peek(survey->dump, address, &word, sizeof(word)) == sizeof(word) ? word : 0;
}

static bool may_be_block(const struct survey *survey, u64 word)
{
	const struct vma *vma = space__vma_at(&survey->snapshot->space, word);

	return word % CHUNK_ALIGN == 0 && vma__allows(vma, MAPPING_WRITE) &&
	       !(vma->flags & (MAPPING_FILE | MAPPING_STACK));
}

/* Where the pointer to the thread's cache is, among the first locals of a module; or 0. */
static u64 find_tcache_slot(const struct survey *survey, u64 thread_pointer)
{
	const struct arch *arch = survey->snapshot->host.arch;
	u64 dtv = peek(survey, thread_pointer + arch->outside->dtv_slot);

	for (u64 module = 0; module <= TLS_MODULES; module++) {
		u64 locals = module < TLS_MODULES ?
				     peek(survey, dtv + (module + 1) * DTV_ENTRY) :
				     thread_pointer +
					     arch->tls_offset(TLS_WORDS * WORD_SIZE, WORD_SIZE);

		for (u64 slot = locals; locals && slot < locals + TLS_WORDS * WORD_SIZE;
		     slot += WORD_SIZE) {
			u64 word = peek(survey, slot);

			if (may_be_block(survey, word) &&
			    tcache_lists_offset(chunk_size_of(peek(survey, word - WORD_SIZE))))
				return slot;
		}
	}
	return 0;
}

static void keep_list(struct survey *survey, u64 block, u64 header)
{
	for (int i = 0; i < TCACHE_DEPTH && may_be_block(survey, block); i++) {
		dump__keep(survey->dump, block + header - WORD_SIZE, CHUNK_MIN);
		block = unscramble_link(block + header, peek(survey, block + header));
	}
}

static void find_heap_roots(struct survey *survey, const struct thread *thread, int nr)
{
	struct heap_roots *roots = &survey->snapshot->heap.roots;
	u64 slot = find_tcache_slot(survey, thread->thread_pointer), tcache, lists;

	if (!slot)
		return;
	tcache = roots->tcaches[nr] = peek(survey, slot);
	lists = tcache + tcache_lists_offset(chunk_size_of(peek(survey, tcache - WORD_SIZE)));
	dump__keep(survey->dump, lists, TCACHE_BINS * WORD_SIZE);
	for (u64 bin = 0; bin < TCACHE_BINS; bin++)
		keep_list(survey, peek(survey, lists + bin * WORD_SIZE), 0);
	for (s64 i = -ARENA_SEARCH; i <= ARENA_SEARCH && !roots->arenas[nr]; i++) {
		u64 arena = peek(survey, slot + i * WORD_SIZE);

		if (i && arena && may_be_block(survey, peek(survey, arena + ARENA_TOP)))
			roots->arenas[nr] = arena;
	}
	for (u64 bin = 0; bin < FAST_BINS && roots->arenas[nr]; bin++)
		keep_list(survey,
			  peek(survey, roots->arenas[nr] + ARENA_FAST_BINS + bin * WORD_SIZE),
			  CHUNK_HEADER);
}

static void add_copy(struct survey *survey, struct memory *to, u64 address, u64 size)
{
	u8 *bytes = *vec__push(&survey->copies.owned, xzalloc(size + 1));

	memory__add(to, address,
		    cursor__of(bytes, dump__fetch(survey->dump, address, bytes, size)));
}

/* glibc maps pages for it, and begins them with their size. */
static void find_messages(struct survey *survey)
{
	u64 page_size = survey->snapshot->host.page_size, reach = MESSAGE_PAGES * page_size;

	vec__for_each_reverse(vma, &survey->snapshot->space.vmas) {
		if (!(vma->flags & MAPPING_WRITE) ||
		    (vma->flags & (MAPPING_FILE | MAPPING_STACK | MAPPING_HEAP)))
			continue;
		for (u64 at = vma->start;
		     at < vma->end && survey->messages.regions.nr < MAX_MESSAGES; at += page_size) {
			u64 word = peek(survey, at);
			char text[MESSAGE_BYTES];

			if ((u32)word && (u32)word % page_size == 0 && (u32)word <= reach &&
			    word >> 32)
				add_copy(survey, &survey->messages, at,
					 sizeof(u32) + 1 +
						 strnlen(text,
							 dump__peek(survey->dump, at + sizeof(u32),
								    text, sizeof(text))));
			if (at - vma->start == reach)
				at = max(at, vma->end - reach);
		}
	}
}

/* The runtime's m for the thread that @g runs on, or 0 if @g is no running goroutine. */
static u64 machine_of(const struct survey *survey, u64 g)
{
	u64 m = peek(survey, g + GO_G_MACHINE);

	return m && peek(survey, peek(survey, m + GO_M_SYSTEM) + GO_G_MACHINE) == m ? m : 0;
}

static void find_goroutine(const struct survey *survey, struct thread *thread)
{
	const struct arch *arch = survey->snapshot->host.arch;
	u64 sp = thread->deliveries.at->sp;
	u64 m = machine_of(survey, thread->regs.value[arch->outside->goroutine]) ?:
			machine_of(survey, peek(survey, thread->thread_pointer +
								arch->outside->goroutine_slot));

	for (u64 at = GO_M_CURRENT_FIRST; m && at <= GO_M_CURRENT_LAST; at += WORD_SIZE) {
		u64 g = peek(survey, m + at);

		if (!g || peek(survey, g + GO_G_MACHINE) != m)
			continue;
		if (sp < peek(survey, g + GO_G_STACK_LOW) || sp >= peek(survey, g + GO_G_STACK_TOP))
			thread->goroutine = (struct goroutine){ peek(survey, g + GO_G_SAVED_SP),
								peek(survey, g + GO_G_SAVED_IP) };
		return;
	}
}

struct script_search {
	struct survey *survey;
	const struct object_map *map;
	struct hashmap seen;
};

/* All of it, since the decoder may read further than BPF would copy. */
static void note_text(struct survey *survey, const struct found_object *text,
		      const struct shape *shape)
{
	u64 size = (u64)shape->unit * (u32)peek(survey, text->address + shape->length_at);

	vec__push(&survey->dump->texts,
		  (struct source_text){ { text->start, text->start + size }, shape->unit });
}

/* Nothing is cut out of these: a script's name is no secret, whichever variable has it too. */
static bool keep_object(void *arg, const struct found_object *object)
{
	struct script_search *search = arg;
	struct survey *survey = search->survey;
	const struct shape *shape = &search->map->shapes[object->shape];
	u64 key = hash_mix(object->address, object->shape);

	if (vma__allows(space__vma_at(&survey->snapshot->space, object->start),
			MAPPING_DONT_DUMP) ||
	    survey->copies.scripts.regions.nr >= MAX_KEPT_REGIONS)
		return false;
	if (object->slot)
		add_copy(survey, &survey->copies.scripts, object->slot, WORD_SIZE);
	if (hashmap__get(&search->seen, key))
		return !(shape->flags & SHAPE_IS_SHARED);
	hashmap__put(&search->seen, key, search);
	if (shape->flags & SHAPE_IS_SOURCE)
		note_text(survey, object, shape);
	else if (object->size)
		add_copy(survey, &survey->copies.scripts, object->start, object->size);
	return true;
}

static void find_scripts(struct survey *survey)
{
	const struct snapshot *snapshot = survey->snapshot;
	struct object_map *map __free = interpreter__map(NULL, &snapshot->host.arch->pthread);
	struct script_search search = { survey, map };

	vec__for_each(thread, &snapshot->threads) {
		struct walk_roots roots = walk_roots__of(snapshot, thread);

		object_map__walk(map, &snapshot->space.memory, &roots, keep_object, &search);
	}
	hashmap__exit(&search.seen, NULL);
}

void survey__find_runtimes(struct survey *survey)
{
	struct snapshot *snapshot = survey->snapshot;

	if (snapshot->process.flags & PROCESS_UNDUMPABLE)
		return;
	snapshot__for_each_ended(thread, snapshot) {
		find_goroutine(survey, thread);
		find_heap_roots(survey, thread, 0);
		vec__for_each(delivery, &thread->deliveries) {
			if (delivery->signo == SIGABRT && !survey->messages.regions.nr)
				find_messages(survey);
		}
	}
	snapshot__for_each_other(thread, snapshot) {
		if (snapshot->nr_ended && thread->tid == snapshot->process.pid)
			find_heap_roots(survey, thread, 1);
	}
	survey__walk_heaps(survey);
	find_scripts(survey);
}
