/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording or a core has for a chase. */
#ifndef SEGVMON_CHASE_CLUES_H
#define SEGVMON_CHASE_CLUES_H

#include "analysis/report/head.h"

struct clues {
	u64 id; /* of its last crash that names a line, or else of its last; 0 if it has none */
	struct report_head head; /* of that */
};

/*
 * Both read in a child, so a command that is started later inherits nothing of it. They return 0,
 * or log the error and return a negative errno. @cache may be NULL.
 */
int clues__read(struct clues *clues, const char *path, const char *cache);
int clues__print(const struct clues *clues, const char *path, const char *cache, bool json);

#endif
