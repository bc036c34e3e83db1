/* SPDX-License-Identifier: GPL-2.0-only */
/* Searches a vector that is sorted by one member of its elements. */
#ifndef SEGVMON_BASE_BISECT_H
#define SEGVMON_BASE_BISECT_H

#include "base/vec.h"

/* The index of the first element whose @member is above @key; or else how many there are. */
#define vec__first_above(v, member, key)                      \
	({                                                    \
		size_t low_ = 0, high_ = (v)->nr;             \
                                                              \
		while (low_ < high_) {                        \
			size_t middle_ = (low_ + high_) / 2;  \
                                                              \
			if ((v)->at[middle_].member <= (key)) \
				low_ = middle_ + 1;           \
			else                                  \
				high_ = middle_;              \
		}                                             \
		low_;                                         \
	})

#endif
