/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows pointers, breadth first, from the crashed thread's registers and the top of its stack.
 * The process cannot be held for a reader to ask, so this copies blind, under a budget.
 */
#ifndef SEGVMON_BPF_SKEL_CRAWL_BPF_H
#define SEGVMON_BPF_SKEL_CRAWL_BPF_H

#include "chunks.bpf.h"

#define CRAWL_BUDGET	 (40 * 1024L)
#define LAST_LEVEL	 3
#define LOOKBACK	 64ULL
#define LOOKAHEAD	 192ULL
#define STACK_ROOTS	 64 /* words */
#define ABORT_ROOTS	 192 /* its caller lies beyond libc's frames */
#define FIELD_REACH	 4096ULL
#define LEAST_LINK	 0x400 /* a scrambled null, in a program that is not PIE */
#define CODE_BEFORE	 48
#define GLOBAL_RUN_UP	 512ULL
#define MAX_RUN_UPS	 2
#define FIRST_STACK_ROOT (NR_GPRS + CODE_BEFORE)

#define ENVIRONMENT_PIECE  4096ULL
#define ENVIRONMENT_PIECES 16

/* Each goes with the scratch of the same number, and is claimed with it. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, SCRATCH_LOCK + 1);
	__type(key, u32);
	__type(value, struct crawl);
} crawls SEC(".maps");

/* Narrows crawl->area, which is around @address, to one side of the environment. */
static __always_inline void keep_off_environment(struct crawl *crawl, u64 address)
{
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;
	u64 start = mm->env_start, end = mm->env_end;

	if (address >= end && crawl->area.start < end)
		crawl->area.start = end;
	else if (address < end && crawl->area.end > start)
		crawl->area.end = start;
}

/* Copies around @address, a page at a time. Returns how much can be read from there on. */
__noinline u64 copy_window(struct crawl *crawl, struct outbox *out, u64 address)
{
	u64 page = address & -PIECE_BYTES, start = (address & -CHUNK_ALIGN) - LOOKBACK,
	    end = address + LOOKAHEAD, edge;

	if (!crawl)
		return 0;
	keep_off_environment(crawl, address);
	start = start > crawl->area.start ? start : crawl->area.start;
	end = end < crawl->area.end ? end : crawl->area.end;
	if (address >= end)
		return 0;
	if (address >= crawl->copied_stack.start && end <= crawl->copied_stack.end)
		return end - address;
	if (start < page) {
		copy_piece(crawl, out, start, page - start);
		start = page;
	}
	edge = end < page + PIECE_BYTES ? end : page + PIECE_BYTES;
	if (!copy_piece(crawl, out, start, edge - start))
		return 0;
	return (copy_piece(crawl, out, edge, end - edge) ? end : edge) - address;
}

/* Returns false when the queue is empty, or the budget spent. */
__noinline int visit_next(struct crawl *crawl, struct outbox *out)
{
	u64 head, address, level, size;

	if (!crawl)
		return false;
	head = crawl->head;
	opaque(head);
	if (head >= MAX_NODES || head >= crawl->tail || crawl->budget <= 0)
		return false;
	crawl->head = head + 1;
	address = crawl->queue[head] & ~LEVEL_MASK;
	level = crawl->queue[head] & LEVEL_MASK;
	size = find_area(crawl, address) ? copy_window(crawl, out, address) : 0;
	size = size < sizeof(crawl->words) ? size : sizeof(crawl->words);
	crawl->words_size = size;
	opaque(size);
	if (!size || size > sizeof(crawl->words) ||
	    bpf_probe_read_user(crawl->words, size, (void *)address))
		return true;
	copy_neighbours(crawl, out, address);
	look_up_block(crawl, address);
	if (level >= LAST_LEVEL || crawl->area.kind == AREA_CONSTANTS)
		return true;
	crawl->level = level + 1;
	for (u64 i = 0; i < NODE_WORDS; i++)
		follow(crawl, i * sizeof(u64) < READ_ONCE(crawl->words_size) ? crawl->words[i] : 0,
		       crawl->level);
	return true;
}

static long visit_step(u32 i, struct crawl_loop *loop)
{
	int more = visit_next(loop->crawl, loop->out);

	push_batch(loop, false);
	return stop_if(!more);
}

/* Where a global, or a far field, has just been loaded from: no register leads there. Or 0. */
__noinline u64 copy_loaded_word(struct crawl *crawl, struct outbox *out, u64 at)
{
	u64 address, word;

	opaque(at);
	if (!crawl || at >= CODE_BEFORE)
		return 0;
	address = arch_guess_load(crawl->code + at, crawl->signal.regs.r[REG_IP] - CODE_BEFORE + at,
				  &crawl->signal.regs);
	if (!find_area(crawl, address))
		return 0;
	keep_off_environment(crawl, address);
	if (address + sizeof(u64) > crawl->area.end ||
	    !copy_piece(crawl, out, address, sizeof(u64)))
		return 0;
	word = user_word(address);
	/* What has overwritten a global pointer may have come from the array before it. */
	if (word >= LEAST_TARGET && (word >= USER_ADDR_LIMIT || word == crawl->suspect) &&
	    crawl->nr_run_ups++ < MAX_RUN_UPS) {
		u64 size = address - crawl->area.start < GLOBAL_RUN_UP ?
				   address - crawl->area.start :
				   GLOBAL_RUN_UP;

		copy_piece(crawl, out, address - size, size);
	}
	return word;
}

/* Queues root @nr: the registers, then what was just loaded, then the stack. False at the end. */
__noinline int add_root(struct crawl *crawl, struct outbox *out, u64 nr)
{
	u64 word;

	if (!crawl)
		return false;
	opaque(nr);
	if (nr < NR_GPRS) {
		word = crawl->signal.regs.r[nr];
		if (crawl->has_trap && !crawl->suspect && word >= LEAST_LINK &&
		    crawl->signal.trap_details[DETAIL_ADDRESS] - word < FIELD_REACH)
			crawl->suspect = word;
	} else if (nr < FIRST_STACK_ROOT) {
		word = copy_loaded_word(crawl, out, nr - NR_GPRS);
	} else if (bpf_probe_read_user(&word, sizeof(word),
				       (u64 *)(crawl->copied_stack.start & -sizeof(u64)) +
					       (nr - FIRST_STACK_ROOT))) {
		return false;
	}
	follow(crawl, word, 1);
	return true;
}

static long root_step(u32 i, struct crawl_loop *loop)
{
	return stop_if(!add_root(loop->crawl, loop->out, i));
}

/*
 * Takes up the signal of the open context at @level, or after the last, @death. Returns how many
 * roots it has. After a trap, what its handler raised is of no use.
 */
__noinline int choose_signal(struct crawl *crawl, struct signal *death, u32 level)
{
	struct handler_state *state = storage_find(&handlers, bpf_get_current_task_btf());
	struct signal *signal = death;

	if (level < MAX_OPEN)
		signal = state && level < state->depth ?
				 &state->slots[slot_of(state, level)].signal :
				 NULL;
	if (!crawl || !signal || (crawl->has_trap && signal->code <= 0))
		return 0;
	bpf_probe_read_kernel(&crawl->signal, sizeof(*signal), signal);
	crawl->copied_stack.start = signal->regs.r[REG_SP];
	crawl->copied_stack.end = signal->regs.r[REG_SP] + config.stack_size;
	__builtin_memset(crawl->code, 0, sizeof(crawl->code));
	if (signal->code <= 0)
		return FIRST_STACK_ROOT + ABORT_ROOTS;
	crawl->has_trap = true;
	bpf_probe_read_user(crawl->code, sizeof(crawl->code),
			    (void *)(signal->regs.r[REG_IP] - CODE_BEFORE));
	return FIRST_STACK_ROOT + STACK_ROOTS;
}

__noinline int crawl_begin(struct crawl *crawl)
{
	if (!crawl)
		return 0;
	__builtin_memset(crawl->areas, 0, sizeof(crawl->areas));
	crawl->roots = (struct heap_roots){};
	crawl->salt = bpf_ktime_get_ns() * GOLDEN_RATIO;
	crawl->budget = CRAWL_BUDGET;
	crawl->head = crawl->tail = crawl->nr_lookups = crawl->batched = crawl->has_trap = 0;
	crawl->suspect = crawl->wanted_bins = crawl->shim_state = crawl->log = 0;
	crawl->nr_frees = crawl->nr_reused = crawl->nr_deep = crawl->nr_run_ups = 0;
	return 0;
}

/* The recorder needs the environment to cut the program's copies of it out of the pointees. */
__noinline int write_environment(struct outbox *out, u64 nr)
{
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;
	u64 total = mm->env_end - mm->env_start, size = total - nr * ENVIRONMENT_PIECE;

	if (!out || nr * ENVIRONMENT_PIECE > total)
		return 0;
	*(u64 *)out->payload = total;
	size = size < ENVIRONMENT_PIECE ? size : ENVIRONMENT_PIECE;
	opaque(size);
	if (size > ENVIRONMENT_PIECE ||
	    bpf_probe_read_user(out->payload + sizeof(u64), size,
				(void *)(mm->env_start + nr * ENVIRONMENT_PIECE)))
		return 0;
	return (int)(sizeof(u64) + size);
}

static long environment_step(u32 i, struct crawl_loop *loop)
{
	int size = write_environment(loop->out, i);

	if (size > 0)
		push_evidence(loop->ctx, loop->out, SECTION_ENVIRONMENT, size);
	return stop_if(size <= 0);
}

static long roots_step(u32 i, struct crawl_loop *loop)
{
	push_batch(loop, true);
	*(struct heap_roots *)loop->out->payload = loop->crawl->roots;
	push_evidence(loop->ctx, loop->out, SECTION_HEAP, sizeof(struct heap_roots));
	return 0;
}

/* @death ended the current thread, which has claimed the scratch @user. */
static __always_inline void push_pointees(void *ctx, struct outbox *out, u32 user,
					  struct signal *death)
{
	struct crawl *crawl = bpf_map_lookup_elem(&crawls, &user);
	struct crawl_loop loop = { ctx, out, crawl };

	if (!crawl || !config.stack_size)
		return;
	bpf_loop(ENVIRONMENT_PIECES, environment_step, &loop, 0);
	crawl_begin(crawl);
	if (arch_is_compat(&death->regs))
		return;
	for (u32 thread = 0; thread < HEAP_THREADS; thread++) {
		if (!choose_thread(crawl, thread))
			continue;
		bpf_loop(TLS_MODULES + 1, locals_step, &loop, 0);
		find_arena(crawl);
	}
	for (u32 level = 0; level <= MAX_OPEN; level++)
		bpf_loop(choose_signal(crawl, death, level), root_step, &loop, 0);
	follow(crawl, crawl->roots.last_freed, LAST_LEVEL);
	if (has_glibc(crawl) && find_area(crawl, crawl->suspect << LINK_SHIFT) == AREA_HEAP)
		bpf_loop((1 << LINK_SHIFT) / CHUNK_ALIGN, null_link_step, &loop, 0);
	bpf_loop(HEAP_THREADS * TCACHE_BINS, tcache_step, &loop, 0);
	bpf_loop(MAX_NODES, visit_step, &loop, 0);
	push_damage(&loop, user, death);

	/* A block that turns up in a fast bin is wanted even if the queue was full. */
	crawl->list = crawl->depth = crawl->head = crawl->tail = 0;
	crawl->budget = CRAWL_BUDGET / 8;
	/* What the allocator has aborted for may be a link of any of them. */
	if (!crawl->has_trap && !crawl->roots.damaged_word)
		crawl->wanted_bins = -1;
	if (crawl->has_trap || !crawl->roots.damaged_word)
		bpf_loop(FAST_LINKS, fast_link_step, &loop, 0);
	bpf_loop(MAX_NODES, visit_step, &loop, 0);
	bpf_loop(1, roots_step, &loop, 0);
	if (crawl->log)
		bpf_loop(MAX_FREES + NR_NOTED_FREES, free_step, &loop, 0);
}

#endif
