/* SPDX-License-Identifier: GPL-2.0-only */
/* A growing array. All zeros is empty, and a push may move the elements. */
#ifndef SEGVMON_BASE_VEC_H
#define SEGVMON_BASE_VEC_H

#include <string.h>
#include "base/alloc.h"

#define VEC(type)                    \
	struct {                     \
		type *at;            \
		size_t nr, capacity; \
	}

static inline void *vec_grow(void *at, size_t nr, size_t *capacity, size_t size)
{
	if (nr < *capacity)
		return at;
	*capacity = *capacity ? 2 * *capacity : 8;
	return xrealloc(at, *capacity * size);
}

/* Appends the value, and gives a pointer to the new element. */
#define vec__push(v, ...)                                                                       \
	({                                                                                      \
		(v)->at = vec_grow((v)->at, (v)->nr, &(v)->capacity, sizeof(typeof(*(v)->at))); \
		(v)->at[(v)->nr] = (__VA_ARGS__);                                               \
		&(v)->at[(v)->nr++];                                                            \
	})

#define vec__remove(v, i) \
	memmove((v)->at + (i), (v)->at + (i) + 1, (--(v)->nr - (i)) * sizeof(typeof(*(v)->at)))

#define vec__sort(v, by) \
	((v)->nr > 1 ? qsort((v)->at, (v)->nr, sizeof(typeof(*(v)->at)), by) : (void)0)
#define vec__last(v) (&(v)->at[(v)->nr - 1])
#define vec__exit(v) (free((v)->at), (v)->at = NULL, (v)->nr = (v)->capacity = 0)

#define vec__for_each(pos, v) \
	for (typeof(*(v)->at) *pos = (v)->at; (v)->nr && pos < (v)->at + (v)->nr; pos++)

#define vec__for_each_reverse(pos, v)                                    \
	for (typeof(*(v)->at) *pos = (v)->nr ? vec__last(v) : NULL; pos; \
	     pos = pos == (v)->at ? NULL : pos - 1)

#endif
