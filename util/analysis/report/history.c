// SPDX-License-Identifier: GPL-2.0-only
/* What led to a crash: its page faults, its last branches and the events that bear on it. */
#include "analysis/report/build.h"
#include "base/json.h"
#include "format/event-text.h"

#define MAX_TIMELINE_CHANGES 16
#define NEARBY_PAGES	     16

struct events {
	VEC(struct event) list;
};

struct mapping {
	const char *name;
	u64 start, end;
};

static const char *name_of_unmapped(const struct map_change *change)
{
	if (change->call == CALL_BRK)
		return "[heap]";
	if (change->flags & CHANGE_SPANS)
		return NULL;
	return change->flags & CHANGE_WAS_FILE ? "[file]" : "[anon]";
}

/* What was mapped at the time of the fault, as far as the changes since allow us to say. */
static struct mapping mapping_then(const struct facts *f, const struct page_fault *fault)
{
	const struct module *module = modules__find(&f->space->modules, fault->address, fault->tai);
	const struct vma *vma = space__vma_at(f->space, fault->address);
	struct mapping gone = {};

	if (module)
		return (struct mapping){ module->path, module->info.start, module->info.end };
	vec__for_each(change, &f->snapshot->changes) {
		if (!call__unmaps(change->call) || !change__covers(change, fault->address))
			continue;
		if (change->tai >= fault->tai)
			return (struct mapping){ name_of_unmapped(change), change->start,
						 change->end };
		gone = (struct mapping){ NULL, change->start, change->end };
	}
	if (fault == delivery__own_fault(f->signal))
		vma = f->vma ?: f->guarded;
	return vma ? (struct mapping){ vma__name(vma), vma->start, vma->end } : gone;
}

static struct frame name_at(const struct analysis *analysis, u64 tai, u64 ip)
{
	struct view view = analysis__view(analysis, tai);
	struct frame frame = { .ip = ip };

	view__name(&view, &frame);
	return frame;
}

/* A nearby one leads up to the address, or shows the use of what the culprit took away. */
static enum relevance relevance_of(const struct analysis *analysis, u64 address, size_t nr_later)
{
	const struct map_change *change = analysis->diagnosis.cause.culprit.change;
	const struct facts *f = &analysis->facts;

	if (f->has_address && facts__page_of(f, address) == facts__page_of(f, f->address))
		return FAULT_ON_PAGE;
	if (nr_later ? nr_later == 1 && analysis->diagnosis.hints.moved : f->is_page_fault)
		return FAULT_NEARBY;
	return f->has_address && (magnitude(address - f->address) <= NEARBY_PAGES * f->page_size ||
				  (change && change__covers(change, address))) ?
		       FAULT_NEARBY :
		       FAULT_ELSEWHERE;
}

static void add_faults(struct report *report, const struct analysis *analysis, size_t wanted)
{
	const struct facts *f = &analysis->facts;
	size_t nr_own = f->signal->faults.nr;

	for (size_t back = wanted ? min(wanted, nr_own + f->streamed->older.nr) : nr_own; back--;) {
		const struct page_fault *fault = back < nr_own ?
							 &f->signal->faults.at[nr_own - 1 - back] :
							 &f->streamed->older.at[back - nr_own];
		struct mapping mapping = mapping_then(f, fault);

		vec__push(&report->faults,
			  (struct report_fault){ *fault, name_at(analysis, fault->tai, fault->ip),
						 mapping.name, mapping.start, mapping.end,
						 relevance_of(analysis, fault->address, back) });
	}
	report->ends_in_fault = delivery__own_fault(f->signal);
}

/* Returns their status. */
static const char *add_branches(struct report *report, const struct analysis *analysis)
{
	const struct delivery *signal = analysis__signal(analysis);

	if (!(analysis->snapshot.host.flags & HOST_LBR))
		return analysis->snapshot.host.lbr_status;
	vec__for_each(branch, &signal->branches)
		vec__push(&report->branches,
			  (struct report_branch){ name_at(analysis, signal->tai, branch->from),
						  name_at(analysis, signal->tai, branch->to) });
	if (report->branches.nr)
		return "ok";
	if (signal->flags & SIGNAL_BRANCHES_WIPED)
		return "a context switch wiped the LBR just before the signal";
	if (signal->trap.kind || (signal->flags & SIGNAL_FROM_SELF))
		return "the kernel gave no snapshot of this CPU's LBR";
	return "the signal came from elsewhere, so the branches would be the sender's";
}

static int by_time(const void *a, const void *b)
{
	return compare(((const struct event *)a)->tai, ((const struct event *)b)->tai);
}

static void list_events(struct events *events, const struct analysis *analysis, u64 first_fault)
{
	const struct map_change *guilty = analysis->diagnosis.cause.culprit.change;
	const struct facts *f = &analysis->facts;

	vec__for_each_reverse(change, &f->snapshot->changes) {
		bool bears = f->has_address && change__covers(change, f->address) &&
			     change->tai <= f->signal->tai;

		/* That was some earlier tenant of the address. */
		if (bears && guilty && change < guilty && call__unmaps(change->call))
			break;
		if (change == guilty || (bears && events->list.nr < MAX_TIMELINE_CHANGES))
			vec__push(&events->list, event__of_change(change));
	}
	vec__for_each(event, &f->thread->events) {
		if (event->tai <= f->signal->tai && event_type__name(event->type))
			vec__push(&events->list, *event);
	}
	vec__for_each(event, &f->streamed->nearby) {
		if (event->tid != f->thread->tid || event->tai < first_fault)
			vec__push(&events->list, *event);
	}
	vec__sort(&events->list, by_time);
}

static void add_event(struct report *report, const struct event *event,
		      const struct formats *formats)
{
	const struct report_culprit *culprit = &report->cause.culprit;
	struct buffer members __buffer = {}, text = {};

	buffer__puts(&members, "0");
	event__put_json_details(&members, event, formats);
	if (event->type == EVENT_FAULT)
		json__null(&members, "function");
	event__put_details(&text, event, formats);
	if (event->tid != report->thread.tid ||
	    (event->type != EVENT_OFF_CPU && event->type != EVENT_TRACEPOINT))
		buffer__printf(&text, "  by %s[%u]", event->comm, event->tid);
	vec__push(&report->timeline,
		  (struct report_event){
			  event->tai, event->pid, event->tid, event->cpu,
			  event_type__name(event->type), report__keep(report, xstrdup(event->comm)),
			  /* Less the value that stood for the members before them. */
			  report__keep(report, xstrdup(buffer__string(&members) + 1)),
			  report__keep(report, buffer__take_string(&text)),
			  culprit->is_known && culprit->tai == event->tai });
}

void report__add_history(struct report *report, const struct analysis *analysis,
			 const struct report_options *options)
{
	struct events events = {};

	report->has_history = true;
	add_faults(report, analysis, options->nr_faults);
	report->lbr_status = add_branches(report, analysis);
	formats__add_all(options->formats, &analysis->snapshot.formats);
	list_events(&events, analysis, report->faults.nr ? report->faults.at->fault.tai : ~0ULL);
	vec__for_each(event, &events.list)
		add_event(report, event, options->formats);
	vec__exit(&events.list);
}

/* Whether it took away what a listed fault had touched before. */
static bool follows_fault(const struct report *report, const struct map_change *change)
{
	vec__for_each(listed, &report->faults) {
		if (listed->fault.tai <= change->tai &&
		    change__covers(change, listed->fault.address))
			return true;
	}
	return false;
}

void report__add_changes(struct report *report, const struct analysis *analysis)
{
	const struct map_change *guilty = analysis->diagnosis.cause.culprit.change;

	vec__for_each(change, &analysis->snapshot.changes) {
		if (change != guilty &&
		    (change->tai > report->tai || !follows_fault(report, change)))
			continue;
		vec__push(&report->changes,
			  (struct report_change){
				  change->tai, change->start, change->end, call__name(change->call),
				  report__printf(report, "%s",
						 thread_text(change->tid, change->comm,
							     report->process.pid,
							     report->process.comm)
							 .s),
				  change == guilty });
	}
}
