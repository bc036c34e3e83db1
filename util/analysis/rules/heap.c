// SPDX-License-Identifier: GPL-2.0-only
/* The heap explains the bad value. */
#include <signal.h>

#include "analysis/finding.h"

/* The thread may be in a new process, whose parent freed the block before the fork. */
struct culprit culprit__of_free(const struct facts *f, const struct logged_free *free)
{
	const struct crashed_process *process = &f->crash->process;
	bool is_inherited = (process->flags & PROCESS_IS_FORK) && free->tai < process->since;
	struct culprit culprit = { CALL_FREE, is_inherited ? process->parent_pid : process->pid,
				   .ns_tid = free->ns_tid, .tai = free->tai, .free = free };

	if (process->pid == process->ns_pid)
		culprit.tid = free->ns_tid;
	vec__for_each(peer, &f->peers->list) {
		if (peer->ns_tid == free->ns_tid && !is_inherited) {
			culprit.tid = peer->tid;
			culprit.comm = peer->comm;
		}
	}
	return culprit;
}

/* Otherwise the block was read after its free, but something else may have made the value bad. */
static bool explains_the_value(const struct facts *f, const struct freed_read *read)
{
	return read->link && !f->indexing.vma &&
	       (read->link == f->provenance.links || read->is_allocators_word);
}

enum support rule_freed(const struct facts *f, struct finding *finding)
{
	const struct freed_read *read = &f->heap.read;

	if (!read->block.state)
		return SUPPORT_NONE;
	finding->likely = !block_state__is_exact(read->block.state) || !explains_the_value(f, read);
	if (read->free)
		finding->culprit = culprit__of_free(f, read->free);
	return SUPPORT_SHOWN;
}

enum support rule_heap_corruption(const struct facts *f, struct finding *finding)
{
	const struct allocator_call *call = &f->heap.call;

	if (!call->function || f->signal->signo != SIGSEGV || !f->has_address)
		return SUPPORT_NONE;
	/* In its own code it may just have been given a bad pointer, to a block or for its result.
	 */
	if (!call->is_deep && call->function->takes_block &&
	    !glibc_heap__is_start_of_heap(f->address))
		return SUPPORT_NONE;
	if (!call->is_deep && !strcmp(call->function->name, "posix_memalign"))
		return SUPPORT_NONE;
	finding->likely = call->function->takes_block;
	return SUPPORT_SHOWN;
}
