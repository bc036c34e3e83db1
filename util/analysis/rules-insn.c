// SPDX-License-Identifier: GPL-2.0-only
/* The instruction itself is what the CPU objected to. */
#include <signal.h>
#include "analysis/rules.h"
#include "arch/x86/cpu.h"

bool rule_misaligned(const struct facts *f, struct cause *cause)
{
	u32 alignment = f->insn.alignment;

	if (!f->is_protection_fault || !f->operand)
		return false;
	if (f->signal->trapno == TRAP_ALIGNMENT)
		alignment = f->operand->size;
	if (!alignment || f->address % alignment == 0)
		return false;
	if (f->operand->base == RSP || f->operand->base == RBP)
		add_evidence(cause, "The operand is on the stack: a caller may have broken the "
				    "ABI's 16-byte alignment of rsp.");
	return conclude(cause,
			"Misaligned access: `%s` needs %u-byte alignment, and 0x%llx is %s off.",
			f->insn.text, alignment, f->address, size_text(f->address % alignment).s);
}

bool rule_trap(const struct facts *f, struct cause *cause)
{
	/* A breakpoint is reported with rip after it. */
	bool breakpoint = f->signal->signo == SIGTRAP && f->signal->trapno == TRAP_BREAKPOINT;

	if (!f->is_trap || f->is_page_fault ||
	    !(breakpoint || f->insn.kind == INSN_TRAP || f->insn.kind == INSN_HALT))
		return false;
	return conclude(
		cause,
		"Trap instruction: the program ran `%s`, which is put there on purpose: by a "
		"failed check, __builtin_trap, or a path that the compiler took for unreachable.",
		breakpoint ? "int3" : f->insn.text);
}

bool rule_unsupported(const struct facts *f, struct cause *cause)
{
	const struct host *host = &f->crash->host;
	enum feature_state state;
	const char *feature;

	if (!f->is_trap || f->signal->signo != SIGILL || !f->insn.valid ||
	    f->insn.kind == INSN_TRAP)
		return false;
	state = cpu__has(host, f->insn.isa, &feature);
	add_evidence(cause, "The instruction belongs to %s; the CPU is %s.", f->insn.isa,
		     host->cpu);
	if (state == FEATURE_MISSING)
		return conclude(cause,
				"Unsupported instruction: `%s` needs the CPU feature %s, which "
				"this CPU lacks; build for an older CPU, or test for it first.",
				f->insn.text, feature);
	if (state == FEATURE_PRESENT)
		return conclude(cause,
				"Unsupported instruction: the CPU refused `%s`. It has %s, so a "
				"related feature is missing, or the kernel has not enabled it.",
				f->insn.text, feature);
	return conclude(cause,
			"Unsupported instruction: the CPU refused `%s`, of the instruction set %s.",
			f->insn.text, f->insn.isa);
}

static bool is_division(const struct facts *f)
{
	return f->is_trap && f->signal->signo == SIGFPE && f->signal->trapno == TRAP_DIVIDE &&
	       (f->insn.kind == INSN_DIVIDE || f->insn.kind == INSN_SIGNED_DIVIDE);
}

static struct text divisor_text(const struct source *source)
{
	return source->memory ? textf("at 0x%llx", source->memory->address) :
				textf("in %s", source->name);
}

bool rule_zero_divisor(const struct facts *f, struct cause *cause)
{
	u64 divisor;

	if (!is_division(f))
		return false;
	if (facts__source_value(f, &divisor)) {
		if (divisor)
			return false;
	} else if (insn__dividend_may_overflow(&f->insn, &f->signal->regs)) {
		return false;
	} else {
		add_evidence(
			cause,
			"The divisor was not copied, but with this dividend no other value traps.");
	}
	return conclude(cause, "Division by zero: the divisor of `%s`, %s, is 0.", f->insn.text,
			divisor_text(&f->insn.source).s);
}

bool rule_divide_overflow(const struct facts *f, struct cause *cause)
{
	u32 unused = 64 - clamp(f->insn.source.size, 1U, 8U) * 8;
	struct text value;
	u64 divisor;

	if (!is_division(f) || !facts__source_value(f, &divisor) || !divisor)
		return false;
	value = f->insn.kind == INSN_DIVIDE ? textf("%llu", divisor) :
					      textf("%lld", (s64)(divisor << unused) >> unused);
	add_evidence(cause, "rdx is 0x%llx and rax is 0x%llx.", f->signal->regs.r[RDX],
		     f->signal->regs.r[RAX]);
	return conclude(cause,
			"Division overflow: the divisor of `%s`, %s, is %s, and the quotient does "
			"not fit in %u bits.",
			f->insn.text, divisor_text(&f->insn.source).s, value.s, 64 - unused);
}
