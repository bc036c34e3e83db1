/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the samples' sections that have memory other than a stack. */
#ifndef SEGVMON_RECORD_ASSEMBLY_WIRE_COPIES_H
#define SEGVMON_RECORD_ASSEMBLY_WIRE_COPIES_H

#include "source/copies.h"

#define MAX_OWN_REGIONS 4096 /* of the crashed threads' stacks */

/* Takes the sections that are its own, and returns whether this is one. */
bool copies__read(struct copies *copies, struct snapshot *snapshot, u16 type, struct cursor *from);

#endif
