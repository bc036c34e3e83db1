// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/gaps.h"

#define SURE_ROLL 8192 /* threads */

#define add_gap(name, ...) vec__push(&gaps->list, (struct gap){ GAP_##name, __VA_ARGS__ })

static void list_fault_gaps(struct gaps *gaps, const struct facts *f)
{
	const struct delivery *signal = f->signal;

	if (f->crash->host.flags & HOST_NO_FAULTS)
		add_gap(faults_off);
	else if (f->thread->flags & THREAD_NO_HISTORY)
		add_gap(faults_missing);
	else if ((f->thread->flags & THREAD_OLD) && signal->nr_faults == signal->faults.nr)
		add_gap(faults_before_recording);
	for (size_t i = 1; i < signal->faults.nr; i++) {
		if (signal->faults.at[i].seq != signal->faults.at[i - 1].seq + 1) {
			add_gap(faults_lost);
			break;
		}
	}
}

static void list_change_gaps(struct gaps *gaps, const struct facts *f, const struct finding *cause)
{
	u32 flags = f->crash->process.flags;
	bool could_matter = f->is_page_fault && !cause->culprit.call &&
			    !cause__has_trait(cause->id, NEEDS_NO_HISTORY);

	if (flags & PROCESS_CHANGES_MISSING)
		add_gap(changes_missing);
	else if (could_matter && (flags & PROCESS_CHANGES_DROPPED))
		add_gap(changes_dropped, f->crash->process.nr_changes);
	else if (could_matter && (flags & PROCESS_OLD))
		add_gap(changes_before_recording);
	if (cause->culprit.change && !change__has_stack(cause->culprit.change))
		add_gap(culprit_stack_gone);
	if (flags & PROCESS_CLOCK_STEPPED)
		add_gap(clock_stepped);
}

static void list_stack_gaps(struct gaps *gaps, const struct facts *f, const struct stack *stack)
{
	bool is_unmapped = f->maps_known && !space__vma_at(f->space, vec__last(&stack->frames)->sp);

	if (f->crash->process.flags & PROCESS_COMPAT)
		add_gap(compat_process);
	else if (!f->crash->host.stack_size)
		add_gap(memory_off);
	else if (stack->end == STACK_OUT_OF_MEMORY && is_unmapped)
		add_gap(stack_unmapped);
	else if (stack->end == STACK_OUT_OF_MEMORY)
		add_gap(stack_not_copied, stack == f->stack ? f->crash->host.stack_size : 0);
	else if (stack->end == STACK_NO_RULE)
		add_gap(stack_without_rule);
	else if (stack->end == STACK_BAD_RETURN)
		add_gap(stack_bad_return);
	else if (stack->end == STACK_TOO_DEEP)
		add_gap(stack_too_deep, stack->frames.nr);
}

static bool has_gap_for(const struct gaps *gaps, const struct module *module)
{
	vec__for_each(gap, &gaps->list) {
		if (gap->module == module)
			return true;
	}
	return false;
}

static void list_debug_gaps(struct gaps *gaps, const struct frame *frame, struct image *image)
{
	const struct source_places *places = image__source(image,
							   frame->offset - frame->after_call);

	if (image__has_packed_dwarf(image))
		add_gap(debug_info_compressed, .module = frame->module);
	else if (places && places->lacks_split_unit)
		add_gap(split_dwarf_missing, .module = frame->module);
}

static void list_module_gaps(struct gaps *gaps, struct symbols *symbols, const struct stack *stack)
{
	struct placed_image placed;

	vec__for_each(frame, &stack->frames) {
		if (!frame->module || has_gap_for(gaps, frame->module))
			continue;
		if (!symbols__place(symbols, frame->module, &placed))
			add_gap(binary_missing, .module = frame->module);
		else if (frame->module->info.flags & MODULE_READ_LATE)
			add_gap(binary_read_late, .module = frame->module);
		else
			list_debug_gaps(gaps, frame, placed.image);
	}
}

static void list_handler_gaps(struct gaps *gaps, const struct chain *chain)
{
	if (chain->inferred)
		add_gap(handler_inferred);
	if (chain->may_have_begun_earlier)
		add_gap(handler_possible);
	if (chain->thread->flags & THREAD_ENDED_BY_OTHER)
		add_gap(handler_unfinished);
}

static void list_context_gaps(struct gaps *gaps, const struct crash *crash)
{
	size_t nr_listed = crash->threads.nr + crash->others.nr, nr_without_stack = 0;
	const struct process_context *context = &crash->context;

	vec__for_each(thread, &crash->others)
		nr_without_stack += !thread->stack.regions.nr && thread->state != STATE_EXITING;
	if (context->nr_shed)
		add_gap(context_shed, context->nr_shed);
	/* Otherwise the roll was whole, and only a thread that had just ended can be missing. */
	if (nr_listed < crash->process.nr_threads &&
	    (context->nr_shed || !context->uptime || nr_listed > SURE_ROLL))
		add_gap(threads_unlisted, crash->process.nr_threads - nr_listed);
	if (nr_without_stack && crash->host.stack_size)
		add_gap(thread_stacks_left_out, nr_without_stack);
	if (context->arguments_size > context->arguments.left)
		add_gap(arguments_cut, context->arguments.left);
	if (crash->last_words.flags & WORDS_UNREAD)
		add_gap(last_words_unread);
}

static bool is_interpreting(const struct stack *stack, const struct interpreter *interpreter)
{
	vec__for_each(frame, &stack->frames) {
		if (frame__is(frame, interpreter->loop))
			return true;
	}
	return false;
}

static void list_script_gaps(struct gaps *gaps, const struct incident *incident)
{
	const struct script *script = incident__script(incident);
	const struct scripts *scripts = &incident->scripts;

	if (!scripts->interpreter || !incident->crash.host.stack_size)
		return;
	if (!scripts__version_is_known(scripts))
		add_gap(script_version_unknown, scripts->version);
	else if (script->is_cut)
		add_gap(script_frames_cut, script->frames.nr);
	else if (!script->frames.nr && is_interpreting(&incident->stack, scripts->interpreter))
		add_gap(script_frames_missing);
}

void gaps__list(struct gaps *gaps, const struct incident *incident, const struct stack *stack)
{
	const struct crashed_process *process = &incident->crash.process;
	const struct facts *f = &incident->facts;
	bool abridged = process->flags & PROCESS_ABRIDGED;

	if (process->flags & PROCESS_RUNS_SKIPPED)
		add_gap(runs_skipped);
	if (abridged)
		add_gap(abridged, f->space->regions.nr);
	if (process->nr_shed)
		add_gap(evidence_shed, process->nr_shed);
	else if (!abridged && !f->maps_known)
		add_gap(mappings_incomplete);
	list_handler_gaps(gaps, &incident->ending.lead);
	if (f->is_trap && !f->code_len && f->access != MAPPING_EXEC)
		add_gap(instruction_unread);
	if (!abridged) {
		list_fault_gaps(gaps, f);
		list_change_gaps(gaps, f, &incident->diagnosis.cause);
		list_stack_gaps(gaps, f, stack);
		list_context_gaps(gaps, f->crash);
		list_script_gaps(gaps, incident);
	}
	list_module_gaps(gaps, incident->symbols, stack);
	list_module_gaps(gaps, incident->symbols, &incident->culprit_stack);
}

const char *gap_code__name(enum gap_code code)
{
#define AS_NAME(name) #name,
	static const char *const names[NR_GAP_CODES] = { GAPS(AS_NAME) };

	return names[code];
}
