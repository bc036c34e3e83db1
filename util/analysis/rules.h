/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cause rules. Each is a pure function of the facts: if it applies, it writes a
 * summary and its evidence and returns true. diagnose.c has their order.
 */
#ifndef SEGVMON_ANALYSIS_RULES_H
#define SEGVMON_ANALYSIS_RULES_H

#include "analysis/facts.h"
#include "model/cause.h"

typedef bool rule_fn(const struct facts *f, struct cause *cause);

rule_fn rule_abort, rule_sent, rule_unwritable_frame; /* rules-signal.c */
rule_fn rule_impossible; /* rules-impossible.c */
rule_fn rule_stack_overflow, rule_smashed_return; /* rules-stack.c */
rule_fn rule_overwritten; /* rules-overwritten.c */
rule_fn rule_unloaded, rule_unmapped, rule_protected, rule_not_inherited; /* rules-history.c */
rule_fn rule_error_pointer, rule_null_call, rule_null, rule_noncanonical,
	rule_truncated; /* rules-pointer.c */
rule_fn rule_misaligned, rule_trap, rule_unsupported, rule_zero_divisor,
	rule_divide_overflow; /* rules-insn.c */
rule_fn rule_file_truncated, rule_file_unbacked, rule_overrun, rule_readonly, rule_nonexec,
	rule_wild; /* rules-mapping.c */
rule_fn rule_unknown; /* diagnose.c */

/* Runs them all, and fills in @cause but for the culprit's stack. */
void diagnose(const struct facts *f, struct cause *cause);

/* Shared by the rules. */

/* Sets the summary. Returns true, for `return conclude(...)`. */
bool conclude(struct cause *cause, const char *format, ...) __printf(2, 3);
#define add_evidence(cause, ...) sentences__add(&(cause)->evidence, __VA_ARGS__)

/* "read of 0x48", "call to 0x0". */
struct text access_text(const struct facts *f);
/* "the heap", "a 64 KiB anonymous mapping", "libc.so.6". For the caller to free. */
char *describe_vma(const struct vma *vma);
/* " (name+0x5)" or nothing. For the caller to free. */
char *describe_symbol(const struct facts *f);
/* What a value looks like, such as "the text \"xxxxxxxx\""; empty if like nothing. */
struct text pattern_text(u64 value);

/* The latest change before the signal that took @address away, or NULL. */
const struct map_change *last_unmap_of(const struct facts *f, u64 address);
void blame(const struct map_change *entry, struct cause *cause);
/* Whether the process is known to have faulted in a page of a range before a time. */
bool was_touched(const struct facts *f, u64 start, u64 end, u64 before);
/* The mapping that the access has run off, if there are signs that it did; or NULL. */
const struct vma *overrun_mapping(const struct facts *f, u64 since);
/* Notes what may point to the hardware: changed code, a flipped bit, a new CPU. */
void add_hardware_hints(const struct facts *f, struct cause *cause);

#endif
