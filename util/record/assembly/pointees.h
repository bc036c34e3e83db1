/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds what the crashed thread's pointers led to, less the copies of its environment. */
#ifndef SEGVMON_RECORD_ASSEMBLY_POINTEES_H
#define SEGVMON_RECORD_ASSEMBLY_POINTEES_H

#include "record/assembly/withhold.h"

/* All zeros to begin with. */
struct pointees {
	struct space memory;
	struct withheld withheld;
};

/* Takes the sections that are its own, and returns whether this is one. @snapshot points into it.
 */
bool pointees__read(struct pointees *pointees, struct snapshot *snapshot, u16 type,
		    struct cursor *from);
/* The crash's memory is to be sorted afterwards. */
void pointees__add_to(struct pointees *pointees, struct snapshot *snapshot);
void pointees__exit(struct pointees *pointees);

#endif
