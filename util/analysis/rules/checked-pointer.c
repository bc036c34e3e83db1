// SPDX-License-Identifier: GPL-2.0-only
/* The CPU has checked a pointer's tag or signature, and found it wrong. */
#include "analysis/finding.h"

#define DEAD_FRAME_SEARCH (2 * KiB)

enum support rule_tag_mismatch(const struct facts *f, struct finding *finding __maybe_unused)
{
	enum trap_kind trap = f->signal->trap.kind;

	return trap == TRAP_TAG || trap == TRAP_EARLIER_TAG ? SUPPORT_DECISIVE : SUPPORT_NONE;
}

/* The return address as the function had loaded it, before its check; or 0. */
static u64 find_unchecked(const struct facts *f)
{
	u64 word;

	for (u64 at = f->sp - WORD_SIZE; f->sp - at < DEAD_FRAME_SEARCH; at -= WORD_SIZE) {
		if (space__read_word(f->space, at, &word) &&
		    !host__unsigned(&f->crash->host, word ^ f->ip))
			return word;
	}
	return 0;
}

/* Older CPUs do not trap on a failed check. They spoil the pointer, which fails when it is used. */
enum support rule_bad_signature(const struct facts *f, struct finding *finding)
{
	if (f->signal->trap.kind == TRAP_AUTHENTICATION)
		return SUPPORT_DECISIVE;
	if (!f->is_protection_fault || f->access != MAPPING_EXEC || !f->crash->host.code_bits)
		return SUPPORT_NONE;
	finding->unchecked = f->arrival == ARRIVED_BY_RETURN ? find_unchecked(f) : 0;
	/* No check has touched it. */
	if (finding->unchecked && finding->unchecked == f->signal->regs.value[f->arch->link])
		return SUPPORT_NONE;
	finding->likely = !finding->unchecked;
	return finding->unchecked || view__is_code(&f->view,
						   host__unsigned(&f->crash->host, f->address)) ?
		       SUPPORT_DECISIVE :
		       SUPPORT_NONE;
}
