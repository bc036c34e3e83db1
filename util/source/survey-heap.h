/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks every chunk of every arena of glibc's, to find the first damage. */
#ifndef SEGVMON_SOURCE_SURVEY_HEAP_H
#define SEGVMON_SOURCE_SURVEY_HEAP_H

#include "source/survey.h"

/* The snapshot's heap roots have the caches and the arenas, and get the result. */
void survey__walk_heaps(struct survey *survey);

#endif
