// SPDX-License-Identifier: GPL-2.0-only
/* Runs the rules in their order of precedence: nearest to the bug first. */
#include <signal.h>
#include "analysis/rules.h"
#include "model/signals.h"

static const struct {
	enum cause_kind kind;
	rule_fn *applies;
	bool worth_a_mention; /* as evidence, when another rule has won */
} rules[] = {
	/* No instruction trapped. */
	{ CAUSE_ABORT, rule_abort, false },
	{ CAUSE_SENT_BY_PROCESS, rule_sent, false },
	{ CAUSE_SIGNAL_FRAME_UNWRITABLE, rule_unwritable_frame, false },
	/* If the fault does not fit the instruction, no reasoning from it holds. */
	{ CAUSE_IMPOSSIBLE_FAULT, rule_impossible, false },
	/* The stack. */
	{ CAUSE_STACK_OVERFLOW, rule_stack_overflow, false },
	{ CAUSE_SMASHED_RETURN, rule_smashed_return, false },
	/* History. */
	{ CAUSE_LIBRARY_OVERWRITTEN, rule_overwritten, true },
	{ CAUSE_UNLOADED_LIBRARY, rule_unloaded, true },
	{ CAUSE_USE_AFTER_UNMAP, rule_unmapped, true },
	{ CAUSE_PROTECTION_CHANGED, rule_protected, true },
	{ CAUSE_NOT_INHERITED, rule_not_inherited, true },
	/* The pointer's value. */
	{ CAUSE_ERROR_POINTER, rule_error_pointer, true },
	{ CAUSE_NULL_CALL, rule_null_call, true },
	{ CAUSE_NULL_DEREF, rule_null, true },
	{ CAUSE_NONCANONICAL_POINTER, rule_noncanonical, true },
	{ CAUSE_TRUNCATED_POINTER, rule_truncated, false },
	/* The instruction. */
	{ CAUSE_MISALIGNED_ACCESS, rule_misaligned, false },
	{ CAUSE_TRAP_INSTRUCTION, rule_trap, true },
	{ CAUSE_UNSUPPORTED_INSTRUCTION, rule_unsupported, true },
	{ CAUSE_DIVIDE_BY_ZERO, rule_zero_divisor, true },
	{ CAUSE_DIVIDE_OVERFLOW, rule_divide_overflow, true },
	/* The mapping as it is now. */
	{ CAUSE_FILE_TRUNCATED, rule_file_truncated, true },
	{ CAUSE_FILE_UNBACKED, rule_file_unbacked, false },
	{ CAUSE_MAPPING_OVERRUN, rule_overrun, false },
	{ CAUSE_WRITE_READONLY, rule_readonly, true },
	{ CAUSE_EXEC_NONEXEC, rule_nonexec, true },
	{ CAUSE_WILD_POINTER, rule_wild, false },
	{ CAUSE_UNKNOWN, rule_unknown, false },
};

bool rule_unknown(const struct facts *f, struct cause *cause)
{
	const struct signal *signal = f->signal;

	if (signal->signo == SIGSYS && signal->code == 1)
		return conclude(cause, "A seccomp filter refused system call %u.",
				(u32)signal->info[1]);
	if (signal->signo == SIGBUS &&
	    (signal->code == BUS_MCEERR_AR || signal->code == BUS_MCEERR_AO))
		return conclude(
			cause,
			"The hardware reported a memory error at 0x%llx; see the kernel's log.",
			signal->info[0]);
	if (signal->signo == SIGSEGV && signal->code == SEGV_PKUERR && f->has_address)
		return conclude(cause, "A protection key forbade the %s.", access_text(f).s);
	if (signal->signo == SIGFPE && f->is_trap && signal->trapno != TRAP_DIVIDE)
		return conclude(cause,
				"A floating-point exception that the program had unmasked (%s).",
				si_code_text(SIGFPE, signal->code).s);
	if (f->is_protection_fault && f->insn.kind == INSN_PRIVILEGED)
		return conclude(cause, "The program ran `%s`, which only the kernel may.",
				f->insn.text);
	if (signal->signo == SIGILL && f->is_trap && f->code_len && !f->insn.valid)
		return conclude(cause,
				"The bytes at 0x%llx are no instruction that segvmon knows: the "
				"code is damaged, or the program jumped into data.",
				f->ip);
	if (!f->is_trap)
		return conclude(cause, "Unknown: the kernel sent %s, and no instruction trapped.",
				signal_text(signal->signo).s);
	if (f->has_address)
		return conclude(cause, "Unknown: the %s failed, and the evidence does not say why.",
				access_text(f).s);
	return conclude(cause,
			"Unknown: the CPU refused the instruction at 0x%llx, and the evidence does "
			"not say why.",
			f->ip);
}

static void add_what_was_reported(const struct facts *f, struct cause *cause)
{
	const struct signal *signal = f->signal;
	struct text name = signal_text(signal->signo),
		    code = si_code_text(signal->signo, signal->code);

	if (f->is_page_fault)
		add_evidence(cause, "The CPU reported a page fault on %s at 0x%llx: %s (%s).",
			     access__name(f->access), f->address, fault_error__reason(signal->err),
			     code.s);
	else if (f->is_protection_fault)
		add_evidence(cause,
			     "The CPU reported a protection fault (trap %llu), which comes with no "
			     "address%s.",
			     signal->trapno,
			     f->has_address ? "; this one is decoded from the instruction" : "");
	else if (f->is_trap)
		add_evidence(cause,
			     "The CPU raised trap %llu, which the kernel turned into %s (%s).",
			     signal->trapno, name.s, code.s);
	else
		add_evidence(cause, "No instruction trapped: the signal is %s (%s).", name.s,
			     code.s);
}

void diagnose(const struct facts *f, struct cause *cause)
{
	size_t winner = 0;

	while (!rules[winner].applies(f, cause))
		winner++;
	cause->kind = rules[winner].kind;
	add_what_was_reported(f, cause);
	for (size_t i = winner + 1; i < ARRAY_SIZE(rules); i++) {
		struct cause other = {};

		if (rules[i].worth_a_mention && rules[i].applies(f, &other))
			add_evidence(cause, "Also true: %s", other.summary);
		cause__exit(&other);
	}
	if (cause->kind == CAUSE_IMPOSSIBLE_FAULT || cause->kind == CAUSE_WILD_POINTER ||
	    cause->kind == CAUSE_NONCANONICAL_POINTER ||
	    (cause->kind == CAUSE_UNKNOWN && f->is_trap))
		add_hardware_hints(f, cause);
	if (f->symbol)
		cause->target = f->symbol_offset ?
					xasprintf("%s+0x%llx", f->symbol, f->symbol_offset) :
					xstrdup(f->symbol);
}
