// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/gaps.h"

#include "model/limits.h"
#include "runtimes/frames.h"

#define SURELY_LISTED 8192 /* threads */

#define add_gap(name, ...) vec__push(&gaps->list, (struct gap){ GAP_##name, __VA_ARGS__ })

static void list_fault_gaps(struct gaps *gaps, const struct facts *f)
{
	const struct delivery *signal = f->signal;

	if (f->snapshot->host.flags & HOST_NO_FAULTS)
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
	u32 flags = f->snapshot->process.flags;
	bool could_matter = f->is_page_fault && !cause->culprit.call &&
			    !cause__has_trait(cause->id, NEEDS_NO_HISTORY);

	if (flags & PROCESS_CHANGES_MISSING)
		add_gap(changes_missing);
	else if (could_matter && (flags & PROCESS_CHANGES_DROPPED))
		add_gap(changes_dropped, f->snapshot->process.nr_changes);
	else if (could_matter && (flags & PROCESS_OLD))
		add_gap(changes_before_recording);
	if (cause->culprit.change && !change__has_stack(cause->culprit.change))
		add_gap(culprit_stack_gone);
	if (flags & PROCESS_CLOCK_STEPPED)
		add_gap(clock_stepped);
}

static void list_history_gaps(struct gaps *gaps, const struct analysis *analysis)
{
	const struct facts *f = &analysis->facts;

	if (analysis__has_history(analysis)) {
		list_fault_gaps(gaps, f);
		list_change_gaps(gaps, f, &analysis->diagnosis.cause);
	} else if (f->snapshot->nr_ended && (f->snapshot->host.flags & HOST_NO_HISTORY)) {
		add_gap(no_history);
	}
}

static void list_stack_gaps(struct gaps *gaps, const struct facts *f, const struct stack *stack)
{
	bool is_unmapped = f->maps_known && !space__vma_at(f->space, vec__last(&stack->frames)->sp);

	if (f->snapshot->process.flags & PROCESS_COMPAT)
		add_gap(compat_process);
	else if (!f->snapshot->host.stack_size)
		add_gap(memory_off);
	else if (stack->end == STACK_OUT_OF_MEMORY &&
		 (is_unmapped || (f->snapshot->host.flags & HOST_NO_HISTORY)))
		add_gap(stack_unmapped);
	else if (stack->end == STACK_OUT_OF_MEMORY)
		add_gap(stack_not_copied,
			f->snapshot->context.deep_end ? 0 : f->snapshot->host.stack_size);
	else if (stack->end == STACK_NO_RULE)
		add_gap(stack_without_rule);
	else if (stack->end == STACK_BAD_RETURN)
		add_gap(stack_bad_return);
	else if (stack->end == STACK_TOO_DEEP)
		add_gap(stack_too_deep, MAX_FRAMES);
	else if (stack->end == STACK_UNWOUND)
		add_gap(stack_unwound);
}

/* Adds a gap about a module, unless it has that one. One failure of debuginfod stands for all. */
static void add_module_gap(struct gaps *gaps, enum gap_code code, const struct module *module,
			   struct image *image)
{
	vec__for_each(gap, &gaps->list) {
		if (gap->code == code && (gap->image == image || code == GAP_debuginfod_failed))
			return;
	}
	vec__push(&gaps->list, (struct gap){ code, .module = module, .image = image });
}

/* Most of a system's libraries are stripped, and a stack that only passes through loses little. */
static bool is_worth_saying(enum lack lack, const struct frame *frame, bool is_place,
			    bool is_at_fault)
{
	if (lack != LACKS_SYMBOLS && lack != LACKS_DWARF)
		return lack;
	if (frame->module->info.flags & MODULE_VDSO)
		return false;
	if (frame__is_plumbing(frame))
		return is_at_fault && !frame->function;
	return is_place || !frame->function;
}

static void list_search_gaps(struct gaps *gaps, const struct module *module, struct image *image)
{
	const struct miss *miss = &image__shortage(image)->search.miss;

	if (miss->refusal == REFUSED_AS_DAMAGED || miss->refusal == REFUSED_ACCESS)
		add_module_gap(gaps, GAP_file_unreadable, module, image);
	else if (miss->refusal)
		add_module_gap(gaps, GAP_file_of_another_build, module, image);
	if (miss->server_failure.s[0])
		add_module_gap(gaps, GAP_debuginfod_failed, module, image);
}

static void list_debug_gaps(struct gaps *gaps, const struct frame *frame, struct image *image,
			    bool is_place, bool is_at_fault)
{
	static const enum gap_code codes[] = {
		[LACKS_SYMBOLS] = GAP_symbols_missing,
		[LACKS_DWARF] = GAP_debug_info_missing,
		[LACKS_SHARED_FILE] = GAP_shared_debug_file_missing,
		[LACKS_UNPACKER] = GAP_debug_info_compressed,
		[LACKS_SOUND_DWARF] = GAP_debug_info_damaged,
	};
	const struct source_places *places = image__source(image,
							   frame->offset - frame->after_call);
	enum lack lack;

	if (places && places->lacks_split_unit)
		add_module_gap(gaps, GAP_split_dwarf_missing, frame->module, image);
	/* Go has lines of its own, and only its C and its entry code lack them. */
	if (places || (image__go_table(image) && !is_place))
		return;
	lack = image__shortage(image)->lack;
	if (is_worth_saying(lack, frame, is_place, is_at_fault))
		add_module_gap(gaps, codes[lack], frame->module, image);
	if (lack)
		list_search_gaps(gaps, frame->module, image);
}

static bool is_unchecked(const struct module_info *info)
{
	return info->file.size == SIZE_UNKNOWN && !info->build_id.size && !info->head_crc;
}

static void list_module_gaps(struct gaps *gaps, struct symbols *symbols, const struct stack *stack,
			     bool is_trap)
{
	const struct frame *place = stack__own_frame(stack);
	struct placed_image placed;

	vec__for_each(frame, &stack->frames) {
		if (!frame->module)
			continue;
		if (!symbols__place(symbols, frame->module, &placed)) {
			add_module_gap(gaps, GAP_binary_missing, frame->module, placed.image);
			list_search_gaps(gaps, frame->module, placed.image);
		} else if (frame->module->info.flags & MODULE_READ_LATE) {
			add_module_gap(gaps, GAP_binary_read_late, frame->module, placed.image);
		} else {
			if (is_unchecked(&frame->module->info))
				add_module_gap(gaps, GAP_binary_unchecked, frame->module,
					       placed.image);
			list_debug_gaps(gaps, frame, placed.image, frame == place,
					is_trap && frame == stack->frames.at);
		}
	}
}

static void list_handler_gaps(struct gaps *gaps, const struct chain *chain)
{
	if (chain->inferred)
		add_gap(handler_inferred);
	if (chain->may_have_begun_earlier)
		add_gap(handler_possible);
	if (chain__may_begin_with_routine(chain))
		add_gap(handler_faulted);
	if (chain->nr_signals && (chain->signals[0]->flags & SIGNAL_BEGAN_PANIC) &&
	    (chain->signals[0]->flags & SIGNAL_TRAP_INFERRED))
		add_gap(registers_lost);
	if (chain->thread->flags & THREAD_ENDED_BY_OTHER)
		add_gap(handler_unfinished);
}

static void list_context_gaps(struct gaps *gaps, const struct snapshot *snapshot)
{
	size_t nr_listed = snapshot->threads.nr, nr_without_stack = 0;
	const struct process_context *context = &snapshot->context;

	snapshot__for_each_other(thread, snapshot)
		nr_without_stack += !(thread->flags & THREAD_HAS_STACK) &&
				    thread->state != STATE_EXITING;
	if (context->nr_shed)
		add_gap(context_shed, context->nr_shed);
	/* Otherwise the list was whole, and only a thread that had just ended can be missing. */
	if (nr_listed < snapshot->process.nr_threads &&
	    (context->nr_shed || !context->uptime || nr_listed > SURELY_LISTED))
		add_gap(threads_unlisted, snapshot->process.nr_threads - nr_listed);
	if (nr_without_stack && snapshot->host.stack_size && !context->bytes_cut)
		add_gap(thread_stacks_left_out, nr_without_stack);
	if (context->arguments_size > context->arguments.left)
		add_gap(arguments_cut, context->arguments.left);
	if (snapshot->last_words.flags & WORDS_UNREAD)
		add_gap(last_words_unread);
}

static void list_script_gaps(struct gaps *gaps, const struct analysis *analysis)
{
	const struct script *script = analysis__script(analysis);
	const struct scripts *scripts = &analysis->scripts;

	if (!scripts->interpreter || !analysis->snapshot.host.stack_size)
		return;
	if (!scripts__version_is_known(scripts))
		add_gap(script_version_unknown, scripts->version);
	else if (script->is_cut)
		add_gap(script_frames_cut, script->frames.nr);
	else if (scripts->interpreter->writer ?
			 !script->is_closed :
			 !script->frames.nr &&
				 stack__has(&analysis->stack, scripts->interpreter->loop))
		add_gap(script_frames_missing);
	if (script->lacks_inlined)
		add_gap(script_inlined_missing);
}

/*
 * A JIT's code has no unwind table, and may use the frame pointer for anything. So the walk stops
 * there, or just after a scan, although more of the stack was copied.
 */
static bool ends_in_jit(const struct analysis *analysis, const struct stack *stack)
{
	const struct frame *first = stack->frames.at, *last = vec__last(&stack->frames);
	const struct host *host = &analysis->snapshot.host;

	if (!analysis->scripts.interpreter || !host->stack_size || stack->end == STACK_TOO_DEEP ||
	    (stack->end == STACK_OUTERMOST && last->module) ||
	    (stack->end == STACK_OUT_OF_MEMORY && !(host->flags & HOST_NO_HISTORY) &&
	     last->sp - first->sp + host->page_size > host->stack_size))
		return false;
	while (last > first && last->module && (last->found_by == FOUND_BY_SCAN || last->is_guess))
		last--;
	return !last->module &&
	       vma__allows(space__vma_at(analysis->facts.space, last->ip), MAPPING_EXEC);
}

static void list_runtime_gaps(struct gaps *gaps, const struct facts *f)
{
	if (f->unknown_go)
		add_gap(go_version_unknown, f->unknown_go->release);
	if (f->heap.is_unread)
		add_gap(allocator_unknown, f->heap.glibc.release);
}

void gaps__list(struct gaps *gaps, const struct analysis *analysis, const struct stack *stack)
{
	const struct process *process = &analysis->snapshot.process;
	const struct facts *f = &analysis->facts;
	bool abridged = process->flags & PROCESS_ABRIDGED;

	if (analysis->snapshot.context.bytes_cut)
		add_gap(core_truncated, analysis->snapshot.context.bytes_cut);
	if (analysis->snapshot.context.nr_unkept)
		add_gap(memory_not_kept);
	if (process->flags & PROCESS_RUNS_SKIPPED)
		add_gap(runs_skipped);
	if (abridged)
		add_gap(abridged, f->memory->regions.nr);
	if (process->flags & PROCESS_WITHHELD)
		add_gap(values_withheld);
	if (process->nr_shed)
		add_gap(evidence_shed, process->nr_shed);
	else if (!abridged && !f->maps_known)
		add_gap(mappings_incomplete);
	if (!analysis__is_hang(analysis))
		list_handler_gaps(gaps, &analysis->ending.lead);
	if (f->is_trap && !f->code_len && f->access != MAPPING_EXEC)
		add_gap(instruction_unread);
	if (!abridged) {
		list_history_gaps(gaps, analysis);
		if (ends_in_jit(analysis, stack))
			add_gap(stack_ends_in_jit);
		else
			list_stack_gaps(gaps, f, stack);
		list_context_gaps(gaps, f->snapshot);
		list_script_gaps(gaps, analysis);
		list_runtime_gaps(gaps, f);
		if (analysis->goroutines.is_cut)
			add_gap(goroutines_left_out);
	}
	list_module_gaps(gaps, analysis->symbols, stack, f->is_trap);
	list_module_gaps(gaps, analysis->symbols, &analysis->culprit_stack, false);
}

const char *gap_code__name(enum gap_code code)
{
#define AS_NAME(name) #name,
	static const char *const names[NR_GAP_CODES] = { GAPS(AS_NAME) };

	return names[code];
}
