/* SPDX-License-Identifier: GPL-2.0-only */
/* Signatures and fingerprints as people give them: on the command line, or in a file. */
#ifndef SEGVMON_ANALYSIS_TOTALS_ID_LIST_H
#define SEGVMON_ANALYSIS_TOTALS_ID_LIST_H

#include "base/vec.h"

#define CRASH_ID_DIGITS 16

struct crash_id {
	u64 value, mask; /* the mask has the digits that were given */
};

/* All zeros is empty. */
struct id_list {
	VEC(struct crash_id) list;
};

/* Adds an id of @min_digits to 16 hex digits, or returns false. */
bool id_list__add(struct id_list *ids, const char *word, size_t min_digits);
/* Adds those in an --ignore file. Logs each wrong line. */
int id_list__load(struct id_list *ids, const char *path);
/* 0, which stands for no fingerprint, is never among them. */
bool id_list__have(const struct id_list *ids, u64 id);

#endif
