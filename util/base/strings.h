/* SPDX-License-Identifier: GPL-2.0-only */
/* A list of strings that it owns. All zeros is empty. */
#ifndef SEGVMON_BASE_STRINGS_H
#define SEGVMON_BASE_STRINGS_H

#include "base/vec.h"

struct strings {
	VEC(char *) list;
};

void strings__add(struct strings *strings, const char *format, ...) __printf(2, 3);
/* Adds one, and returns it. */
#define strings__printf(strings, ...) strings__keep(strings, xasprintf(__VA_ARGS__))
/* Takes over @text, which may be NULL, and returns it. */
const char *strings__keep(struct strings *strings, char *text);
void strings__exit(struct strings *strings);

#endif
