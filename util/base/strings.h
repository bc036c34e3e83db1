/* SPDX-License-Identifier: GPL-2.0-only */
/* A list of strings that it owns. All zeros is empty. */
#ifndef SEGVMON_BASE_STRINGS_H
#define SEGVMON_BASE_STRINGS_H

#include "base/vec.h"

struct strings {
	VEC(char *) list;
};

void strings__add(struct strings *strings, const char *format, ...) __printf(2, 3);
void strings__exit(struct strings *strings);

#endif
