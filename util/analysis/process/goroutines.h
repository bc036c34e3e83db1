/* SPDX-License-Identifier: GPL-2.0-only */
/* The goroutines of a Go program that are on no thread, as far as they were copied. */
#ifndef SEGVMON_ANALYSIS_PROCESS_GOROUTINES_H
#define SEGVMON_ANALYSIS_PROCESS_GOROUTINES_H

#include "code/symbols.h"

struct parked_goroutine {
	u64 id;
	struct stack stack;
};

struct goroutines {
	/* By id, less those that run none of the program's code. */
	VEC(struct parked_goroutine) list;
	bool is_cut; /* there may be more */
};

void goroutines__init(struct goroutines *goroutines, const struct view *view);
void goroutines__exit(struct goroutines *goroutines);

#endif
