// SPDX-License-Identifier: GPL-2.0-only
/* The block that was damaged or misused, with its neighbours and some of their words. */
#include "analysis/chase/guards.h"
#include "analysis/report/build.h"
#include "runtimes/glibc-chunks.h"

#define NEIGHBOURS 2 /* on each side */
#define EDGE	   (3 * WORD_SIZE) /* is shown of each end of a block, and from the mark on */

struct sketch {
	struct report *report;
	const struct facts *f;
	u64 mark, mark_size;
	bool has_headers;
};

static const char *state_of(const struct heap_block *block)
{
	static const char *const names[] = {
		[BLOCK_IN_CACHE] = "free, in a thread's cache",
		[BLOCK_IN_FAST_BIN] = "free, in a fast bin",
		[BLOCK_IN_BIN] = "free",
		[BLOCK_LOOKS_CACHED] = "likely free",
		[BLOCK_IN_TOP] = "the heap's unused top",
		[BLOCK_LOGGED] = "free",
	};

	return names[block->state];
}

static bool is_marked(const struct sketch *s, u64 address, u64 size)
{
	return address - s->mark < s->mark_size || s->mark - address < size;
}

static void add_word(const struct sketch *s, struct report_heap_block *block, u64 address, u64 size)
{
	struct report_word word = { address, size, .is_marked = is_marked(s, address, size) };

	word.value.known = memory__read(s->f->memory, address, &word.value.value, size) == size;
	if (word.value.known || word.is_marked)
		vec__push(&block->words, word);
}

static struct report_heap_block *add_block(const struct sketch *s, u64 address, u64 size,
					   const char *state)
{
	struct report_heap_block *block = vec__push(
		&s->report->heap_blocks, (struct report_heap_block){ address, size, state });
	u64 shown = size ?: EDGE, next = 0;
	u64 last_edge = round_up(shown - min(shown, EDGE), WORD_SIZE);
	u64 at_mark = s->mark - address < shown ? (s->mark - address) & -WORD_SIZE : 0;
	u64 middle = shown <= 3 * EDGE ? EDGE : at_mark; /* a short one is shown whole */
	const u64 starts[] = { 0, min(middle, last_edge), last_edge };

	if (s->has_headers)
		add_word(s, block, address - WORD_SIZE, WORD_SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		for (next = max(next, starts[i]); next - starts[i] < EDGE && next < shown;
		     next += WORD_SIZE)
			add_word(s, block, address + next, min(shown - next, WORD_SIZE));
	}
	return block;
}

static void add_earlier(const struct sketch *s, u64 address, int nr)
{
	struct heap_block block = glibc_heap__block_at(&s->f->heap.glibc, address - 2 * WORD_SIZE);

	if (!block.size || block.address + block.size + WORD_SIZE != address)
		return;
	if (nr > 1)
		add_earlier(s, block.address, nr - 1);
	add_block(s, block.address, block.size, state_of(&block));
}

/* A header that has been overwritten says nothing, however sound it looks. */
static void add_later(const struct sketch *s, struct heap_block block)
{
	const struct damage *damage = &s->f->heap.damage;

	for (int nr = 0; nr < NEIGHBOURS && block.size && block.state != BLOCK_IN_TOP; nr++) {
		u64 header = block.address + block.size;
		bool is_lost = is_marked(s, header, WORD_SIZE);

		if (is_lost)
			block = (struct heap_block){ header + WORD_SIZE, header == damage->word ?
										 damage->next_size :
										 0 };
		else
			block = glibc_heap__examine(&s->f->heap.glibc, header + WORD_SIZE);
		if (block.size || is_lost)
			add_block(s, block.address, block.size, state_of(&block));
	}
}

static void add_around(struct sketch s, const struct heap_block *block, const char *owner,
		       const char *mark)
{
	struct report_heap_block *suspect;

	s.has_headers = s.f->heap.glibc.is_in_use;
	s.report->heap_mark = mark;
	add_earlier(&s, block->address, NEIGHBOURS);
	suspect = add_block(&s, block->address, block->size, state_of(block));
	suspect->is_suspect = true;
	suspect->owner = *owner ? owner : NULL;
	if (s.has_headers)
		add_later(&s, *block);
}

/* Its neighbours are only its guards. */
static void add_guarded(struct report *report, const struct facts *f, const struct misuse *misuse)
{
	static const char *const marks[] = {
		[MISUSE_BOUNDS] = "the fatal access",	[MISUSE_MARGIN] = "overwritten",
		[MISUSE_FREED] = "used after the free", [MISUSE_FREED_TWICE] = "freed again",
		[MISUSE_UNSET] = "never set",
	};
	const struct guarded_block *block = misuse->block;
	struct sketch s = { report, f, block->address + misuse->offset, 1 };

	report->heap_mark = marks[misuse->kind];
	if (misuse->offset < 0)
		add_block(&s, s.mark, -misuse->offset, "before its start");
	add_block(&s, block->address, block->size, block->flags & GUARDED_FREED ? "free" : NULL)
		->is_suspect = true;
	if (misuse->offset >= (s64)block->size)
		add_block(&s, block->address + block->size, misuse->offset - block->size + 1,
			  "past its end");
}

void report__add_heap_blocks(struct report *report, const struct analysis *analysis)
{
	const struct facts *f = &analysis->facts;
	const struct given_pointer *given = &f->heap.given;
	const struct damage *damage = &f->heap.damage;
	const struct freed_read *read = &f->heap.read;
	struct misuse misuse = misuse__find(f);

	if (misuse.kind)
		add_guarded(report, f, &misuse);
	else if (damage->block.address && damage->block.size)
		add_around((struct sketch){ report, f, damage->word, max(damage->excess, 1) },
			   &damage->block, damage->owner, "overwritten");
	else if (given->kind >= GIVEN_INSIDE && given->block.size)
		add_around((struct sketch){ report, f, given->address, 1 }, &given->block,
			   given->object, "where the bad pointer points");
	else if (read->block.state && read->block.size &&
		 !strcmp(report->cause.kind, "use_after_free"))
		add_around((struct sketch){ report, f, read->address, 1 }, &read->block, "",
			   "read after the free");
}
