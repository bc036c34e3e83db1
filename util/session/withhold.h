/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Takes out of a crash what must not be stored: the values in memory that its program does not
 * want dumped, and the copies of its environment on its stacks.
 */
#ifndef SEGVMON_SESSION_WITHHOLD_H
#define SEGVMON_SESSION_WITHHOLD_H

#include "model/crash.h"
#include "session/environment.h"

/* All zeros to begin with. */
struct withheld {
	struct environment environment;
	struct space undumpable; /* only memory: the pieces that BPF found MADV_DONTDUMP on */
	VEC(u8 *) stacks; /* the crash points into these afterwards */
};

/* The last step before @crash is stored. It leaves holes, at which a scan of a stack would stop. */
void crash__withhold(struct crash *crash, struct withheld *withheld);
void withheld__exit(struct withheld *withheld);

#endif
