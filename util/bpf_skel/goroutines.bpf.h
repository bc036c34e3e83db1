/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copies the goroutines that are on no thread, when Go's runtime gives up. Its own dump of them is
 * gone if that went to a pipe. No symbol is at hand, so their list is known by its first entry.
 */
#ifndef SEGVMON_BPF_SKEL_GOROUTINES_BPF_H
#define SEGVMON_BPF_SKEL_GOROUTINES_BPF_H

#include "go.bpf.h"

#define LIST_SEARCH	    32768 /* words of .bss, in which the linker puts small things first */
#define GOROUTINE_STACK	    4096
#define STEPS_PER_GOROUTINE 8

/* Looks at the next word. Returns whether the list begins there, or there is no more to search. */
__noinline int try_goroutine_list(struct goroutine_walk *walk)
{
	u64 slice[3], first;

	if (!walk)
		return false;
	walk->at += sizeof(u64);
	if (bpf_probe_read_user(slice, sizeof(slice), (void *)walk->at)) {
		walk->at |= PIECE_BYTES - sizeof(u64);
		return walk->at - bpf_get_current_task_btf()->mm->end_data >
		       LIST_SEARCH * sizeof(u64);
	}
	if (!is_user_pointer(slice[0]) || !slice[1] || slice[1] > slice[2] || slice[2] >> 32)
		return false;
	first = user_word(slice[0]);
	if (!is_user_pointer(first) || user_word(first + GO_G_SELF) != first)
		return false;
	walk->id_offset = user_word(first + GO_G_ID_LAST) == GO_MAIN_ID ? GO_G_ID_LAST :
									  GO_G_ID_FIRST;
	walk->array = slice[0];
	walk->nr = user_word(first + walk->id_offset) == GO_MAIN_ID ? slice[1] : 0;
	return !!walk->nr;
}

static long list_search_step(u32 i, struct capture_loop *loop)
{
	return stop_if(try_goroutine_list(&loop->s->goroutines));
}

/* Plans the next, from each end in turn. Returns false after the last. */
__noinline int plan_next_goroutine(struct goroutine_walk *walk, struct plan *plan)
{
	u64 seen, slot, g, status;
	bool is_parked;

	if (!walk || !plan || walk->nr_seen >= walk->nr || walk->nr_seen >= GO_MAX_LISTED ||
	    walk->nr_parked >= GO_MAX_PARKED)
		return false;
	seen = walk->nr_seen++;
	slot = walk->array + GO_LISTED_INDEX(seen, walk->nr) * sizeof(u64);
	g = user_word(slot);
	status = user_word(g + walk->id_offset - sizeof(u64));
	is_parked = GO_IS_PARKED(status);
	plan_begin(plan);
	if (!seen)
		plan_bytes(plan, walk->at, 2 * sizeof(u64));
	if (seen && !is_parked)
		return true;
	plan_bytes(plan, slot, sizeof(u64));
	plan_bytes(plan, g, GO_G_ID_LAST + sizeof(u64));
	if (is_parked)
		plan_range(plan, user_word(g + GO_G_SAVED_SP), user_word(g + GO_G_STACK_TOP),
			   GOROUTINE_STACK);
	walk->nr_parked += is_parked;
	return true;
}

static long goroutine_step(u32 i, struct capture_loop *loop)
{
	struct scratch *s = loop->s;
	int size = copy_next_piece(&s->out, &s->plan);

	if (size > 0)
		push_evidence(loop->ctx, &s->out, SECTION_MEMORY,
			      sizeof(struct memory_head) + size);
	return stop_if(size < 0 && !plan_next_goroutine(&s->goroutines, &s->plan));
}

/* Returns where their list is, or 0. */
static __always_inline u64 push_goroutines(void *ctx, struct scratch *s)
{
	u64 bss = bpf_get_current_task_btf()->mm->end_data;
	struct capture_loop loop = { ctx, s };

	s->goroutines = (struct goroutine_walk){ .at = (bss & -sizeof(u64)) - sizeof(u64) };
	s->out.section.scope = SCOPE_GOROUTINES;
	plan_begin(&s->plan);
	bpf_loop(LIST_SEARCH, list_search_step, &loop, 0);
	bpf_loop(GO_MAX_LISTED + GO_MAX_PARKED * STEPS_PER_GOROUTINE, goroutine_step, &loop, 0);
	return s->goroutines.nr ? s->goroutines.at : 0;
}

#endif
