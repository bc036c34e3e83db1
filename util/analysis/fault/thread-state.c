// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/thread-state.h"

#include "base/text.h"
#include "code/slice/callee.h"
#include "code/slice/loads.h"
#include "code/slice/sliced-frame.h"
#include "runtimes/script.h"

#define MAX_TAIL_CALLS 3
#define MAX_VISITS     64

/* Up to 3.11 it is in a global. Since then it is the interpreter's only thread-local pointer. */
#define RUNTIME "_PyRuntime"
#define GETTERS                                                           \
	LIST("_PyThreadState_UncheckedGet", "PyThreadState_GetUnchecked", \
	     "_PyThreadState_GetCurrent")

static bool is_state(const struct link *link)
{
	if (link->kind == LINK_RETURNED)
		return link->callee && is_any_of(link->callee, GETTERS);
	return link->is_thread_local ? python_interpreter.owns(link->frame) :
				       !strcmp(link->symbol ?: "", RUNTIME);
}

static bool loads_state(const struct slice *slice, const struct node *load)
{
	char *symbol __free = slice__variable_of(slice, load);

	return slice__is_thread_local(slice, load) || !strcmp(symbol ?: "", RUNTIME);
}

/* A bit for each argument that has the state at @point, given those that had it at the entry. */
static u64 find_holders(struct slice *slice, u32 point, u64 at_entry)
{
	u64 holders = 0;

	register_list__for_each(reg, &slice->flow.arch->arguments) {
		struct sum sum = slice__register(slice, point, *reg);
		const struct node *node = sum__node(&sum);

		if (node && (node->kind == NODE_ENTRY ?
				     at_entry >> node->place.reg & 1 :
				     node->kind == NODE_LOAD && loads_state(slice, node)))
			holders |= 1ULL << *reg;
	}
	return holders;
}

/* The way from a call to the function of the next frame, which tail calls may have hidden. */
struct way {
	const struct arch *arch;
	struct image *image;
	u64 goal;
	int visits;
};

static u64 follow(struct way *way, const struct flow *from, const struct effect *branch,
		  u64 holders, int depth)
{
	char *name __free = flow__callee_name(from, branch);
	u64 target = from->image == way->image ? branch->target : 0, found = 0;
	struct slice *slice;
	u32 point;

	if (name && (!target || image__stub_slot(from->image, way->arch, target)))
		image__find_symbol(way->image, name, &target);
	if (target == way->goal)
		return holders;
	if (!target || depth == MAX_TAIL_CALLS || way->visits++ >= MAX_VISITS)
		return 0;
	slice = slice__find(way->arch, way->image, target, &point);
	for (point = 0; slice && point < slice->flow.steps.nr && !found; point++) {
		const struct effect *jump = flow__effect(&slice->flow, point);

		if (jump->kind == EFFECT_JUMP &&
		    (jump->target == way->goal ||
		     flow__point_at(&slice->flow, jump->target) == NO_POINT))
			found = follow(way, &slice->flow, jump, find_holders(slice, point, holders),
				       depth + 1);
	}
	return found;
}

/* Which arguments of @frame's function were the state, from where the interpreter was entered. */
static u64 passed_to(const struct facts *f, const struct frame *frame, int depth)
{
	struct sliced_frame *caller __cleanup(sliced_frame__delete) = NULL;
	struct placed_image placed;
	struct code_range range;
	u64 holders = 0;

	if (frame == vec__last(&f->stack->frames) || depth == MAX_HANDOVERS ||
	    !python_interpreter.owns(frame) ||
	    !symbols__place(f->view.symbols, frame->module, &placed) ||
	    !image__function_range(placed.image, frame->offset - frame->after_call, &range))
		return 0;
	caller = sliced_frame__new(&f->view, f->stack, frame + 1);
	if (!caller)
		return 0;
	if (python_interpreter.owns(frame + 1))
		holders = find_holders(caller->slice, caller->point,
				       passed_to(f, frame + 1, depth + 1));
	return follow(&(struct way){ f->arch, placed.image, range.start }, &caller->slice->flow,
		      flow__effect(&caller->slice->flow, caller->point), holders, 0);
}

bool facts__lack_thread_state(const struct facts *f)
{
	const struct link *link = f->provenance.links;
	const struct handover *last;

	if (!f->provenance.nr_links || !f->operand || !link->value.known || link->value.value)
		return false;
	if (link->kind != LINK_UNKNOWN || !link->nr_handovers)
		return is_state(link);
	last = &link->handovers[link->nr_handovers - 1];
	return passed_to(f, last->callee, 0) >> last->reg & 1;
}
