/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Looks for damage in glibc's heap. There is no time to walk a large one, so this walks the chunks
 * around each pointer that the thread holds, and then from the start for as long as it may.
 *
 * A walk that begins in the middle tries each place until it is on a chain of headers. That may be
 * a stale one, or another thread may be changing it, so a longer walk must end at the same word.
 */
#ifndef SEGVMON_BPF_SKEL_CHUNKS_BPF_H
#define SEGVMON_BPF_SKEL_CHUNKS_BPF_H

#include "allocator.bpf.h"
#include "heap-reader.bpf.h"

#define SEARCH_NS      500000ULL /* from the signal, if the allocator may have failed */
#define GLANCE_NS      150000ULL /* otherwise */
#define LIBC_REACH     (8ULL << 20) /* from its code to its main arena */
#define OWNERS_NS      50000ULL /* more, to find who points to the damage */
#define NS_PER_THREAD  200ULL /* which a later stage will need */
#define UNTIMED_STEPS  1024 /* so that a slow machine still walks a small heap */
#define STEPS_PER_LOOK 64 /* at the clock */
#define STEPS_PER_CALL 8 /* under the mitigations, a return costs more than a step */
#define SEARCH_CALLS   (1 << 15)

#define WINDOW	      (8 * 1024ULL)
#define RUN_UP	      (16 * 1024ULL)
#define LONG_RUN_UP   (128 * 1024ULL)
#define NR_WINDOWS    32
#define SURE_LINKS    3
#define FIRST_ROOTS   12 /* these get a walk each, which shows the bounds of their blocks */
#define DAMAGE_PIECES 5
#define GLOBALS_BYTES (64 * 1024ULL)

struct chunk_search {
	struct chunk_walk walk; /* between two walks, it is at 0 */
	u64 origin, links; /* of the chain in hand */
	u64 from, until; /* where damage counts */
	u64 root; /* the pointer that the walk is about, or 0 for a walk of the whole heap */
	u64 suspect; /* where the walk before ended, if this one is to confirm that */
	u64 windows[NR_WINDOWS]; /* that have been walked */
	u64 deadline;
	s64 steps_left; /* until the next look at the clock */
	u32 next_root, nr_walks, nr_heaps, is_alone;
};

/* Each goes with the scratch of the same number, and is claimed with it. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, SCRATCH_LOCK + 1);
	__type(key, u32);
	__type(value, struct chunk_search);
} chunk_searches SEC(".maps");

/* Takes up the heap that @address is in. Returns whether there is one. */
__noinline int enter_heap(struct crawl *crawl, struct chunk_walk *walk, u64 address)
{
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;
	u64 start = mm->start_brk, end = mm->brk, tcache, arena;

	if (!crawl || !walk)
		return false;
	if (chunk_walk__has(walk, address))
		return true;
	tcache = crawl->roots.tcaches[1] ?: crawl->roots.tcaches[0];
	arena = crawl->roots.tcaches[1] ? crawl->roots.arenas[1] : crawl->roots.arenas[0];
	if (address >= start && address < end)
		return chunk_walk__enter_main(walk, start, end, tcache, arena);
	return chunk_walk__enter_other(walk, address);
}

static __always_inline void begin_chain(struct chunk_search *search, u64 origin)
{
	chunk_walk__begin(&search->walk, origin);
	search->origin = origin;
	search->links = 0;
}

/* Begins @run_up before @address, or at the start of the heap. */
static __always_inline void begin_walk(struct chunk_search *search, u64 address, u64 run_up)
{
	u64 start = search->walk.start;

	search->walk.reader.buffered = 0;
	begin_chain(search, address > start + run_up ? (address - run_up) & -CHUNK_ALIGN : start);
}

/* Begins a walk around the next pointer of the queue, if that is worth one. */
__noinline int try_next_root(struct crawl *crawl, struct chunk_search *search)
{
	u64 nr, root, window, *seen;

	if (!crawl || !search)
		return 0;
	nr = search->next_root++;
	opaque(nr);
	if (nr >= MAX_NODES)
		return 0;
	root = crawl->queue[nr] & ~LEVEL_MASK;
	window = root & -WINDOW;
	seen = &search->windows[window / WINDOW % NR_WINDOWS];
	if ((*seen == window && search->nr_walks >= FIRST_ROOTS) ||
	    (root >= crawl->copied_stack.start && root < crawl->copied_stack.end) ||
	    find_area(crawl, root) != AREA_HEAP || !enter_heap(crawl, &search->walk, root))
		return 0;
	*seen = window;
	search->nr_walks++;
	search->root = root;
	search->suspect = 0;
	search->from = window - RUN_UP;
	search->until = window + WINDOW + WINDOW / 2;
	begin_walk(search, window, RUN_UP);
	return 0;
}

/* Begins a walk of the damaged heap or the thread's own, and then of the main one. */
__noinline int try_next_heap(struct crawl *crawl, struct chunk_search *search)
{
	u64 main = bpf_get_current_task_btf()->mm->brk - 1, address = main;

	if (!crawl || !search)
		return 0;
	if (!search->nr_heaps++)
		address = crawl->roots.damaged_word ?: crawl->roots.tcaches[0];
	else if (chunk_walk__has(&search->walk, main))
		return 0;
	if (!enter_heap(crawl, &search->walk, address))
		return 0;
	search->root = search->suspect = search->from = 0;
	search->until = search->walk.end;
	begin_walk(search, 0, 0);
	return 0;
}

/* Ends the walk, or begins the one that is to confirm it. */
__noinline int weigh_damage(struct crawl *crawl, struct chunk_search *search)
{
	struct chunk_walk *walk;
	u64 flags = 0;

	if (!crawl || !search)
		return 0;
	walk = &search->walk;
	if (search->origin == walk->start)
		flags = HEAP_WALK_FROM_START;
	if (walk->damaged != search->suspect && !(flags && search->is_alone)) {
		search->suspect = walk->damaged;
		begin_walk(search, flags ? 0 : walk->before, LONG_RUN_UP);
		chunk_walk__set_arena(walk, walk->arena);
		return 0;
	}
	if (!search->is_alone && chunk_walk__is_locked(walk))
		flags |= HEAP_WALK_ARENA_BUSY;
	chunk_walk__note_damage(walk, flags, &crawl->roots);
	walk->at = 0;
	return 0;
}

/* One link will do beside the pointer, as the chunk before a large one may be out of reach. */
static __always_inline bool is_worth_weighing(const struct chunk_search *search)
{
	const struct chunk_walk *walk = &search->walk;

	if (search->origin == walk->start)
		return search->links;
	if (walk->damaged < search->from || !search->links)
		return false;
	if (search->suspect)
		return search->links >= (walk->damaged == search->suspect ? 2 : SURE_LINKS);
	return search->links >= 2 || search->root - walk->before <= CHUNK_HEADER ||
	       search->root - walk->at <= CHUNK_HEADER;
}

/* The chain in hand has come to @step, or is sound and has left the window. */
static __always_inline void end_chain(struct crawl *crawl, struct chunk_search *search, int step)
{
	struct chunk_walk *walk = &search->walk;
	u64 next;

	if ((step == CHUNK_DAMAGED || step == CHUNK_HALF_FREED) && is_worth_weighing(search)) {
		weigh_damage(crawl, search);
		return;
	}
	if (search->origin == walk->start) {
		if (step == CHUNK_LAST && search->is_alone && !crawl->roots.damaged_word)
			crawl->roots.walk_flags = HEAP_WALK_WHOLE;
		walk->at = 0;
		return;
	}
	next = (search->links >= SURE_LINKS ? walk->at : search->origin) + CHUNK_ALIGN;
	/* Each read of a page that is not there costs a fault. */
	if (step == CHUNK_UNKNOWN && !search->links)
		next = (next + PIECE_BYTES - 1) & -PIECE_BYTES;
	begin_chain(search, next < search->until && next + CHUNK_MIN < walk->end ? next : 0);
}

/* Deals with the sound chunk that the walk has just passed. */
static __always_inline void pass_chunk(struct crawl *crawl, struct outbox *out,
				       struct chunk_search *search)
{
	struct chunk_walk *walk = &search->walk;
	bool is_from_start = search->origin == walk->start;

	search->links++;
	/* What an earlier walk took for damage was on a stale chain. */
	if (is_from_start && crawl->roots.damaged_word - walk->start < walk->before - walk->start)
		crawl->roots.sound_chunk = crawl->roots.damaged_word = crawl->roots.walk_flags = 0;
	if (search->root - walk->before < walk->at - walk->before && !search->suspect &&
	    search->nr_walks <= FIRST_ROOTS && (is_from_start || search->links >= SURE_LINKS)) {
		copy_piece(crawl, out, walk->before, CHUNK_HEADER);
		copy_piece(crawl, out, walk->at, CHUNK_HEADER);
	}
}

__noinline int walk_on(struct crawl *crawl, struct outbox *out, struct chunk_search *search)
{
	if (!crawl || !search)
		return 0;
#pragma nounroll
	for (int i = 0; i < STEPS_PER_CALL && search->walk.at; i++) {
		int step = chunk_walk__step(&search->walk);

		if (step == CHUNK_SOUND)
			pass_chunk(crawl, out, search);
		if (step != CHUNK_SOUND || search->walk.before >= search->until)
			end_chain(crawl, search, step);
		search->steps_left--;
	}
	return 0;
}

/* Returns false when the search is over. */
static __always_inline bool search_chunks(struct crawl *crawl, struct outbox *out,
					  struct chunk_search *search)
{
	if (search->walk.at) {
		walk_on(crawl, out, search);
		return true;
	}
	if (crawl->roots.walk_flags & (HEAP_WALK_FROM_START | HEAP_WALK_WHOLE))
		return false;
	search->steps_left--;
	if (search->next_root < crawl->tail && !crawl->roots.damaged_word)
		try_next_root(crawl, search);
	else if (search->nr_heaps < 2)
		try_next_heap(crawl, search);
	else
		return false;
	return true;
}

struct search_loop {
	struct crawl_loop crawl;
	struct chunk_search *search;
};

static __always_inline bool is_late(struct chunk_search *search)
{
	if (search->steps_left > 0)
		return false;
	search->steps_left = STEPS_PER_LOOK;
	return bpf_ktime_get_tai_ns() > search->deadline;
}

static long search_step(u32 i, struct search_loop *loop)
{
	int more = search_chunks(loop->crawl.crawl, loop->crawl.out, loop->search);

	push_batch(&loop->crawl, false);
	return stop_if(!more || is_late(loop->search));
}

/* Piece @nr of what the reader needs: the starts of two chunks, and all around the damage. */
__noinline int copy_damage(struct crawl *crawl, struct outbox *out, u64 nr)
{
	u64 address, size = MAX_PIECE;

	if (!crawl)
		return 0;
	address = (crawl->roots.damaged_word & -MAX_PIECE) + (nr - 3) * MAX_PIECE;
	if (nr < 2) {
		address = nr ? crawl->roots.sound_chunk - CHUNK_MIN : crawl->roots.earlier_chunk;
		size = 4 * CHUNK_MIN;
	}
	if (find_area(crawl, address) != AREA_HEAP)
		return 0;
	copy_piece(crawl, out, address,
		   size < crawl->area.end - address ? size : crawl->area.end - address);
	return 0;
}

/* Whether the sound chunk is in a bin shows in the links that lead back to it. */
__noinline int copy_back_link(struct crawl *crawl, struct outbox *out, u64 nr)
{
	u64 links;

	if (!crawl)
		return 0;
	links = user_word(crawl->roots.sound_chunk + CHUNK_HEADER + nr * sizeof(u64)) +
		CHUNK_HEADER;
	if (find_area(crawl, links) >= AREA_DATA && links + 2 * sizeof(u64) <= crawl->area.end)
		copy_piece(crawl, out, links, 2 * sizeof(u64));
	return 0;
}

static long damage_step(u32 i, struct crawl_loop *loop)
{
	copy_damage(loop->crawl, loop->out, i);
	if (i < 2)
		copy_back_link(loop->crawl, loop->out, i);
	push_batch(loop, false);
	return 0;
}

/* Copies the next word of the program's globals if it leads to the damage. False at the end. */
__noinline int copy_owner(struct crawl *crawl, struct outbox *out, struct chunk_walk *walk)
{
	u64 first, at;

	if (!crawl || !walk)
		return false;
	at = walk->at;
	walk->at += sizeof(u64);
	first = crawl->roots.earlier_chunk ?: crawl->roots.sound_chunk;
	if (!load_heap_word(walk, at))
		walk->at = (at + PIECE_BYTES) & -PIECE_BYTES;
	else if (walk->word - first <= crawl->roots.damaged_word + sizeof(u64) - first)
		copy_piece(crawl, out, at, sizeof(u64));
	return walk->at < walk->end;
}

static long owner_step(u32 i, struct search_loop *loop)
{
	int more = copy_owner(loop->crawl.crawl, loop->crawl.out, &loop->search->walk);

	loop->search->steps_left--;
	push_batch(&loop->crawl, false);
	return stop_if(!more || is_late(loop->search));
}

__noinline int search_begin(struct crawl *crawl, struct chunk_search *search, u64 tai)
{
	u64 nr_threads = bpf_get_current_task_btf()->signal->nr_threads;
	bool may_have_failed;

	if (!crawl || !search)
		return 0;
	may_have_failed = !crawl->has_trap || (crawl->roots.arenas[1] ?: crawl->roots.arenas[0]) -
							      crawl->signal.regs.r[REG_IP] <
						      LIBC_REACH;
	__builtin_memset(search->windows, 0, sizeof(search->windows));
	search->walk.at = search->walk.start = search->walk.end = 0;
	search->walk.reader.readable.end = search->walk.reader.buffered = 0;
	search->next_root = search->nr_walks = search->nr_heaps = 0;
	search->is_alone = nr_threads == 1;
	search->steps_left = UNTIMED_STEPS;
	search->deadline = tai + (may_have_failed ? SEARCH_NS : GLANCE_NS) -
			   nr_threads * NS_PER_THREAD;
	/* The reader would not trust a walk from the middle. */
	if (!may_have_failed)
		search->next_root = MAX_NODES;
	crawl->nr_lookups = MAX_LOOKUPS / 2;
	return 0;
}

__noinline int begin_owners(struct chunk_search *search)
{
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;

	if (!search)
		return 0;
	search->walk.at = mm->start_data & -sizeof(u64);
	search->walk.end = search->walk.at + GLOBALS_BYTES;
	search->steps_left = UNTIMED_STEPS;
	search->deadline += OWNERS_NS;
	return 0;
}

/* The queue has the pointers that the thread holds. */
static __always_inline void push_damage(struct crawl_loop *crawl, u32 user, struct signal *death)
{
	struct search_loop loop = { *crawl, bpf_map_lookup_elem(&chunk_searches, &user) };

	if (!loop.search || !has_glibc(crawl->crawl))
		return;
	search_begin(crawl->crawl, loop.search, death->tai);
	bpf_loop(SEARCH_CALLS, search_step, &loop, 0);
	if (!crawl->crawl->roots.damaged_word)
		return;
	bpf_loop(DAMAGE_PIECES, damage_step, crawl, 0);
	if (crawl->crawl->log)
		look_up_free(crawl->crawl, crawl->crawl->roots.sound_chunk + CHUNK_HEADER);
	begin_owners(loop.search);
	bpf_loop(GLOBALS_BYTES / sizeof(u64), owner_step, &loop, 0);
}

#endif
