/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A crash that has lost evidence takes the identity of a whole one whose stack begins as its own
 * does, unless whole ones of different bugs begin so. All zeros is empty.
 */
#ifndef SEGVMON_READ_PRECEDENTS_H
#define SEGVMON_READ_PRECEDENTS_H

#include "analysis/digest.h"

struct precedents {
	struct hashmap by_prefix;
};

void precedents__exit(struct precedents *precedents);
/* Remembers a whole crash. */
void precedents__add(struct precedents *precedents, const struct digest *digest, u64 fingerprint);
/* Its signature is 0 if there is none. */
struct precedent precedents__find(const struct precedents *precedents, const struct digest *digest);

#endif
