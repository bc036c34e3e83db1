// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/finding.h"

static bool has_value(const struct link *link, u64 value)
{
	return link->value.known && link->value.value == value;
}

const struct link *finding__bad_value(const struct finding *finding, const struct facts *f)
{
	const struct link *link = f->provenance.nr_links ? f->provenance.links : NULL;

	switch (finding->id) {
	case CAUSE_null:
	case CAUSE_null_call:
		return link && has_value(link, 0) ? link : NULL;
	case CAUSE_error_pointer:
		return link && has_value(link, ~0ULL) ? link : NULL;
	/* The pointer is not to blame for these. */
	case CAUSE_bad_index:
	case CAUSE_bad_length:
	case CAUSE_heap_corruption:
	case CAUSE_impossible:
	case CAUSE_memory_error:
	case CAUSE_overwritten:
	case CAUSE_smashed_return:
	case CAUSE_stack_overflow:
	case CAUSE_unknown:
		return NULL;
	default:
		return link;
	}
}

const char *finding__expression(const struct finding *finding, const struct facts *f)
{
	const struct link *link = finding__bad_value(finding, f);

	if (finding->id == CAUSE_bad_index)
		return f->provenance.element;
	if (finding->id == CAUSE_bad_length)
		return f->provenance.length;
	return link ? link->expression : NULL;
}
