/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Takes out of a crash what must not be stored: the values in memory that its program does not
 * want dumped, and the copies of its environment on its stacks.
 */
#ifndef SEGVMON_SOURCE_WITHHOLD_H
#define SEGVMON_SOURCE_WITHHOLD_H

#include "source/copies.h"

/* The last step before @snapshot is stored, since its holes would stop a scan of a stack. */
void snapshot__withhold(struct snapshot *snapshot, struct copies *copies);

#endif
