// SPDX-License-Identifier: GPL-2.0-only
#include "source/survey-heap.h"

#include <signal.h>

#include "runtimes/frames.h"

/* Of pages that have headers, in all. A death outside libc seldom needs the walk. */
#define BUDGET_IN_LIBC	 (8 * GiB)
#define BUDGET_ELSEWHERE (256 * MiB)
#define READ_SIZE	 (4 * KiB)

struct heap_reader {
	struct dump *dump;
	u64 budget;
	struct range buffered;
	u8 buffer[READ_SIZE];
};

#define HEAP_WALK_FUNCTION static
#include "runtimes/glibc-walk.h"

/* What the allocator may have left so itself gives way to what it cannot have. */
enum weight { NO_DAMAGE, HALF_FREED, IN_BUSY_ARENA, PLAIN };

struct heap_survey {
	struct chunk_walk walk;
	struct heap_roots *roots;
	enum weight weight; /* of what the roots have */
	bool has_lost_its_way;
};

/* A heap may be far larger than a record, so none of this is kept. */
static int load_heap_word(struct chunk_walk *walk, u64 address)
{
	struct heap_reader *r = &walk->reader;

	if (address < r->buffered.start || address >= r->buffered.end) {
		if (!r->budget)
			return false;
		r->budget -= READ_SIZE;
		r->buffered.start = address & -READ_SIZE;
		r->buffered.end = r->buffered.start +
				  dump__peek(r->dump, r->buffered.start, r->buffer, READ_SIZE);
	}
	if (address >= r->buffered.end || r->buffered.end - address < WORD_SIZE)
		return false;
	memcpy(&walk->word, r->buffer + (address - r->buffered.start), WORD_SIZE);
	return true;
}

static void note_damage(struct heap_survey *s, enum chunk_step step)
{
	bool is_busy = chunk_walk__is_locked(&s->walk);
	enum weight weight = step == CHUNK_HALF_FREED ? HALF_FREED :
			     is_busy		      ? IN_BUSY_ARENA :
							PLAIN;

	if (weight <= s->weight || !s->walk.before)
		return;
	s->weight = weight;
	chunk_walk__note_damage(
		&s->walk, HEAP_WALK_FROM_START | (is_busy ? HEAP_WALK_ARENA_BUSY : 0), s->roots);
}

static void walk_heap(struct heap_survey *s)
{
	struct chunk_walk *walk = &s->walk;
	enum chunk_step step = CHUNK_SOUND;

	chunk_walk__begin(walk, walk->start);
	while (step == CHUNK_SOUND && s->weight != PLAIN) {
		step = chunk_walk__step(walk);
		if (step == CHUNK_DAMAGED || step == CHUNK_HALF_FREED)
			note_damage(s, step);
		if (step != CHUNK_HALF_FREED)
			continue;
		chunk_walk__pass(walk, chunk_size_of(heap_word(walk, walk->at + WORD_SIZE)));
		step = CHUNK_SOUND;
	}
	s->has_lost_its_way |= step != CHUNK_LAST;
}

static void walk_main_heap(struct heap_survey *s, const struct space *space)
{
	struct range heap = {};
	int first = !!s->roots->tcaches[1];

	vec__for_each(vma, &space->vmas) {
		if (vma->flags & MAPPING_HEAP)
			heap = (struct range){ heap.start ?: vma->start, vma->end };
	}
	if (chunk_walk__enter_main(&s->walk, heap.start, heap.end, s->roots->tcaches[first],
				   s->roots->arenas[first]))
		walk_heap(s);
}

/* Two heaps that are full may be one mapping. */
static void walk_other_heaps(struct heap_survey *s, const struct vma *vma)
{
	if (!vma__allows(vma, MAPPING_WRITE) || (vma->flags & (MAPPING_FILE | MAPPING_STACK)))
		return;
	for (u64 base = vma->start; base % THREAD_HEAP_SIZE == 0 && vma__contains(vma, base) &&
				    chunk_walk__enter_other(&s->walk, base);
	     base += THREAD_HEAP_SIZE)
		walk_heap(s);
}

static u64 budget_for(const struct snapshot *snapshot)
{
	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(signal, &thread->deliveries) {
			if (signal->signo == SIGABRT ||
			    module__is_libc(modules__find(&snapshot->space.modules, signal->ip,
							  signal->tai)))
				return BUDGET_IN_LIBC;
		}
	}
	return BUDGET_ELSEWHERE;
}

void survey__walk_heaps(struct survey *survey)
{
	struct heap_roots *roots = &survey->snapshot->heap.roots;
	struct heap_survey s = { .walk.reader = { survey->dump, budget_for(survey->snapshot) },
				 .roots = roots };

	/* A live process would change its heap under the walk. */
	if (!survey->snapshot->nr_ended || (!roots->tcaches[0] && !roots->tcaches[1]))
		return;
	walk_main_heap(&s, &survey->snapshot->space);
	vec__for_each(vma, &survey->snapshot->space.vmas)
		walk_other_heaps(&s, vma);
	if (s.walk.at && !s.weight && !s.has_lost_its_way)
		roots->walk_flags = HEAP_WALK_WHOLE;
}
