// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/history.h"

#include <signal.h>

#include "runtimes/frames.h"

#define RECENT_FAULTS 3
/* It takes this many faults in one direction to make a sweep, with no more others between two. */
#define SWEEP_FAULTS	 4
#define MAX_INTERLEAVING 4
/* Instructions that are this near each other are taken for one loop. */
#define LOOP_SIZE 512

bool history__bears_on(const struct facts *f, const struct map_change *change, u64 address)
{
	return change->tai <= f->signal->tai && change__covers(change, address);
}

const struct map_change *history__last_unmap(const struct facts *f, u64 address)
{
	vec__for_each_reverse(change, &f->snapshot->changes) {
		if (!history__bears_on(f, change, address))
			continue;
		/* Whatever came before that, the page was there to be left out of the fork. */
		if (change->call == CALL_DONTFORK)
			return NULL;
		if (call__unmaps(change->call))
			return change;
	}
	return NULL;
}

/* How many of the history's faults came before the crash's own. */
static size_t nr_earlier_faults(const struct facts *f)
{
	return f->signal->faults.nr - !!delivery__own_fault(f->signal);
}

bool history__touched(const struct facts *f, u64 start, u64 end, u64 before)
{
	for (size_t i = 0; i < nr_earlier_faults(f); i++) {
		const struct page_fault *fault = &f->signal->faults.at[i];

		if (fault->address >= start && fault->address < end && fault->tai < before)
			return true;
	}
	return false;
}

static bool page_was_touched(const struct facts *f, u64 before)
{
	u64 page = facts__page_of(f, f->address);

	vec__for_each(event, &f->streamed->nearby) {
		if (facts__page_of(f, event->fault.address) == page && event->tai < before)
			return true;
	}
	return history__touched(f, page, page + f->page_size, before);
}

/*
 * The history opens in the middle of a sweep through the range, up or down and at any
 * stride, and the faults that it has forgotten are enough to reach back to the page.
 */
static bool page_was_swept(const struct facts *f, const struct map_change *change)
{
	const struct page_fault *first = NULL, *last = NULL;
	size_t nr = 0, others = 0;
	u64 stride, distance;
	int direction = 0;

	for (size_t i = 0; i < nr_earlier_faults(f) && others <= MAX_INTERLEAVING; i++) {
		const struct page_fault *fault = &f->signal->faults.at[i];
		int step = last ? compare(fault->address, last->address) : 0;

		others++;
		if (!change__covers(change, fault->address) || (last && !step))
			continue;
		if (fault->tai > change->tai || (direction && step != direction))
			break;
		direction = step;
		first = first ?: fault;
		last = fault;
		others = 0;
		nr++;
	}
	if (nr < SWEEP_FAULTS || compare(first->address, f->address) != direction)
		return false;
	stride = magnitude(last->address - first->address) / (nr - 1);
	distance = magnitude(first->address - f->address);
	return stride && distance / stride <= first->seq;
}

enum prior_use history__prior_use(const struct facts *f, const struct map_change *change)
{
	if (page_was_touched(f, change->tai))
		return USE_TOUCHED;
	return page_was_swept(f, change) ? USE_SWEPT : USE_UNKNOWN;
}

static bool is_in_same_loop(u64 ip, u64 other)
{
	return magnitude(ip - other) < LOOP_SIZE;
}

bool history__swept_across(const struct facts *f, u64 edge, u64 before)
{
	for (size_t i = 1; i < nr_earlier_faults(f); i++) {
		const struct page_fault *next = &f->signal->faults.at[i], *last = next - 1;

		if (next->tai < before && (last->address < edge) != (next->address < edge) &&
		    magnitude(next->address - last->address) <= f->page_size &&
		    is_in_same_loop(last->ip, next->ip))
			return true;
	}
	return false;
}

/* The crashing code's last faults in a mapping, as far back as they lead towards the address. */
struct approach {
	u64 distance[SWEEP_FAULTS]; /* from the address, latest first */
	size_t nr;
};

static struct approach find_approach(const struct facts *f, const struct vma *vma, u64 since)
{
	struct approach approach = {};
	size_t others = 0;
	u64 last = 0;

	for (size_t i = nr_earlier_faults(f); i-- && others <= MAX_INTERLEAVING;) {
		const struct page_fault *fault = &f->signal->faults.at[i];
		u64 distance = magnitude(f->address - fault->address);

		others++;
		if (fault->tai <= since || !vma__contains(vma, fault->address) ||
		    !is_in_same_loop(fault->ip, f->ip) || distance == last)
			continue;
		if (distance < last || approach.nr == SWEEP_FAULTS)
			break;
		approach.distance[approach.nr++] = last = distance;
		others = 0;
	}
	return approach;
}

/* A huge page is one fault, so the last step may be as long as any other. */
static bool came_step_by_step(const struct facts *f, const struct vma *vma, u64 since)
{
	struct approach approach = find_approach(f, vma, since);

	for (size_t i = 1; i < approach.nr; i++) {
		if (approach.distance[0] <= 2 * (approach.distance[i] - approach.distance[i - 1]))
			return true;
	}
	return false;
}

/* A stride of more than a page jumps the edge. The address is then just where the next falls. */
static bool came_by_even_strides(const struct facts *f, const struct vma *vma, u64 since)
{
	struct approach approach = find_approach(f, vma, since);
	u64 stride = approach.distance[1] - approach.distance[0];

	/* Pages that were in use before give no fault, so the last steps may be missing. */
	return approach.nr >= 2 && approach.distance[0] % stride == 0 &&
	       vma__contains(vma, vma == f->below ? f->address - stride : f->address + stride);
}

static bool was_at_edge(const struct facts *f, u64 edge_page, u64 since)
{
	size_t nr = nr_earlier_faults(f);

	for (size_t i = 0; i < nr; i++) {
		const struct page_fault *fault = &f->signal->faults.at[i];

		if (facts__page_of(f, fault->address) == edge_page &&
		    (fault->tai > since || nr - i <= RECENT_FAULTS))
			return true;
	}
	return false;
}

/* A library's string function keeps its arguments, and moves another register. */
static bool holds_string_in(const struct facts *f, const struct vma *vma)
{
	const struct frame *frame = f->stack->frames.at;

	if (!frame->module ||
	    ((frame->module->info.flags & MODULE_EXE) && !frame__is_runtime(frame)))
		return false;
	register_list__for_each(reg, &f->arch->string_starts) {
		if (vma__contains(vma, f->signal->regs.value[*reg]))
			return true;
	}
	return false;
}

static bool began_in(const struct facts *f, const struct vma *vma)
{
	int destination = facts__copy_destination(f);

	return (f->operand && vma__contains(vma, f->operand->address)) || f->indexing.vma == vma ||
	       (destination != NO_REG && vma__contains(vma, f->signal->regs.value[destination]));
}

/* @edge_page is the page of @vma that is nearest to the address. */
static enum edge_sign sign_of(const struct facts *f, const struct vma *vma, u64 edge_page,
			      u64 since)
{
	if (!f->is_page_fault || f->signal->signo != SIGSEGV || f->access == MAPPING_EXEC ||
	    !prot__permits(vma->flags, f->access))
		return EDGE_NO_SIGN;
	if (magnitude(facts__page_of(f, f->address) - edge_page) > f->page_size)
		return came_by_even_strides(f, vma, since) ? EDGE_SHOWN : EDGE_NO_SIGN;
	if (began_in(f, vma) || came_step_by_step(f, vma, since))
		return EDGE_SHOWN;
	return was_at_edge(f, edge_page, since) || holds_string_in(f, vma) ? EDGE_HINTED :
									     EDGE_NO_SIGN;
}

struct edge history__edge(const struct facts *f, u64 since)
{
	struct edge below = { f->below }, above = { f->above };

	if (f->below)
		below.sign = sign_of(f, f->below, f->below->end - f->page_size, since);
	if (f->above)
		above.sign = sign_of(f, f->above, f->above->start, since);
	if (!below.sign && !above.sign)
		return (struct edge){};
	return above.sign > below.sign ? above : below;
}

bool history__came_step_by_step(const struct facts *f)
{
	return came_step_by_step(f, f->below, 0) || came_step_by_step(f, f->above, 0);
}
