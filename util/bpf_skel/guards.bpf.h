/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies the records of the guarded blocks that a crash points to. */
#ifndef SEGVMON_BPF_SKEL_GUARDS_BPF_H
#define SEGVMON_BPF_SKEL_GUARDS_BPF_H

#include "../heap_shim/pool.h"
#include "crawl.bpf.h"

_Static_assert(sizeof(struct guard_record) <= PAYLOAD_MAX, "a record goes in one section");

static __always_inline u64 find_pool(const struct crawl *crawl)
{
	return user_word(crawl->shim_state + offsetof(struct shim_state, guards));
}

/* Writes the record for the library's complaint, the fault, or a register. Returns its size. */
__noinline int write_guarded(struct crawl *crawl, struct outbox *out, u64 nr)
{
	struct guard_pool pool;
	u64 address;
	u32 owner = 0;

	if (!crawl || !out || bpf_probe_read_user(&pool, sizeof(pool), (void *)find_pool(crawl)))
		return 0;
	address = nr ? crawl->signal.trap_details[DETAIL_ADDRESS] : pool.roots.complaint_address;
	nr -= 2;
	opaque(nr);
	if (nr < NR_GPRS)
		address = crawl->signal.regs.r[nr];
	address &= ~UNSET_MASK;
	if (address < pool.roots.pool_start || address >= pool.roots.pool_end)
		return 0;
	bpf_probe_read_user(&owner, sizeof(owner),
			    (u32 *)pool.owners +
				    ((address - pool.roots.pool_start) >> (pool.page_shift & 63)));
	owner &= ~OWNER_LIVE;
	if (!owner || bpf_probe_read_user(out->payload, sizeof(struct guard_record),
					  (struct guard_record *)pool.records + (owner - 1)))
		return 0;
	return sizeof(struct guard_record);
}

static long guarded_step(u32 nr, struct crawl_loop *loop)
{
	if (write_guarded(loop->crawl, loop->out, nr))
		push_evidence(loop->ctx, loop->out, SECTION_GUARDED, sizeof(struct guard_record));
	return 0;
}

/* After push_pointees(), which finds the library and the signal. */
static __always_inline void push_guarded(void *ctx, struct outbox *out, u32 user)
{
	struct crawl_loop loop = { ctx, out, bpf_map_lookup_elem(&crawls, &user) };
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;
	struct chase_roots *roots = (void *)out->payload;
	bool has_guards;

	if (!loop.crawl || !config.stack_size)
		return;
	/* A read that fails leaves zeros. */
	has_guards = !bpf_probe_read_user(roots, sizeof(*roots), (void *)find_pool(loop.crawl));
	roots->heap_start = mm->start_brk;
	roots->stack_start = mm->start_stack;
	push_evidence(ctx, out, SECTION_CHASE, sizeof(*roots));
	bpf_loop(has_guards ? 2 + NR_GPRS : 0, guarded_step, &loop, 0);
}

#endif
