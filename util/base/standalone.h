/* SPDX-License-Identifier: GPL-2.0-only */
/* What `make static` adds to the objects of the ordinary build: see packaging/standalone.c. */
#ifndef SEGVMON_BASE_STANDALONE_H
#define SEGVMON_BASE_STANDALONE_H

#include "base/types.h"

/* The file that --heap preloads. The ordinary build has it beside the program instead. */
extern const u8 carried_library[] __attribute__((weak));
extern const u8 carried_library_end[] __attribute__((weak));

static inline bool is_standalone(void)
{
	return carried_library;
}

#endif
