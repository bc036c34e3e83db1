// SPDX-License-Identifier: GPL-2.0-only
/* Says what evidence a record lacks, so that a missing history is never taken for an empty one. */
#include "analysis/incident.h"

#define gap(...) sentences__add(&incident->gaps, __VA_ARGS__)

static void list_history_gaps(struct incident *incident)
{
	const struct victim *victim = &incident->crash.victim;
	const struct delivery *delivery = incident->signals[0];
	bool unexplained = incident->facts.is_page_fault && !incident->cause.culprit.call &&
			   incident->cause.kind != CAUSE_NULL_DEREF &&
			   incident->cause.kind != CAUSE_NULL_CALL &&
			   incident->cause.kind != CAUSE_STACK_OVERFLOW;

	if (incident->crash.host.flags & HOST_NO_FAULTS)
		gap("No page faults were recorded: --faults=none.");
	else if (victim->flags & VICTIM_NO_HISTORY)
		gap("The page-fault history is missing: the thread got no storage, or had not been "
		    "seen before.");
	else if ((victim->flags & VICTIM_THREAD_OLD) && delivery->signal.nr_faults < FAULT_RING)
		gap("The thread is older than the recording: its earlier page faults are unknown.");
	for (size_t i = 1; i < delivery->faults.nr; i++) {
		if (delivery->faults.at[i].seq != delivery->faults.at[i - 1].seq + 1) {
			gap("Some of the page faults between those shown were lost.");
			break;
		}
	}
	if (victim->flags & VICTIM_NO_CHANGES)
		gap("Unmaps and protection changes are missing: the process got no storage for "
		    "them.");
	else if (unexplained && victim->nr_changes > CHANGE_RING)
		gap("Only the last %d of %u unmaps and protection changes are known.", CHANGE_RING,
		    victim->nr_changes);
	else if (unexplained && (victim->flags & VICTIM_PROCESS_OLD))
		gap("The process is older than the recording: its earlier unmaps and protection "
		    "changes are unknown.");
	if (incident->cause.culprit.change && !incident->cause.culprit.change->has_stack)
		gap("The culprit's stack is gone: later changes have taken its place.");
	if (incident->crash.clock_stepped)
		gap("The clock was stepped during this history; earlier times are shifted onto the "
		    "new clock.");
}

static void list_stack_gaps(struct incident *incident)
{
	const struct stack *stack = &incident->stack;

	if (incident->crash.victim.flags & VICTIM_COMPAT)
		gap("This is a 32-bit process: its stack is not unwound, and its unmaps and signal "
		    "senders are not recorded.");
	else if (!incident->crash.host.stack_size)
		gap("No stack or other memory was copied: --stack-size 0.");
	else if (stack->end == STACK_OUT_OF_MEMORY &&
		 !space__vma_at(incident->facts.space, vec__last(&stack->frames)->sp))
		gap("The stack ends early: its memory is gone.");
	else if (stack->end == STACK_OUT_OF_MEMORY)
		gap("The stack goes on beyond the %s that were copied (--stack-size).",
		    size_text(incident->crash.host.stack_size).s);
	else if (stack->end == STACK_NO_RULE)
		gap("The stack ends early: the last frame has neither an unwind table nor a frame "
		    "pointer.");
	else if (stack->end == STACK_BAD_RETURN)
		gap("The stack ends early: the next return address is not in code.");
	else if (stack->end == STACK_TOO_DEEP)
		gap("Only the innermost %d frames are listed.", MAX_FRAMES);
}

static void list_module_gaps(struct incident *incident, struct analyzer *analyzer,
			     const struct stack *stack)
{
	struct placed_image placed;

	vec__for_each(frame, &stack->frames) {
		const struct module *module = frame->module;
		const struct frame *first = stack->frames.at;

		while (first->module != module)
			first++;
		if (!module || first != frame)
			continue;
		if (!symbols__place(&analyzer->symbols, module, &placed))
			gap("No names for %s: no sound copy of that build%s%s was found; see "
			    "--buildid-dir, --symfs and DEBUGINFOD_URLS.",
			    module->path, module->info.build_id.size ? ", " : "",
			    build_id__text(&module->info.build_id).s);
		else if (module->info.flags & MODULE_READ_LATE)
			gap("%s was rewritten before the recorder had read it; its names are from "
			    "the new file, which has the same size.",
			    module->path);
	}
}

void incident__list_gaps(struct incident *incident, struct analyzer *analyzer)
{
	const struct victim *victim = &incident->crash.victim;

	if (victim->flags & VICTIM_RUNS_SKIPPED)
		gap("The kernel skipped runs of the BPF programs, perhaps for this process: a map "
		    "change, a signal or a library may be missing.");
	if (incident->crash.site.brief) {
		gap("This site was over its --site-limit, so only the signals and registers were "
		    "kept.");
		return;
	}
	if (victim->shed)
		gap("The ring was full: %s of stack, mappings or history %s shed (-m).",
		    count_text(victim->shed, "piece", "pieces").s,
		    victim->shed == 1 ? "was" : "were");
	else if (!(victim->flags & VICTIM_MAPS_WALKED))
		gap("The list of mappings is incomplete.");
	if (incident->outcome_guessed)
		gap("The unwind did not reach the signal frame, so that the thread was still in "
		    "its handler is inferred.");
	if (victim->flags & VICTIM_HUNG)
		gap("The handler never finished: the process was killed from elsewhere while in "
		    "it.");
	if (incident->facts.is_trap && !incident->facts.code_len &&
	    incident->facts.access != MAPPING_EXEC)
		gap("The instruction could not be read.");
	list_history_gaps(incident);
	list_stack_gaps(incident);
	list_module_gaps(incident, analyzer, &incident->stack);
	list_module_gaps(incident, analyzer, &incident->cause.culprit.stack);
}
