/* SPDX-License-Identifier: GPL-2.0-only */
/* What the types say of a load: the struct that it is from, or the array that it has left. */
#ifndef SEGVMON_ANALYSIS_FAULT_BOUNDS_H
#define SEGVMON_ANALYSIS_FAULT_BOUNDS_H

#include "analysis/fault/value-walk.h"

/* Fills in the stride and the holder, and what is exceeded unless that is a block. */
void link__find_bounds(struct link *link, const struct value_walk *t, struct node *load);
/* Fills in the array, if @t is at such a sum. */
void link__note_element(struct link *link, const struct value_walk *t);

#endif
