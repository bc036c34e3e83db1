// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/build.h"

#include "analysis/report/module-gap-text.h"
#include "base/text.h"
#include "runtimes/written-stack.h"

/* Those that need no number and no name. */
static const char *const sentences[NR_GAP_CODES] = {
	[GAP_no_history] =
		"A core has no history: who unmapped or protected an address, who sent a signal "
		"and what the program last wrote are unknown. `segvmon record` keeps them.",
	[GAP_memory_not_kept] = "The report needed more than 14 MiB of memory, so the last "
				"threads' stacks end early.",
	[GAP_runs_skipped] =
		"The kernel skipped runs of the BPF programs, perhaps for this process: "
		"a map change, a signal or a library may be missing.",
	[GAP_values_withheld] =
		"The program asked not to be dumped, with PR_SET_DUMPABLE or "
		"MADV_DONTDUMP: of that memory, only what unwinding needs was kept.",
	[GAP_mappings_incomplete] = "The list of mappings is incomplete.",
	[GAP_handler_inferred] =
		"The unwind did not reach the signal frame, so that the thread was "
		"still in its handler is inferred.",
	[GAP_handler_possible] =
		"The handler of an earlier signal may still have been running, and "
		"the evidence cannot tell; if it was, that signal began the crash.",
	[GAP_handler_faulted] =
		"The handler had a fault of its own, and a core does not show whether the first "
		"signal was routine; if it was, the handler's fault is the crash.",
	[GAP_registers_lost] = "Go keeps only the address and the place of a fault, so most "
			       "registers are unknown.",
	[GAP_handler_unfinished] =
		"The handler never finished: the process was ended from elsewhere "
		"while the thread was in it.",
	[GAP_instruction_unread] = "The instruction could not be read.",
	[GAP_faults_off] = "No page faults were recorded: --faults=none.",
	[GAP_faults_missing] =
		"The page-fault history is missing: the thread got no storage, or had "
		"not been seen before.",
	[GAP_faults_before_recording] =
		"The thread is older than the recording: its earlier page faults are unknown.",
	[GAP_faults_lost] = "Some of the page faults between those shown were lost.",
	[GAP_changes_missing] =
		"Unmaps and protection changes are missing: the process got no storage for them.",
	[GAP_changes_before_recording] =
		"The process is older than the recording: its earlier unmaps "
		"and protection changes are unknown.",
	[GAP_culprit_stack_gone] =
		"The culprit's stack is gone: later changes have taken its place.",
	[GAP_clock_stepped] =
		"The clock was stepped during this history; earlier times are shifted "
		"onto the new clock.",
	[GAP_compat_process] =
		"This is a 32-bit process: its stack is not unwound, and its unmaps and "
		"signal senders are not recorded.",
	[GAP_last_words_unread] = "The last words could not be read: the file was gone, the pipe "
				  "had freed them, or the journal gave no answer in time.",
	[GAP_memory_off] = "No stack or other memory was copied: --stack-size 0.",
	[GAP_stack_unmapped] = "The stack ends early: its memory is gone.",
	[GAP_stack_without_rule] = "The stack ends early: the last frame has no unwind "
				   "table, and no return address was found above it.",
	[GAP_stack_unwound] = "The callers are unknown: the panic had unwound the stack before the "
			      "exit. With RUST_BACKTRACE=1 they are in the last words.",
	[GAP_goroutines_left_out] =
		"Not all goroutines are listed: only the oldest and the newest are copied.",
	[GAP_stack_bad_return] = "The stack ends early: the next return address is not in code.",
};

static char *describe_unknown_version(const struct interpreter *interpreter, u64 version)
{
	struct text which = textf("%s%s%llu.%llu",
				  version & UNSETTLED_VERSION ? "a prerelease of " : "",
				  interpreter->engine ?: "", version >> 8 & 0xff, version & 0xff);
	struct text range = textf("%u.%u to %u.%u", interpreter->oldest >> 8,
				  interpreter->oldest & 0xff, interpreter->newest >> 8,
				  interpreter->newest & 0xff);

	return xasprintf("No %s frames: the interpreter is %s, and segvmon knows %s.",
			 interpreter->title, version ? which.s : "of an unknown version",
			 interpreter->known ?: range.s);
}

static char *describe_missing_frames(const struct interpreter *interpreter,
				     const struct snapshot *snapshot)
{
	const struct stack_writer *writer = interpreter->writer;

	if (!writer)
		return xasprintf(
			"The thread was running %s, but its frames are not in this record.",
			interpreter->title);
	if (snapshot->host.flags & HOST_NO_HISTORY)
		return xasprintf(
			"No %s frames: they come from %s, which only 'segvmon record' keeps.",
			interpreter->title, writer->origin);
	if (!snapshot->nr_ended ||
	    !(snapshot->threads.at->deliveries.at->flags & SIGNAL_HAS_HANDLER))
		return xasprintf(
			"No %s frames: they come from %s, and it died of a signal that it did "
			"not handle.",
			interpreter->title, writer->origin);
	return xasprintf("No %s frames: they come from %s, which was not found. %s",
			 interpreter->title, writer->origin, writer->remedy);
}

static char *describe_script_gap(const struct gap *gap, const struct analysis *analysis)
{
	const struct interpreter *interpreter = analysis->scripts.interpreter;

	switch (gap->code) {
	case GAP_script_version_unknown:
		return describe_unknown_version(interpreter, gap->count);
	case GAP_script_frames_missing:
		return describe_missing_frames(interpreter, &analysis->snapshot);
	case GAP_script_inlined_missing:
		return xasprintf("Some of the %s frames are compiled code, and the calls that were "
				 "inlined into them are not listed.",
				 interpreter->title);
	case GAP_stack_ends_in_jit:
		return xasprintf("The native stack ends in compiled %s, which has no unwind table.",
				 interpreter->title);
	default:
		return xasprintf("The %s stack goes on beyond the %s recorded.", interpreter->title,
				 count_text(gap->count, "frame that was", "frames that were").s);
	}
}

static char *describe_gap(const struct gap *gap, const struct analysis *analysis)
{
	if (gap->module)
		return module_gap__text(gap);
	if (sentences[gap->code])
		return xstrdup(sentences[gap->code]);
	switch (gap->code) {
	case GAP_core_truncated:
		return xasprintf(
			"The core was cut short: its last %s are missing, with whatever stacks and "
			"values were there. Raise ulimit -c, or make room on its disk.",
			size_text(gap->count).s);
	case GAP_abridged:
		return xasprintf(
			"This site was over its --site-limit, so only the signals%s were kept.",
			gap->count ? ", the registers and the stack's return addresses" :
				     " and registers");
	case GAP_evidence_shed:
		return xasprintf(
			"The ring was full: %s of stack, mappings or history %s shed (-m).",
			count_text(gap->count, "piece", "pieces").s,
			gap->count == 1 ? "was" : "were");
	case GAP_go_version_unknown:
		return xasprintf(
			"%s; this segvmon knows 1.%d to 1.%d. Lines and inlined calls need its "
			"DWARF, and a fault may be tied to the wrong panic.",
			gap->count ? textf("The program has Go 1.%llu", gap->count).s :
				     "The program does not say which Go it has",
			GO_OLDEST, GO_NEWEST);
	case GAP_allocator_unknown:
		return xasprintf(
			"The bad value was read from memory whose allocator is not understood%s, "
			"so a use after free cannot be told from other causes.",
			gap->count > GLIBC_NEWEST ? textf(" (glibc 2.%llu)", gap->count).s : "");
	case GAP_faults_not_kept:
		return xasprintf("Only %llu of the thread's %u page faults are in this input; "
				 "--faults=all records them all.",
				 gap->count, analysis__signal(analysis)->nr_faults);
	case GAP_changes_dropped:
		return xasprintf("Only the last of %llu unmaps and protection changes are known.",
				 gap->count);
	case GAP_stack_not_copied:
		return xasprintf("The stack goes on beyond %s copied (--stack-size).",
				 gap->count ? textf("the %s that were", size_text(gap->count).s).s :
					      "what was");
	case GAP_context_shed:
		return xasprintf(
			"The ring was full: %s of the other threads, the last words or the "
			"like %s shed (-m).",
			count_text(gap->count, "piece", "pieces").s,
			gap->count == 1 ? "was" : "were");
	case GAP_threads_unlisted:
		return xasprintf(
			"%s not recorded.",
			count_text(gap->count, "other thread was", "other threads were").s);
	case GAP_thread_stacks_left_out:
		return xasprintf(
			"%s no stack: %s.",
			count_text(gap->count, "other thread has", "other threads have").s,
			analysis->snapshot.host.flags & HOST_NO_HISTORY ?
				"that memory could not be read" :
				"the budget goes first to threads that differ from the rest, "
				"and a thread may have ended or been too late");
	case GAP_arguments_cut:
		return xasprintf("Only the first %s of the arguments were kept.",
				 size_text(gap->count).s);
	case GAP_stack_too_deep:
		return xasprintf("Only the innermost %llu frames are listed.", gap->count);
	default:
		return describe_script_gap(gap, analysis);
	}
}

void report__add_gaps(struct report *report, const struct analysis *analysis, size_t nr_faults)
{
	struct gaps gaps = {};

	gaps__list(&gaps, analysis, &report->stack);
	if (report->faults.nr < min(nr_faults, analysis__signal(analysis)->nr_faults))
		vec__push(&gaps.list, (struct gap){ GAP_faults_not_kept, report->faults.nr });
	vec__for_each(gap, &gaps.list) {
		vec__push(&report->gaps.list, report__keep(report, describe_gap(gap, analysis)));
		vec__push(&report->gap_codes.list, gap_code__name(gap->code));
	}
	vec__exit(&gaps.list);
}
