// SPDX-License-Identifier: GPL-2.0-only
/* The instruction itself is what the CPU objected to. */
#include <signal.h>

#include "analysis/causes/finding.h"
#include "analysis/causes/names.h"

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
	finding->feature.state = f->arch->has_feature(&f->snapshot->host, f->insn.isa,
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

void word_misaligned(struct wording *w)
{
	const struct facts *f = w->f;
	u32 alignment = w->finding->alignment;

	if (!f->operand) {
		conclude(w, "Misaligned access: %s, but code lies only at multiples of %u.",
			 access_text(f).s, alignment);
		return;
	}
	if (f->operand->base == f->arch->sp || f->operand->base == f->arch->fp)
		add_evidence(
			w,
			"The operand is on the stack: a caller may have broken the ABI's %u-byte "
			"alignment of %s.",
			f->arch->stack_alignment, register_name(f, f->arch->sp));
	conclude(w, "Misaligned access: `%s` needs %u-byte alignment, and 0x%llx is %s off.",
		 f->insn.text, alignment, f->address, size_text(f->address % alignment).s);
}

void word_trap(struct wording *w)
{
	const struct facts *f = w->f;

	conclude(w,
		 "Trap instruction: the program ran `%s`, which is put there on purpose: by a "
		 "failed check, __builtin_trap, or a path that the compiler took for unreachable.",
		 f->signal->trap.kind == TRAP_BREAKPOINT ? f->arch->breakpoint : f->insn.text);
}

void word_unsupported(struct wording *w)
{
	const struct insn *insn = &w->f->insn;
	const char *feature = w->finding->feature.name;

	add_evidence(w, "The instruction belongs to %s; the CPU is %s.", insn->isa,
		     w->f->snapshot->host.cpu);
	if (w->finding->feature.state == FEATURE_MISSING)
		conclude(w,
			 "Unsupported instruction: `%s` needs the CPU feature %s, which this CPU "
			 "lacks; build for an older CPU, or test for it first.",
			 insn->text, feature);
	else if (w->finding->feature.state == FEATURE_PRESENT)
		conclude(w,
			 "Unsupported instruction: the CPU refused `%s`. It has %s, so a related "
			 "feature may be missing, or the kernel may not have enabled it.",
			 insn->text, feature);
	else
		conclude(
			w,
			"Unsupported instruction: the CPU refused `%s`, of the instruction set %s.",
			insn->text, insn->isa);
}

static struct text divisor_text(const struct source *source)
{
	return source->memory ? textf("at 0x%llx", source->memory->address) :
				textf("in %s", source->name);
}

void word_zero_divisor(struct wording *w)
{
	char *story __free = describe_bad_value(w, "0");

	if (!w->finding->divisor.known)
		add_evidence(w, "The divisor was not copied, but with this dividend no other value "
				"traps.");
	if (story)
		conclude(w, "Division by zero: %s.", story);
	else
		conclude(w, "Division by zero: the divisor of `%s`, %s, is 0.", w->f->insn.text,
			 divisor_text(&w->f->insn.source).s);
}

void word_divide_overflow(struct wording *w)
{
	const struct insn *insn = &w->f->insn;
	u32 unused = 64 - clamp(insn->source.size, 1U, 8U) * 8;
	u64 divisor = w->finding->divisor.value;
	struct text value = insn->kind == INSN_DIVIDE ?
				    textf("%llu", divisor) :
				    textf("%lld", (s64)(divisor << unused) >> unused);

	add_evidence(w, "The dividend's high half is 0x%llx, and its low half 0x%llx.",
		     insn->dividend_high, insn->dividend_low);
	conclude(w,
		 "Division overflow: the divisor of `%s`, %s, is %s, and the quotient does not fit "
		 "in %u bits.",
		 insn->text, finding__expression(w->finding, w->f) ?: divisor_text(&insn->source).s,
		 value.s, 64 - unused);
}

void word_float_exception(struct wording *w)
{
	static const char *const what[] = {
		[FPE_FLTDIV] = "a division by zero",   [FPE_FLTOVF] = "an overflow",
		[FPE_FLTUND] = "an underflow",	       [FPE_FLTRES] = "an inexact result",
		[FPE_FLTINV] = "an invalid operation",
	};
	size_t code = w->f->signal->code;

	add_evidence(w, "The instruction that it is reported at is `%s`.", w->f->insn.text);
	conclude(w,
		 "Floating-point exception: %s, which traps only because something in the process "
		 "has unmasked it, as feenableexcept does.",
		 code < ARRAY_SIZE(what) && what[code] ? what[code] : "an exception");
}
