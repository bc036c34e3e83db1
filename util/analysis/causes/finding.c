// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/causes/finding.h"

static bool has_value(const struct link *link, u64 value)
{
	return link->value.known && link->value.value == value;
}

const struct link *finding__bad_value(const struct finding *finding, const struct facts *f)
{
	const struct link *link = f->provenance.nr_links ? f->provenance.links : NULL;

	switch (finding->id) {
	case CAUSE_null:
	case CAUSE_null_call:
		return link && (has_value(link, 0) || finding->null.is_below) ? link : NULL;
	case CAUSE_error_pointer:
		return link && has_value(link, ~0ULL) ? link : NULL;
	/* The pointer is not to blame for these. */
	case CAUSE_bad_index:
	case CAUSE_bad_length:
	case CAUSE_heap_corruption:
	case CAUSE_impossible:
	case CAUSE_memory_error:
	case CAUSE_overwritten:
	case CAUSE_missing_return:
	case CAUSE_no_thread_pointer:
	case CAUSE_smashed_return:
	case CAUSE_stack_overflow:
	case CAUSE_unknown:
		return NULL;
	default:
		return link;
	}
}

const char *finding__expression(const struct finding *finding, const struct facts *f)
{
	const struct link *link = finding__bad_value(finding, f);

	if (finding->id == CAUSE_bad_index)
		return f->provenance.element;
	if (finding->id == CAUSE_bad_length)
		return f->provenance.length;
	return link ? link->expression : NULL;
}

/* The thread may be in a new process, whose parent freed the block before the fork. */
struct culprit culprit__of_free(const struct facts *f, const struct logged_free *free)
{
	const struct process *process = &f->snapshot->process;
	bool is_inherited = (process->flags & PROCESS_IS_FORK) && free->tai < process->since;
	struct culprit culprit = { CALL_FREE, is_inherited ? process->parent_pid : process->pid,
				   .ns_tid = free->ns_tid, .tai = free->tai, .free = free };

	if (process->pid == process->ns_pid)
		culprit.tid = free->ns_tid;
	vec__for_each(thread, &f->snapshot->threads) {
		if (thread->ns_tid == free->ns_tid && !is_inherited) {
			culprit.tid = thread->tid;
			culprit.comm = thread->comm;
		}
	}
	return culprit;
}
