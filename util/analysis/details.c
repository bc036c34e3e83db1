// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/details.h"

#include "analysis/outcome/handlers.h"
#include "runtimes/frames.h"
#include "code/source.h"
#include "code/unwind.h"
#include "code/variables.h"

#define MAX_TIMELINE_CHANGES 16
/* How many frames get their variables: of one stack, and of all the other threads together. */
#define MAX_READ_FRAMES 256
#define MAX_RELATED	4

/* What was mapped at the time of the fault, as far as the changes since allow us to say. */
static const char *mapping_then(const struct facts *f, const struct page_fault *fault)
{
	const struct module *module = modules__find(&f->space->modules, fault->address, fault->tai);
	const struct vma *vma = space__vma_at(f->space, fault->address);

	if (module)
		return module->path;
	vec__for_each(change, &f->snapshot->changes) {
		if (change->tai < fault->tai || !call__unmaps(change->call) ||
		    !change__covers(change, fault->address))
			continue;
		if (change->call == CALL_BRK)
			return "[heap]";
		if (change->flags & CHANGE_SPANS)
			return NULL;
		return change->flags & CHANGE_WAS_FILE ? "[file]" : "[anon]";
	}
	if (fault == delivery__own_fault(f->signal))
		vma = f->vma ?: f->guarded;
	return vma ? vma__name(vma) : NULL;
}

static struct frame name_at(const struct analysis *analysis, u64 tai, u64 ip)
{
	struct view view = analysis__view(analysis, tai);
	struct frame frame = { .ip = ip };

	view__name(&view, &frame);
	return frame;
}

static void list_faults(struct details *details, size_t wanted)
{
	const struct facts *f = &details->analysis->facts;
	size_t nr_own = f->signal->faults.nr;
	size_t nr = wanted ? min(wanted, nr_own + f->streamed->older.nr) : nr_own;

	for (size_t back = nr; back--;) {
		const struct page_fault *fault = back < nr_own ?
							 &f->signal->faults.at[nr_own - 1 - back] :
							 &f->streamed->older.at[back - nr_own];

		vec__push(&details->faults,
			  (struct named_fault){ *fault,
						name_at(details->analysis, fault->tai, fault->ip),
						mapping_then(f, fault) });
	}
	if (nr < min(wanted, f->signal->nr_faults))
		vec__push(&details->gaps.list, (struct gap){ GAP_faults_not_kept, nr });
}

static enum lbr_state list_branches(struct details *details)
{
	const struct analysis *analysis = details->analysis;
	const struct delivery *signal = analysis__signal(analysis);

	if (!(analysis->snapshot.host.flags & HOST_LBR))
		return LBR_UNAVAILABLE;
	vec__for_each(branch, &signal->branches)
		vec__push(&details->branches,
			  (struct named_branch){ name_at(analysis, signal->tai, branch->from),
						 name_at(analysis, signal->tai, branch->to) });
	if (details->branches.nr)
		return LBR_RECORDED;
	if (signal->flags & SIGNAL_BRANCHES_WIPED)
		return LBR_WIPED;
	return signal->trap.kind || (signal->flags & SIGNAL_FROM_SELF) ? LBR_NO_SNAPSHOT :
									 LBR_OF_SENDER;
}

static int by_time(const void *a, const void *b)
{
	return compare(((const struct event *)a)->tai, ((const struct event *)b)->tai);
}

static bool is_listed(const struct details *details, const struct event *fault)
{
	return fault->tid == analysis__thread(details->analysis)->tid && details->faults.nr &&
	       fault->tai >= details->faults.at[0].fault.tai;
}

static void build_timeline(struct details *details)
{
	const struct map_change *guilty = details->analysis->diagnosis.cause.culprit.change;
	const struct facts *f = &details->analysis->facts;

	vec__for_each_reverse(change, &f->snapshot->changes) {
		bool bears = f->has_address && change__covers(change, f->address) &&
			     change->tai <= f->signal->tai;

		/* That was some earlier tenant of the address. */
		if (bears && guilty && change < guilty && call__unmaps(change->call))
			break;
		if (change == guilty || (bears && details->timeline.nr < MAX_TIMELINE_CHANGES))
			vec__push(&details->timeline, event__of_change(change));
	}
	vec__for_each(event, &f->thread->events) {
		if (event->tai <= f->signal->tai && event_type__name(event->type))
			vec__push(&details->timeline, *event);
	}
	vec__for_each(event, &f->streamed->nearby) {
		if (!is_listed(details, event))
			vec__push(&details->timeline, *event);
	}
	vec__sort(&details->timeline, by_time);
}

static void add_source(const struct details *details, const struct stack *stack, struct stack *full)
{
	symbols__add_source(
		details->analysis->symbols, stack,
		details->is_brief && stack__own_frame(stack) ? module__is_runtime : NULL, full);
}

static void add_related(struct details *details, struct related_signal related)
{
	struct view view = analysis__view(details->analysis, related.signal->tai);
	struct stack plain = {};

	if (details->related.nr == MAX_RELATED)
		return;
	unwind_delivery(&view, related.signal, &plain);
	add_source(details, &plain, &related.stack);
	vec__exit(&plain.frames);
	vec__push(&details->related, related);
}

static void list_related(struct details *details)
{
	const struct analysis *analysis = details->analysis;
	const struct chain *lead = &analysis->ending.lead;

	if (lead->routine)
		add_related(details, (struct related_signal){ RELATED_ROUTINE, lead->thread,
							      lead->routine });
	for (size_t i = 1; i < lead->nr_signals; i++) {
		if (!lead->signals[i]->trap.kind ||
		    delivery__repeats(lead->signals[i], lead->signals[i - 1],
				      analysis->snapshot.host.arch))
			continue;
		add_related(details, (struct related_signal){ RELATED_IN_HANDLER, lead->thread,
							      lead->signals[i] });
		break;
	}
	/* A thread that only raised the signal again, for the first, has not crashed itself. */
	vec__for_each(other, &analysis->ending.others) {
		if (other->signals[0]->trap.kind)
			add_related(details,
				    (struct related_signal){ RELATED_OTHER_THREAD, other->thread,
							     other->signals[0] });
	}
}

/* The crash's stack again, into @stack, if what was copied beyond --stack-size takes it further. */
static bool unwind_deeper(const struct analysis *analysis, struct stack *stack)
{
	const struct snapshot *snapshot = &analysis->snapshot;
	struct space memory = {};

	if (analysis->stack.end != STACK_OUT_OF_MEMORY || !snapshot->deep_stack.regions.nr ||
	    (snapshot->process.flags & PROCESS_COMPAT))
		return false;
	vec__for_each(region, &snapshot->space.regions)
		vec__push(&memory.regions, *region);
	vec__for_each(region, &snapshot->deep_stack.regions)
		vec__push(&memory.regions, *region);
	space__sort_memory(&memory);
	unwind(&analysis->facts.view, &memory, &analysis__signal(analysis)->regs, stack);
	for (size_t i = 0; i < min(stack->frames.nr, analysis->stack.frames.nr); i++)
		stack->frames.at[i].role = analysis->stack.frames.at[i].role;
	space__exit(&memory);
	return true;
}

static void list_stacks(struct details *details, const struct stack *first)
{
	const struct analysis *analysis = details->analysis;

	vec__for_each(peer, &analysis->peers.list) {
		bool is_first = peer == analysis->peers.list.at;
		struct stack plain = {};

		if (!is_first)
			peer__unwind(peer, &analysis->facts.view, &plain);
		add_source(details, is_first ? first : &plain,
			   vec__push(&details->threads, (struct stack){}));
		vec__exit(&plain.frames);
	}
	add_source(details, first, &details->stack);
	add_source(details, &analysis->culprit_stack, &details->culprit_stack);
}

const struct frame *details__place(const struct details *details)
{
	return stack__headline(&details->stack, NULL);
}

static void read_variables_of(const struct details *details, struct stack *stack,
			      enum prominence prominence)
{
	size_t budget = MAX_READ_FRAMES;

	stack__read_variables(stack, &details->analysis->facts.view, &budget);
	vec__for_each(frame, &stack->frames) {
		if (frame->variables)
			frame->variables->prominence = frame == details__place(details) ?
							       SHOWN_ALWAYS :
							       prominence;
	}
}

/* The text has one stack for all the threads that are alike, so it shows none of theirs. */
static void read_variables(struct details *details)
{
	size_t budget = MAX_READ_FRAMES;

	/* Who asks for no memory to be copied wants no values, not even those in registers. */
	if (!details->analysis->snapshot.space.regions.nr)
		return;
	read_variables_of(details, &details->stack, SHOWN_IF_VERBOSE);
	vec__for_each(related, &details->related) {
		if (related->role != RELATED_ROUTINE)
			read_variables_of(details, &related->stack, SHOWN_IF_VERBOSE);
	}
	if (details->threads.nr)
		read_variables_of(details, details->threads.at, SHOWN_NEVER);
	for (size_t i = 1; i < details->threads.nr; i++) {
		const struct space *own = details->analysis->peers.list.at[i].memory;
		struct view view = details->analysis->facts.view;
		struct space space = *view.space;

		if (!own)
			continue;
		space.regions = own->regions;
		view.space = &space;
		stack__read_variables(&details->threads.at[i], &view, &budget);
	}
}

void details__init_brief(struct details *details, const struct analysis *analysis)
{
	struct stack deeper = {};
	const struct stack *stack = unwind_deeper(analysis, &deeper) ? &deeper : &analysis->stack;

	*details = (struct details){ analysis, .is_brief = true };
	list_stacks(details, stack);
	vec__exit(&deeper.frames);
}

void details__init(struct details *details, const struct analysis *analysis, size_t nr_faults)
{
	struct stack deeper = {};
	const struct stack *stack = unwind_deeper(analysis, &deeper) ? &deeper : &analysis->stack;

	*details = (struct details){ analysis };
	gaps__list(&details->gaps, analysis, stack);
	list_faults(details, nr_faults);
	details->lbr_state = list_branches(details);
	build_timeline(details);
	list_related(details);
	list_stacks(details, stack);
	details->source_line = source__line(&analysis->symbols->supplier, details__place(details));
	read_variables(details);
	vec__exit(&deeper.frames);
}

static void stack__exit(struct stack *stack)
{
	stack__free_variables(stack);
	vec__exit(&stack->frames);
}

void details__exit(struct details *details)
{
	stack__exit(&details->stack);
	vec__exit(&details->culprit_stack.frames);
	vec__for_each(related, &details->related)
		stack__exit(&related->stack);
	vec__exit(&details->related);
	vec__for_each(stack, &details->threads)
		stack__exit(stack);
	vec__exit(&details->threads);
	vec__exit(&details->faults);
	vec__exit(&details->branches);
	vec__exit(&details->timeline);
	vec__exit(&details->gaps.list);
	free(details->source_line);
}
