/* SPDX-License-Identifier: GPL-2.0-only */
/* What the heap adds to a verdict of another kind. */
#ifndef SEGVMON_ANALYSIS_CAUSES_HEAP_H
#define SEGVMON_ANALYSIS_CAUSES_HEAP_H

#include "analysis/causes/phrases.h"

/* For an abort by the allocator, it lengthens the summary. */
void add_heap_notes(struct wording *w);

#endif
