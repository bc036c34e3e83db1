// SPDX-License-Identifier: GPL-2.0-only
/* The instruction itself is what the CPU objected to. */
#include <signal.h>

#include "analysis/finding.h"

enum support rule_misaligned(const struct facts *f, struct finding *finding)
{
	if (f->signal->trap.fault.reason == FAULT_MISALIGNED && f->access == MAPPING_EXEC) {
		finding->alignment = f->arch->max_insn_length;
		return SUPPORT_SYMPTOM;
	}
	if (!f->is_protection_fault || !f->operand)
		return SUPPORT_NONE;
	finding->alignment = f->signal->trap.kind == TRAP_ALIGNMENT ? f->operand->size :
								      f->insn.alignment;
	return finding->alignment && f->address % finding->alignment ? SUPPORT_SYMPTOM :
								       SUPPORT_NONE;
}

enum support rule_trap(const struct facts *f, struct finding *finding __maybe_unused)
{
	if (!f->is_trap || f->is_page_fault)
		return SUPPORT_NONE;
	return f->signal->trap.kind == TRAP_BREAKPOINT || f->insn.kind == INSN_TRAP ||
			       f->insn.kind == INSN_HALT ?
		       SUPPORT_SYMPTOM :
		       SUPPORT_NONE;
}

enum support rule_unsupported(const struct facts *f, struct finding *finding)
{
	if (!f->is_trap || f->signal->signo != SIGILL || !f->insn.valid ||
	    f->insn.kind == INSN_TRAP || f->insn.kind == INSN_PRIVILEGED)
		return SUPPORT_NONE;
	finding->feature.state = f->arch->has_feature(&f->crash->host, f->insn.isa,
						      &finding->feature.name);
	/* An instruction that the CPU has may still be refused as the target of a branch. */
	return f->signal->trap.kind == TRAP_OTHER || finding->feature.state == FEATURE_MISSING ?
		       SUPPORT_SYMPTOM :
		       SUPPORT_NONE;
}

static bool read_divisor(const struct facts *f, struct finding *finding)
{
	if (f->signal->trap.kind != TRAP_DIVIDE ||
	    (f->insn.kind != INSN_DIVIDE && f->insn.kind != INSN_SIGNED_DIVIDE))
		return false;
	finding->divisor.known = facts__source_value(f, &finding->divisor.value);
	return true;
}

/* Whether some divisor other than 0 gives a quotient that does not fit. */
static bool dividend_may_overflow(const struct insn *insn)
{
	u64 sign = 1ULL << (clamp(insn->source.size, 1U, 8U) * 8 - 1), ones = sign | (sign - 1);

	if (insn->kind == INSN_DIVIDE)
		return insn->dividend_high;
	return insn->dividend_low == sign ||
	       insn->dividend_high != (insn->dividend_low & sign ? ones : 0);
}

enum support rule_zero_divisor(const struct facts *f, struct finding *finding)
{
	if (!read_divisor(f, finding))
		return SUPPORT_NONE;
	if (finding->divisor.known ? finding->divisor.value : dividend_may_overflow(&f->insn))
		return SUPPORT_NONE;
	return SUPPORT_SHOWN;
}

enum support rule_divide_overflow(const struct facts *f, struct finding *finding)
{
	if (!read_divisor(f, finding) || !finding->divisor.known || !finding->divisor.value)
		return SUPPORT_NONE;
	/* Memory is copied after the fault, and another thread may have changed a 0 by then. */
	return dividend_may_overflow(&f->insn) ? SUPPORT_SHOWN : SUPPORT_NONE;
}

enum support rule_float_exception(const struct facts *f, struct finding *finding __maybe_unused)
{
	return f->signal->trap.kind == TRAP_FLOAT ? SUPPORT_SHOWN : SUPPORT_NONE;
}
