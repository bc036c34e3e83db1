// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/causes/table.h"

#include <string.h>

#include "base/alloc.h"

_Static_assert(NR_CAUSES <= 64, "a set of causes is one word");

#define AS_ROW(name, ...) { __VA_ARGS__ },
static const struct {
	const char *kind, *signature_kind;
	u32 traits;
} rows[NR_CAUSES] = { CAUSES(AS_ROW) };

const char *cause__kind(enum cause_id id)
{
	return rows[id].kind;
}

const char *cause__signature_kind(enum cause_id id)
{
	return rows[id].signature_kind ?: rows[id].kind;
}

bool cause__has_trait(enum cause_id id, enum cause_trait trait)
{
	return rows[id].traits & trait;
}

u64 causes__of_kind(const char *name)
{
	char *spelled __free = xstrdup(name);
	u64 causes = 0;

	for (char *dash = spelled; (dash = strchr(dash, '-'));)
		*dash = '_';
	for (int id = 0; id < NR_CAUSES; id++) {
		if (!strcasecmp(spelled, rows[id].kind))
			causes |= 1ULL << id;
	}
	return causes;
}
