// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/incident.h"
#include "analysis/rules.h"
#include "symbols/source.h"
#include "symbols/unwind.h"

#define MAX_VERDICTS	     65536
#define MAX_TIMELINE_CHANGES 16

struct site_verdict {
	u64 signature;
	enum cause_kind kind;
};

void analyzer__exit(struct analyzer *analyzer)
{
	symbols__exit(&analyzer->symbols);
	formats__exit(&analyzer->formats);
	hashmap__exit(&analyzer->sites, free);
}

struct view incident__view(const struct incident *incident, struct analyzer *analyzer, u64 tai)
{
	return (struct view){ &analyzer->symbols, crash__space(&incident->crash), &incident->crash,
			      tai };
}

const char *incident__open(struct incident *incident, struct analyzer *analyzer, const void *data,
			   size_t size)
{
	const char *problem;

	*incident = (struct incident){};
	symbols__trim(&analyzer->symbols);
	problem = crash__decode(&incident->crash, data, size);
	if (!problem)
		incident__settle_outcome(incident, analyzer);
	return problem;
}

void incident__exit(struct incident *incident)
{
	crash__exit(&incident->crash);
	cause__exit(&incident->cause);
	vec__exit(&incident->stack.frames);
	vec__exit(&incident->faults);
	vec__exit(&incident->branches);
	vec__exit(&incident->timeline);
	sentences__exit(&incident->gaps);
	free(incident->source_line);
	incident->source_line = NULL;
}

static void add_lone_frame(const struct view *view, u64 ip, struct stack *stack)
{
	view__name(view, vec__push(&stack->frames, (struct frame){ .ip = ip }));
	stack->end = STACK_OUT_OF_MEMORY;
}

static void unwind_victim(struct incident *incident, const struct view *view, struct stack *stack)
{
	const struct regs *regs = &incident__signal(incident)->regs;

	if (incident->crash.victim.flags & VICTIM_COMPAT)
		add_lone_frame(view, regs__ip(regs), stack);
	else
		unwind(view, view->space, regs, stack);
}

static void unwind_culprit(struct incident *incident, struct analyzer *analyzer)
{
	struct culprit *culprit = &incident->cause.culprit;
	struct view view = incident__view(incident, analyzer, culprit->tai);
	const struct map_change *entry = culprit->change;
	struct space memory = {};

	if (entry && entry->has_stack) {
		vec__push(&memory.regions, entry->stack)->address = regs__sp(&entry->regs) &
								    -CALL_STACK_ALIGN;
		unwind(&view, &memory, &entry->regs, &culprit->stack);
		space__exit(&memory);
	} else if (entry) {
		add_lone_frame(&view, entry->change.ip, &culprit->stack);
	} else if (culprit->call && culprit->scope == SCOPE_VICTIM) {
		unwind_victim(incident, &view, &culprit->stack);
	} else if (culprit->call) {
		const struct space *own = &incident->crash.spaces[culprit->scope];

		if (culprit->scope == SCOPE_OUTSIDER)
			view = (struct view){ view.symbols, own, NULL, view.tai };
		unwind(&view, own, &incident->crash.senders[culprit->scope].regs, &culprit->stack);
	}
}

/* Nothing above a smashed return address can be trusted, but its function may be found below. */
static void mend_smashed_stack(struct incident *incident, const struct view *view)
{
	struct frame returner;

	incident->stack.frames.nr = 1;
	incident->stack.end = STACK_BAD_RETURN;
	if (incident->facts.address == incident->facts.ip &&
	    unwind__find_returner(view, incident->facts.sp, &returner))
		vec__push(&incident->stack.frames, returner);
}

/* A brief record has too little for a verdict of its own, and takes its site's. */
static void share_verdict(struct incident *incident, struct analyzer *analyzer)
{
	const struct crash_site *site = &incident->crash.site;
	struct site_verdict *verdict = hashmap__get(&analyzer->sites, site->id);

	if (!site->brief) {
		if (!verdict && analyzer->sites.nr < MAX_VERDICTS)
			hashmap__put(&analyzer->sites, site->id,
				     verdict = xzalloc(sizeof(*verdict)));
		if (verdict)
			*verdict = (struct site_verdict){ incident->signature,
							  incident->cause.kind };
		return;
	}
	incident->signature = verdict ? verdict->signature : site->id;
	if (verdict && verdict->kind != incident->cause.kind)
		add_evidence(&incident->cause, "The last full record from this site says %s.",
			     cause_kind__name(verdict->kind));
}

void incident__explain(struct incident *incident, struct analyzer *analyzer)
{
	struct view view = incident__view(incident, analyzer, incident__signal(incident)->tai);

	unwind_victim(incident, &view, &incident->stack);
	facts__gather(&incident->facts, &view, incident->signals[0], &incident->stack);
	diagnose(&incident->facts, &incident->cause);
	if (incident->cause.kind == CAUSE_SMASHED_RETURN)
		mend_smashed_stack(incident, &view);
	unwind_culprit(incident, analyzer);
	incident->signature = incident__signature(incident);
	share_verdict(incident, analyzer);
}

/* What was mapped at the time of the fault, as far as the changes since allow us to say. */
static const char *mapping_then(const struct incident *incident, const struct view *view,
				const struct fault *fault)
{
	const struct module *module = modules__find(&view->space->modules, fault->address,
						    fault->tai);
	const struct vma *vma = space__vma_at(view->space, fault->address);

	if (module)
		return module->path;
	vec__for_each(entry, &incident->crash.changes) {
		const struct change *change = &entry->change;

		if (change->tai < fault->tai || !call__unmaps(change->call) ||
		    !change__covers(change, fault->address))
			continue;
		if (change->call == CALL_BRK)
			return "[heap]";
		return change->spans ? NULL : change->was_file ? "[file]" : "[anon]";
	}
	if (incident->facts.is_page_fault && fault == vec__last(&incident->signals[0]->faults))
		vma = incident->facts.vma;
	return vma ? vma__name(vma) : NULL;
}

static struct frame name_at(const struct view *view, u64 ip)
{
	struct frame frame = { .ip = ip };

	view__name(view, &frame);
	return frame;
}

static void name_history(struct incident *incident, struct analyzer *analyzer)
{
	const struct delivery *delivery = incident->signals[0];
	const struct host *host = &incident->crash.host;
	struct view view;

	vec__for_each(fault, &delivery->faults) {
		view = incident__view(incident, analyzer, fault->tai);
		vec__push(&incident->faults,
			  (struct named_fault){ name_at(&view, fault->ip),
						mapping_then(incident, &view, fault) });
	}
	view = incident__view(incident, analyzer, delivery->signal.tai);
	vec__for_each(branch, &delivery->branches) {
		if (host->flags & HOST_LBR)
			vec__push(&incident->branches,
				  (struct named_branch){ name_at(&view, branch->from),
							 name_at(&view, branch->to) });
	}
	if (incident->branches.nr)
		incident->lbr_status = "ok";
	else if (!(host->flags & HOST_LBR))
		incident->lbr_status = host->lbr_status;
	else if (delivery->signal.flags & SIGNAL_BRANCHES_WIPED)
		incident->lbr_status = "a context switch wiped the LBR just before the signal";
	else if (incident->facts.is_trap || (delivery->signal.flags & SIGNAL_FROM_SELF))
		incident->lbr_status = "the kernel gave no snapshot of this CPU's LBR";
	else
		incident->lbr_status =
			"the signal came from elsewhere, so the branches would be the sender's";
}

static int by_time(const void *a, const void *b)
{
	return compare(((const struct event *)a)->tai, ((const struct event *)b)->tai);
}

static void build_timeline(struct incident *incident)
{
	const struct map_change *guilty = incident->cause.culprit.change;
	const struct facts *f = &incident->facts;

	vec__for_each_reverse(entry, &incident->crash.changes) {
		bool bears = f->has_address && change__covers(&entry->change, f->address) &&
			     entry->change.tai <= f->signal->tai;

		/* That was some earlier tenant of the address. */
		if (bears && guilty && entry < guilty && call__unmaps(entry->change.call))
			break;
		if (entry == guilty || (bears && incident->timeline.nr < MAX_TIMELINE_CHANGES))
			vec__push(&incident->timeline,
				  event__of_change(&entry->change, entry->pid));
	}
	vec__for_each(event, &incident->crash.events) {
		if (event->tai <= f->signal->tai && event_type__name(event->type))
			vec__push(&incident->timeline, *event);
	}
	vec__sort(&incident->timeline, by_time);
}

void incident__detail(struct incident *incident, struct analyzer *analyzer)
{
	vec__for_each(section, &incident->crash.tracepoint_formats)
		formats__add(&analyzer->formats, *section);
	name_history(incident, analyzer);
	build_timeline(incident);
	incident__list_gaps(incident, analyzer);
	symbols__add_source(&analyzer->symbols, &incident->stack);
	symbols__add_source(&analyzer->symbols, &incident->cause.culprit.stack);
	incident->source_line = source__line(&analyzer->symbols.paths, incident__place(incident));
}

u32 incident__cpu(const struct incident *incident)
{
	const struct delivery *delivery = incident->signals[0];

	if (signal__is_page_fault(&delivery->signal) && delivery->faults.nr)
		return vec__last(&delivery->faults)->cpu;
	return delivery->signal.cpu;
}

const char *outcome__name(enum outcome outcome)
{
	static const char *const names[] = { "handled", "killed", "exited" };

	return names[outcome];
}
