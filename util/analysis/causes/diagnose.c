// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/causes/diagnose.h"

#define JUST_BEFORE  NSEC_PER_MSEC
#define STACK_SEARCH KiB

#define AS_RULE(name, ...) rule_##name,
static rule_fn *const rules[NR_CAUSES] = { CAUSES(AS_RULE) };

static bool is_worth_a_mention(const struct finding *finding)
{
	if (finding->support == SUPPORT_OUTWEIGHED)
		return true;
	return finding->support && !finding->likely && cause__has_trait(finding->id, MENTIONED);
}

static bool is_one_bit(u64 difference)
{
	return __builtin_popcountll(difference) == 1;
}

static bool is_mended_pointer(const struct facts *f, u64 word, u64 pointer)
{
	const struct vma *vma = space__vma_at(f->space, f->address ^ word ^ pointer);

	/* In the low bits, a neighbouring object is one bit away all too often. */
	return is_one_bit(word ^ pointer) && (word ^ pointer) >> 32 && vma &&
	       prot__permits(vma->flags, f->access);
}

/* Some bit of most numbers leads into a mapping, so the thread must hold the mended pointer too. */
static void find_flipped_bit(const struct facts *f, struct hardware_hints *hints)
{
	u64 pointer = facts__pointer(f), held;

	if (f->insn.nr_operands && !f->operand && f->access != MAPPING_EXEC)
		hints->mended = f->insn.operands[0].address;
	else if (!f->vma && facts__find_held(f, STACK_SEARCH, is_mended_pointer, pointer, &held))
		hints->mended = f->address ^ held ^ pointer;
	else
		return;
	if (is_one_bit(hints->mended ^ f->address))
		hints->flipped_bit = __builtin_ctzll(hints->mended ^ f->address);
}

static void find_hints(const struct facts *f, struct hardware_hints *hints)
{
	const struct page_fault *last = delivery__own_fault(f->signal);

	if (f->has_address)
		find_flipped_bit(f, hints);
	hints->moved = last && last > f->signal->faults.at && last[-1].cpu != last->cpu &&
		       last->tai - last[-1].tai < JUST_BEFORE;
}

static bool may_have_been_unmapped(const struct facts *f, const struct finding *finding)
{
	return (f->snapshot->host.flags & HOST_NO_HISTORY) && f->is_page_fault && !f->vma &&
	       !cause__has_trait(finding->id, NEEDS_NO_HISTORY);
}

/* A pointer that was read from freed memory may have any value, and only the heap shows that. */
static bool rests_on_what_is_missing(const struct facts *f, const struct finding *finding)
{
	if (f->unknown_go && (f->signal->flags & SIGNAL_BEGAN_PANIC))
		return true;
	if (finding->id == CAUSE_freed)
		return f->heap.is_unread;
	return !strcmp(cause__signature_kind(finding->id), BAD_POINTER) &&
	       (f->heap.is_unread || may_have_been_unmapped(f, finding) ||
		f->snapshot->context.bytes_cut || snapshot__lost_evidence(f->snapshot) ||
		snapshot__lost_context(f->snapshot) ||
		(f->snapshot->process.flags & PROCESS_UNDUMPABLE));
}

void diagnosis__init(struct diagnosis *diagnosis, const struct facts *facts)
{
	struct finding findings[NR_CAUSES], *best = findings, *symptom = findings;

	memset(findings, 0, sizeof(findings));
	for (int id = 0; id < NR_CAUSES; id++) {
		findings[id].support = rules[id](facts, &findings[id]);
		findings[id].id = id;
		if (findings[id].support > best->support)
			best = &findings[id];
		if (findings[id].support > symptom->support &&
		    !cause__has_trait(id, BEHIND_SYMPTOM))
			symptom = &findings[id];
	}
	best->likely |= best->id != CAUSE_unknown && rests_on_what_is_missing(facts, best);
	*diagnosis =
		(struct diagnosis){ .cause = *best, .symptom = *symptom, .hints.flipped_bit = -1 };
	diagnosis->symptom.id = symptom->signs_as ?: symptom->id;
	for (int id = 0; id < NR_CAUSES; id++) {
		if (&findings[id] != best && is_worth_a_mention(&findings[id]))
			vec__push(&diagnosis->others, findings[id]);
	}
	if (facts->is_trap && cause__has_trait(best->id, SUSPECTS_HARDWARE))
		find_hints(facts, &diagnosis->hints);
}

void diagnosis__exit(struct diagnosis *diagnosis)
{
	vec__exit(&diagnosis->others);
}
