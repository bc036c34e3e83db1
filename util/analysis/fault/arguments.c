// SPDX-License-Identifier: GPL-2.0-only
/* Finds an argument that a function has read, and that its caller never passed. */
#include "analysis/fault/facts.h"
#include "base/text.h"
#include "code/prototypes.h"
#include "code/slice/callee.h"
#include "code/slice/naming.h"
#include "runtimes/frames.h"

/* The second word of a result comes back in the register that DWARF numbers 1. */
#define SECOND_RESULT 1

/* What a caller knows of the function that it calls. */
struct callee_view {
	Dwarf_Die prototype; /* as the caller has it; all zeros if that is not known */
	char *name; /* of the function, or of the pointer that is called; or NULL */
	bool is_by_pointer;
};

static void callee_view__exit(struct callee_view *call)
{
	free(call->name);
}

static struct callee_view describe_call(struct naming *n, u32 point)
{
	const struct effect *effect = flow__effect(&n->slice->flow, point);
	struct callee_view call = { .name = flow__callee_name(&n->slice->flow, effect) };
	struct sum target = slice__operand(n->slice, point);
	struct names names = {};
	struct name agreed;

	call.is_by_pointer = !call.name && !effect->target;
	if (!n->locals || !image__enter(n->sliced->placed.image))
		return call;
	if (call.name) {
		call.prototype = globals__find(n->lines, &n->locals->scopes.at->die,
					       DW_TAG_subprogram, call.name);
	} else if (call.is_by_pointer) {
		naming__value(n, &target, point, &names);
		if (!names__agree(&names, &agreed))
			return call;
		call.name = xstrdup(agreed.text);
		if (type__tag(type__target(agreed.type)) == DW_TAG_subroutine_type)
			call.prototype = type__bare(type__target(agreed.type));
	}
	return call;
}

/* A compiler knows which registers a function of its own unit leaves alone. */
static bool spoils(struct naming *n, u32 call, int reg)
{
	struct callee_view earlier __cleanup(callee_view__exit) = describe_call(n, call);
	const struct flow *flow = &n->slice->flow;
	const struct effect *effect = flow__effect(flow, call);

	if (earlier.is_by_pointer ?
		    !earlier.prototype.addr :
		    !earlier.name || starts_with(earlier.name, "_") ||
			    !strcmp(earlier.name, "mcount") ||
			    (effect->target &&
			     !image__stub_slot(flow->image, flow->arch, effect->target)))
		return false;
	return reg != arch__dwarf_register(flow->arch, SECOND_RESULT) ||
	       (earlier.prototype.addr &&
		type__size(die__follow(&earlier.prototype, DW_AT_type)) <= WORD_SIZE);
}

static bool is_left_by_call(struct naming *n, const struct sum *value, int reg)
{
	const struct node *node = sum__node(value);

	return node && node->kind == NODE_OPAQUE && !node->is_join && node->place.reg == reg &&
	       flow__effect(&n->slice->flow, node->point)->kind == EFFECT_CALL &&
	       spoils(n, node->point, reg);
}

/* Whether the register has only served on the way to the call, or was never touched. */
static bool is_left_over(struct naming *n, const struct sum *value, u32 position, u32 nr_set)
{
	const struct register_list *arguments = &n->slice->flow.arch->arguments;
	struct sum other = slice__operand(n->slice, n->sliced->point);
	const struct node *node = sum__node(value);
	struct parameters own = prototype__parameters(n->locals->scopes.at->die);

	if (node && node->kind == NODE_ENTRY && node->place.reg == arguments->at[position] &&
	    own.are_known && position >= own.nr_registers)
		return true;
	for (u32 i = 0; value->nr && !sum__equals(value, &other) && i < nr_set; i++)
		other = slice__register(n->slice, n->sliced->point, arguments->at[i]);
	return value->nr && sum__equals(value, &other);
}

enum reach { REACHES_UNKNOWN, REACHES_BY_NAME, REACHES_SURELY };

/* A function between the two may have added the argument, and left by a tail call. */
static enum reach find_reach(struct sliced_frame *callee, const struct callee_view *call)
{
	struct sliced_frame *caller = callee->caller;
	const struct frame *frame = callee->frame;
	struct sum target = slice__operand(caller->slice, caller->point);
	struct optional its;

	if (!call->is_by_pointer)
		return callee->is_called_directly || (call->name && frame__is(frame, call->name)) ?
			       REACHES_SURELY :
			       REACHES_UNKNOWN;
	its = sliced_frame__evaluate(caller, &target, ROOT_BLOCK);
	if (its.known)
		return its.value == frame->ip - frame->function_offset ? REACHES_SURELY :
									 REACHES_UNKNOWN;
	/* What dlsym() has found is mostly kept under its own name. */
	return call->name && frame->module != caller->frame->module &&
			       strstr(call->name, frame->function) ?
		       REACHES_BY_NAME :
		       REACHES_UNKNOWN;
}

/* A pointer's type shows nothing by itself, since it may have been cast for the call. */
static bool check_call(struct missing_argument *found, struct sliced_frame *callee, u32 position)
{
	struct naming n __cleanup(naming__exit);
	struct callee_view call __cleanup(callee_view__exit) = {};
	struct parameters declared = {};
	int reg = found->handover.reg;
	enum reach reach;
	struct sum value;

	naming__init(&n, callee->caller);
	call = describe_call(&n, n.sliced->point);
	value = slice__register(n.slice, n.sliced->point, reg);
	if (call.prototype.addr &&
	    (call.is_by_pointer || dwarf_hasattr(&call.prototype, DW_AT_declaration)))
		declared = prototype__parameters(call.prototype);
	else if (call.prototype.addr)
		return false;
	if (declared.are_known && position < declared.nr_registers)
		return false;
	if ((!declared.are_known || call.is_by_pointer) && !is_left_by_call(&n, &value, reg) &&
	    !(declared.are_known && is_left_over(&n, &value, position, declared.nr_registers)))
		return false;
	reach = find_reach(callee, &call);
	found->nr_passed = (struct optional){ declared.nr, declared.are_known };
	found->is_sure = reach == REACHES_SURELY && declared.are_known;
	return reach;
}

static bool check_handover(const struct facts *f, struct missing_argument *found)
{
	const struct frame *frame = found->handover.callee;
	const u8 *at = memchr(f->arch->arguments.at, found->handover.reg, f->arch->arguments.nr);
	struct sliced_frame *callee __cleanup(sliced_frame__delete) = NULL;

	/* C++ and Rust check a call by the name, and Go has a convention of its own. */
	if (!at || !frame->symbol || frame__is_runtime(frame) ||
	    strcmp(frame->symbol, frame->function) != 0)
		return false;
	callee = sliced_frame__new(&f->view, f->stack, frame);
	return callee && sliced_frame__caller(callee) && !frame__is_runtime(frame + 1) &&
	       !image__go_table(callee->placed.image) &&
	       check_call(found, callee, at - f->arch->arguments.at);
}

struct missing_argument missing_argument__find(const struct facts *f)
{
	const struct provenance *p = &f->provenance;

	for (const struct link *link = p->links; link < p->links + p->nr_links; link++) {
		for (size_t i = 0; i < link->nr_handovers; i++) {
			struct missing_argument found = { link, link->handovers[i] };

			if (check_handover(f, &found))
				return found;
		}
	}
	return (struct missing_argument){};
}
