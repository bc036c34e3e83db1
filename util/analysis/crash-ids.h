/* SPDX-License-Identifier: GPL-2.0-only */
/* Signatures and fingerprints as people give them: on the command line, or in a file. */
#ifndef SEGVMON_ANALYSIS_CRASH_IDS_H
#define SEGVMON_ANALYSIS_CRASH_IDS_H

#include "base/vec.h"

#define CRASH_ID_DIGITS 16

struct crash_id {
	u64 value, mask; /* the mask has the digits that were given */
};

/* All zeros is empty. */
struct crash_ids {
	VEC(struct crash_id) list;
};

/* Adds an id of @min_digits to 16 hex digits, or returns false. */
bool crash_ids__add(struct crash_ids *ids, const char *word, size_t min_digits);
/* Adds those in an --ignore file. Logs each wrong line, and returns whether there was none. */
bool crash_ids__load(struct crash_ids *ids, const char *path);
/* 0, which stands for no fingerprint, is never among them. */
bool crash_ids__have(const struct crash_ids *ids, u64 id);

#endif
