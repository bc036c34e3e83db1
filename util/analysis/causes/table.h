/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every cause, one row each. The row's name gives its rule, rule_NAME(), and its wording,
 * word_NAME(), which lie together in this folder. Of findings with equal support the first row
 * wins, so those nearest to the bug come first.
 */
#ifndef SEGVMON_ANALYSIS_CAUSES_TABLE_H
#define SEGVMON_ANALYSIS_CAUSES_TABLE_H

#include "base/types.h"

enum cause_trait {
	MENTIONED = 1 << 0, /* as evidence, when another has won */
	SUSPECTS_HARDWARE = 1 << 1, /* it gets the hints that may point there */
	NEEDS_NO_HISTORY = 1 << 2, /* no unmap that was missed could overturn it */
	BEHIND_SYMPTOM = 1 << 3, /* its evidence may be shed, so the next best signs for it */
};

/* What such a pointer hits depends on the layout of the day, so these share their signatures. */
#define BAD_POINTER "wild_pointer"

/* clang-format off */
/*	name			kind, for people	 kind, for signatures	traits */
#define CAUSES(X) \
	/* No signal has struck it. */ \
	X(panic,		"panic",		 NULL,		0) \
	X(sanitizer,		"sanitizer",		 NULL,		0) \
	X(hang,			"hang",			 NULL,		0) \
	X(none,			"none",			 NULL,		0) \
	/* The guards of a chase have caught it. */ \
	X(guard_overflow,	"buffer_overflow",	 NULL,		NEEDS_NO_HISTORY) \
	X(guard_freed,		"use_after_free",	 NULL,		NEEDS_NO_HISTORY) \
	X(guard_unset,		"unset_value",		 NULL,		NEEDS_NO_HISTORY) \
	/* No instruction trapped. */ \
	X(abort,		"abort",		 NULL,		0) \
	X(out_of_memory,	"out_of_memory",	 NULL,		0) \
	X(limit,		"resource_limit",	 NULL,		0) \
	X(seccomp,		"seccomp",		 "unknown",	0) \
	X(sent,			"sent_by_process",	 NULL,		0) \
	X(failed_exec,		"unknown",		 NULL,		0) \
	X(unwritable_frame,	"signal_frame_unwritable", NULL,	0) \
	/* If the fault does not fit the instruction, no reasoning from it holds. */ \
	X(memory_error,		"unknown",		 NULL,		0) \
	X(impossible,		"impossible_fault",	 NULL,		SUSPECTS_HARDWARE) \
	/* The CPU's own checks of pointers. */ \
	X(tag_mismatch,		"tag_mismatch",		 NULL,		NEEDS_NO_HISTORY) \
	X(bad_signature,	"pointer_authentication", NULL,		NEEDS_NO_HISTORY) \
	/* What sound code cannot do. */ \
	X(missing_return,	"missing_return",	 NULL,		NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	X(no_thread_pointer,	"no_thread_pointer",	 NULL,		NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	X(missing_gil,		"missing_gil",		 NULL,		NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	/* The stack. */ \
	X(stack_overflow,	"stack_overflow",	 NULL,		NEEDS_NO_HISTORY) \
	X(smashed_return,	"smashed_return",	 NULL,		0) \
	/* History. */ \
	X(overwritten,		"library_overwritten",	 NULL,		MENTIONED) \
	X(unloaded,		"unloaded_library",	 NULL,		MENTIONED) \
	X(unmapped,		"use_after_unmap",	 NULL,		MENTIONED) \
	X(protected,		"protection_changed",	 NULL,		MENTIONED) \
	X(not_inherited,	"not_inherited",	 NULL,		MENTIONED) \
	/* Modules disagree. */ \
	X(interposed,		"interposed_symbol",	 NULL,		NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	X(missing_argument,	"missing_argument",	 NULL,		NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	X(layout_mismatch,	"layout_mismatch",	 NULL,		NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	/* The place that the bad value came from. */ \
	X(stray_load,		"bad_index",		 BAD_POINTER,	NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	X(overflow,		"buffer_overflow",	 NULL,		NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	X(dead_frame,		"use_after_return",	 NULL,		NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	X(foreign,		"foreign_pointer",	 NULL,		BEHIND_SYMPTOM) \
	X(freed_object,		"use_after_free",	 NULL,		NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	/* The heap. */ \
	X(freed,		"use_after_free",	 NULL,		NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	X(heap_corruption,	"heap_corruption",	 NULL,		NEEDS_NO_HISTORY | BEHIND_SYMPTOM) \
	/* The pointer's value. */ \
	X(error_pointer,	"error_pointer",	 NULL,		MENTIONED) \
	X(null_call,		"null_call",		 BAD_POINTER,	MENTIONED | NEEDS_NO_HISTORY) \
	X(null,			"null_deref",		 BAD_POINTER,	MENTIONED | NEEDS_NO_HISTORY) \
	X(bad_length,		"bad_length",		 BAD_POINTER,	NEEDS_NO_HISTORY) \
	X(bad_index,		"bad_index",		 BAD_POINTER,	0) \
	X(truncated,		"truncated_pointer",	 BAD_POINTER,	0) \
	X(integer,		"integer_as_pointer",	 BAD_POINTER,	NEEDS_NO_HISTORY) \
	X(noncanonical,		"noncanonical_pointer",	 BAD_POINTER,	SUSPECTS_HARDWARE) \
	/* The instruction. */ \
	X(misaligned,		"misaligned_access",	 NULL,		0) \
	X(trap,			"trap_instruction",	 NULL,		MENTIONED) \
	X(unsupported,		"unsupported_instruction", NULL,	MENTIONED) \
	X(zero_divisor,		"divide_by_zero",	 NULL,		MENTIONED) \
	X(divide_overflow,	"divide_overflow",	 NULL,		MENTIONED) \
	X(float_exception,	"float_exception",	 "unknown",	0) \
	/* The mapping as it is now. */ \
	X(file_truncated,	"file_truncated",	 NULL,		MENTIONED) \
	X(file_unbacked,	"file_unbacked",	 NULL,		0) \
	X(overrun,		"mapping_overrun",	 BAD_POINTER,	0) \
	X(readonly,		"write_readonly",	 BAD_POINTER,	MENTIONED) \
	X(nonexec,		"exec_nonexec",		 BAD_POINTER,	MENTIONED) \
	X(wild,			"wild_pointer",		 BAD_POINTER,	SUSPECTS_HARDWARE) \
	X(unknown,		"unknown",		 NULL,		SUSPECTS_HARDWARE)
/* clang-format on */

#define AS_CAUSE_ID(name, ...) CAUSE_##name,
enum cause_id { CAUSES(AS_CAUSE_ID) NR_CAUSES };

/* Several causes may be of one kind, which is the name that people and scripts know. */
const char *cause__kind(enum cause_id id);
const char *cause__signature_kind(enum cause_id id);
bool cause__has_trait(enum cause_id id, enum cause_trait trait);
/* A bit for each cause of the kind @name, in either case and with _ or -; 0 if there is none. */
u64 causes__of_kind(const char *name);

#endif
