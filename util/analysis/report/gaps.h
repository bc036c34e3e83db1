/* SPDX-License-Identifier: GPL-2.0-only */
/* What evidence a record lacks, so that a missing history is never taken for an empty one. */
#ifndef SEGVMON_ANALYSIS_REPORT_GAPS_H
#define SEGVMON_ANALYSIS_REPORT_GAPS_H

#include "analysis/analysis.h"

/* Each name is also the gap's code in JSON. */
#define GAPS(X)                      \
	X(no_history)                \
	X(core_truncated)            \
	X(memory_not_kept)           \
	X(runs_skipped)              \
	X(abridged)                  \
	X(values_withheld)           \
	X(evidence_shed)             \
	X(mappings_incomplete)       \
	X(handler_inferred)          \
	X(handler_possible)          \
	X(handler_faulted)           \
	X(registers_lost)            \
	X(handler_unfinished)        \
	X(instruction_unread)        \
	X(faults_off)                \
	X(faults_missing)            \
	X(faults_before_recording)   \
	X(faults_lost)               \
	X(faults_not_kept)           \
	X(changes_missing)           \
	X(changes_dropped)           \
	X(changes_before_recording)  \
	X(culprit_stack_gone)        \
	X(clock_stepped)             \
	X(compat_process)            \
	X(memory_off)                \
	X(stack_unmapped)            \
	X(stack_not_copied)          \
	X(stack_without_rule)        \
	X(stack_bad_return)          \
	X(stack_too_deep)            \
	X(stack_unwound)             \
	X(goroutines_left_out)       \
	X(context_shed)              \
	X(threads_unlisted)          \
	X(thread_stacks_left_out)    \
	X(arguments_cut)             \
	X(last_words_unread)         \
	X(script_version_unknown)    \
	X(script_frames_missing)     \
	X(script_frames_cut)         \
	X(script_inlined_missing)    \
	X(stack_ends_in_jit)         \
	X(go_version_unknown)        \
	X(allocator_unknown)         \
	X(debug_info_compressed)     \
	X(split_dwarf_missing)       \
	X(binary_missing)            \
	X(binary_unchecked)          \
	X(binary_read_late)          \
	X(symbols_missing)           \
	X(debug_info_missing)        \
	X(debug_info_damaged)        \
	X(shared_debug_file_missing) \
	X(file_of_another_build)     \
	X(file_unreadable)           \
	X(debuginfod_failed)

#define AS_GAP_CODE(name) GAP_##name,
enum gap_code { GAPS(AS_GAP_CODE) NR_GAP_CODES };

struct gap {
	enum gap_code code;
	u64 count; /* of what there is, or was shed, where the code needs one */
	const struct module *module; /* likewise */
	struct image *image; /* the module's */
};

struct gaps {
	VEC(struct gap) list;
};

/* @analysis has been explained. @stack is the one to be shown. */
void gaps__list(struct gaps *gaps, const struct analysis *analysis, const struct stack *stack);
const char *gap_code__name(enum gap_code code);

#endif
