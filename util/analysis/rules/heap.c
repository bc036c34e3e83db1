// SPDX-License-Identifier: GPL-2.0-only
/* The heap explains the bad value. */
#include <signal.h>

#include "analysis/finding.h"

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
	/* In its own code it may just have been given a bad pointer. */
	if (!call->is_deep && call->function->takes_block &&
	    !glibc_heap__is_start_of_heap(f->address))
		return SUPPORT_NONE;
	if (!call->is_deep && !strcmp(call->function->name, "posix_memalign"))
		return SUPPORT_NONE;
	finding->likely = call->function->takes_block;
	return SUPPORT_SHOWN;
}
