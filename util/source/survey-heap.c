// SPDX-License-Identifier: GPL-2.0-only
#include "source/survey-heap.h"

#define MAX_CHUNKS (1ULL << 28) /* in all */
#define READ_SIZE  (4 * KiB)

struct heap_reader {
	struct dump *dump;
	struct range buffered;
	u8 buffer[READ_SIZE];
};

#define HEAP_WALK_FUNCTION static
#include "runtimes/glibc-walk.h"

struct heap_survey {
	struct chunk_walk walk;
	struct heap_roots *roots;
	u64 nr_chunks;
	bool is_whole;
};

/* A heap may be far larger than a record, so none of this is kept. */
static int load_heap_word(struct chunk_walk *walk, u64 address)
{
	struct heap_reader *r = &walk->reader;

	if (address < r->buffered.start || address >= r->buffered.end) {
		r->buffered.start = address & -READ_SIZE;
		r->buffered.end = r->buffered.start +
				  dump__peek(r->dump, r->buffered.start, r->buffer, READ_SIZE);
	}
	if (address >= r->buffered.end || r->buffered.end - address < WORD_SIZE)
		return false;
	memcpy(&walk->word, r->buffer + (address - r->buffered.start), WORD_SIZE);
	return true;
}

/* What is found in an arena that is busy gives way to what is found in another. */
static void walk_heap(struct heap_survey *s)
{
	struct chunk_walk *walk = &s->walk;
	struct heap_roots *roots = s->roots;
	int step;

	if (roots->damaged_word && !(roots->walk_flags & HEAP_WALK_ARENA_BUSY))
		return;
	chunk_walk__begin(walk, walk->start);
	do
		step = chunk_walk__step(walk);
	while (step == CHUNK_SOUND && ++s->nr_chunks < MAX_CHUNKS);
	s->is_whole &= step == CHUNK_LAST;
	if (step != CHUNK_DAMAGED || !walk->before ||
	    (roots->damaged_word && chunk_walk__is_locked(walk)))
		return;
	chunk_walk__note_damage(walk,
				HEAP_WALK_FROM_START |
					(chunk_walk__is_locked(walk) ? HEAP_WALK_ARENA_BUSY : 0),
				roots);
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
	else
		s->is_whole = false;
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

void survey__walk_heaps(struct survey *survey)
{
	struct heap_roots *roots = &survey->snapshot->heap.roots;
	struct heap_survey s = { .walk.reader.dump = survey->dump,
				 .roots = roots,
				 .is_whole = true };

	if (!roots->tcaches[0] && !roots->tcaches[1])
		return;
	walk_main_heap(&s, &survey->snapshot->space);
	vec__for_each(vma, &survey->snapshot->space.vmas)
		walk_other_heaps(&s, vma);
	if (!roots->damaged_word && s.is_whole)
		roots->walk_flags = HEAP_WALK_WHOLE;
}
