/* SPDX-License-Identifier: GPL-2.0-only */
/* Unpacks the debug sections of a file before libdw does, which takes three times as long. */
#ifndef SEGVMON_CODE_INFLATE_H
#define SEGVMON_CODE_INFLATE_H

#include <libelf.h>

#include "base/vec.h"

struct inflated {
	VEC(void *) sections;
};

/* @elf then points into @inflated. What is damaged, or is not zlib's, is left as it is. */
void elf__inflate(Elf *elf, struct inflated *inflated);
void inflated__exit(struct inflated *inflated);

#endif
