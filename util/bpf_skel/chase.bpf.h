/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows pointers, breadth first, from the crashed thread's registers and the top of its stack.
 * The process cannot be held for a reader to ask, so this copies blind, under a budget.
 */
#ifndef SEGVMON_BPF_SKEL_CHASE_BPF_H
#define SEGVMON_BPF_SKEL_CHASE_BPF_H

#include "allocator.bpf.h"

#define CHASE_BUDGET	 (40 * 1024L)
#define LAST_LEVEL	 3
#define LOOKBACK	 64ULL
#define LOOKAHEAD	 192ULL
#define STACK_ROOTS	 64 /* words */
#define ABORT_ROOTS	 192 /* its caller lies beyond libc's frames */
#define FIELD_REACH	 4096ULL
#define LEAST_LINK	 0x400 /* a scrambled null, in a program that is not PIE */
#define CODE_BEFORE	 48
#define FIRST_STACK_ROOT (NR_GPRS + CODE_BEFORE)

#define ENVIRONMENT_PIECE  4096ULL
#define ENVIRONMENT_PIECES 16

/* Each goes with the scratch of the same number, and is claimed with it. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, SCRATCH_LOCK + 1);
	__type(key, u32);
	__type(value, struct chase);
} chases SEC(".maps");

/* Narrows chase->area, which is around @address, to one side of the environment. */
static __always_inline void keep_off_environment(struct chase *chase, u64 address)
{
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;
	u64 start = mm->env_start, end = mm->env_end;

	if (address >= end && chase->area.start < end)
		chase->area.start = end;
	else if (address < end && chase->area.end > start)
		chase->area.end = start;
}

/* Copies around @address, a page at a time. Returns how much can be read from there on. */
__noinline u64 copy_window(struct chase *chase, struct outbox *out, u64 address)
{
	u64 page = address & -PIECE_BYTES, start = (address & -CHUNK_ALIGN) - LOOKBACK,
	    end = address + LOOKAHEAD, edge;

	if (!chase)
		return 0;
	keep_off_environment(chase, address);
	start = start > chase->area.start ? start : chase->area.start;
	end = end < chase->area.end ? end : chase->area.end;
	if (address >= end)
		return 0;
	if (address >= chase->copied_stack.start && end <= chase->copied_stack.end)
		return end - address;
	if (start < page) {
		copy_piece(chase, out, start, page - start);
		start = page;
	}
	edge = end < page + PIECE_BYTES ? end : page + PIECE_BYTES;
	if (!copy_piece(chase, out, start, edge - start))
		return 0;
	return (copy_piece(chase, out, edge, end - edge) ? end : edge) - address;
}

/* Returns false when the queue is empty, or the budget spent. */
__noinline int visit_next(struct chase *chase, struct outbox *out)
{
	u64 head, address, level, size;

	if (!chase)
		return false;
	head = chase->head;
	opaque(head);
	if (head >= MAX_NODES || head >= chase->tail || chase->budget <= 0)
		return false;
	chase->head = head + 1;
	address = chase->queue[head] & ~LEVEL_MASK;
	level = chase->queue[head] & LEVEL_MASK;
	size = find_area(chase, address) ? copy_window(chase, out, address) : 0;
	size = size < sizeof(chase->words) ? size : sizeof(chase->words);
	chase->words_size = size;
	opaque(size);
	if (!size || size > sizeof(chase->words) ||
	    bpf_probe_read_user(chase->words, size, (void *)address))
		return true;
	copy_neighbours(chase, out, address);
	look_up_block(chase, address);
	if (level >= LAST_LEVEL || chase->area.kind == AREA_CONSTANTS)
		return true;
	chase->level = level + 1;
	for (u64 i = 0; i < NODE_WORDS; i++)
		follow(chase, i * sizeof(u64) < READ_ONCE(chase->words_size) ? chase->words[i] : 0,
		       chase->level);
	return true;
}

static long visit_step(u32 i, struct chase_loop *loop)
{
	int more = visit_next(loop->chase, loop->out);

	push_batch(loop, false);
	return stop_if(!more);
}

/* Where a global, or a far field, has just been loaded from: no register leads there. Or 0. */
__noinline u64 copy_loaded_word(struct chase *chase, struct outbox *out, u64 at)
{
	u64 address;

	opaque(at);
	if (!chase || at >= CODE_BEFORE)
		return 0;
	address = arch_guess_load(chase->code + at, chase->signal.regs.r[REG_IP] - CODE_BEFORE + at,
				  &chase->signal.regs);
	if (!find_area(chase, address))
		return 0;
	keep_off_environment(chase, address);
	if (address + sizeof(u64) > chase->area.end ||
	    !copy_piece(chase, out, address, sizeof(u64)))
		return 0;
	return user_word(address);
}

/* Queues root @nr: the registers, then what was just loaded, then the stack. False at the end. */
__noinline int add_root(struct chase *chase, struct outbox *out, u64 nr)
{
	u64 word;

	if (!chase)
		return false;
	opaque(nr);
	if (nr < NR_GPRS) {
		word = chase->signal.regs.r[nr];
		if (chase->has_trap && !chase->suspect && word >= LEAST_LINK &&
		    chase->signal.trap_details[DETAIL_ADDRESS] - word < FIELD_REACH)
			chase->suspect = word;
	} else if (nr < FIRST_STACK_ROOT) {
		word = copy_loaded_word(chase, out, nr - NR_GPRS);
	} else if (bpf_probe_read_user(&word, sizeof(word),
				       (u64 *)(chase->copied_stack.start & -sizeof(u64)) +
					       (nr - FIRST_STACK_ROOT))) {
		return false;
	}
	follow(chase, word, 1);
	return true;
}

static long root_step(u32 i, struct chase_loop *loop)
{
	return stop_if(!add_root(loop->chase, loop->out, i));
}

/*
 * Takes up the signal of the open context at @level, or after the last, @death. Returns how many
 * roots it has. After a trap, what its handler raised is of no use.
 */
__noinline int choose_signal(struct chase *chase, struct signal *death, u32 level)
{
	struct handler_state *state = storage_find(&handlers, bpf_get_current_task_btf());
	struct signal *signal = death;

	if (level < MAX_OPEN)
		signal = state && level < state->depth ?
				 &state->slots[slot_of(state, level)].signal :
				 NULL;
	if (!chase || !signal || (chase->has_trap && signal->code <= 0))
		return 0;
	bpf_probe_read_kernel(&chase->signal, sizeof(*signal), signal);
	chase->copied_stack.start = signal->regs.r[REG_SP];
	chase->copied_stack.end = signal->regs.r[REG_SP] + config.stack_size;
	__builtin_memset(chase->code, 0, sizeof(chase->code));
	if (signal->code <= 0)
		return FIRST_STACK_ROOT + ABORT_ROOTS;
	chase->has_trap = true;
	bpf_probe_read_user(chase->code, sizeof(chase->code),
			    (void *)(signal->regs.r[REG_IP] - CODE_BEFORE));
	return FIRST_STACK_ROOT + STACK_ROOTS;
}

__noinline int chase_begin(struct chase *chase)
{
	if (!chase)
		return 0;
	__builtin_memset(chase->areas, 0, sizeof(chase->areas));
	chase->roots = (struct heap_roots){};
	chase->salt = bpf_ktime_get_ns() * GOLDEN_RATIO;
	chase->budget = CHASE_BUDGET;
	chase->head = chase->tail = chase->nr_lookups = chase->batched = chase->has_trap = 0;
	chase->suspect = chase->wanted_bins = chase->shim_state = chase->log = 0;
	chase->nr_frees = chase->nr_reused = 0;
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

static long environment_step(u32 i, struct chase_loop *loop)
{
	int size = write_environment(loop->out, i);

	if (size > 0)
		push_evidence(loop->ctx, loop->out, SECTION_ENVIRONMENT, size);
	return stop_if(size <= 0);
}

static long roots_step(u32 i, struct chase_loop *loop)
{
	push_batch(loop, true);
	*(struct heap_roots *)loop->out->payload = loop->chase->roots;
	push_evidence(loop->ctx, loop->out, SECTION_HEAP, sizeof(struct heap_roots));
	return 0;
}

/* @death ended the current thread, which has claimed the scratch @user. */
static __noinline void push_pointees(void *ctx, struct outbox *out, u32 user, struct signal *death)
{
	struct chase *chase = bpf_map_lookup_elem(&chases, &user);
	struct chase_loop loop = { ctx, out, chase };

	if (!chase || !config.stack_size)
		return;
	bpf_loop(ENVIRONMENT_PIECES, environment_step, &loop, 0);
	chase_begin(chase);
	if (arch_is_compat(&death->regs))
		return;
	for (u32 thread = 0; thread < HEAP_THREADS; thread++) {
		if (!choose_thread(chase, thread))
			continue;
		bpf_loop(TLS_MODULES + 1, locals_step, &loop, 0);
		find_arena(chase);
	}
	for (u32 level = 0; level <= MAX_OPEN; level++)
		bpf_loop(choose_signal(chase, death, level), root_step, &loop, 0);
	follow(chase, chase->roots.last_freed, LAST_LEVEL);
	if (has_glibc(chase) && find_area(chase, chase->suspect << LINK_SHIFT) == AREA_HEAP)
		bpf_loop((1 << LINK_SHIFT) / CHUNK_ALIGN, null_link_step, &loop, 0);
	bpf_loop(HEAP_THREADS * TCACHE_BINS, tcache_step, &loop, 0);
	bpf_loop(MAX_NODES, visit_step, &loop, 0);

	/* A block that turns up in a fast bin is wanted even if the queue was full. */
	chase->list = chase->depth = chase->head = chase->tail = 0;
	chase->budget = CHASE_BUDGET / 8;
	if (chase->has_trap)
		bpf_loop(FAST_LINKS, fast_link_step, &loop, 0);
	bpf_loop(MAX_NODES, visit_step, &loop, 0);
	bpf_loop(1, roots_step, &loop, 0);
	if (chase->log)
		bpf_loop(MAX_FREES + 1, free_step, &loop, 0);
}

#endif
