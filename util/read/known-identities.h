/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A crash that has lost evidence takes the identity of a whole one whose stack begins as its own
 * does, unless whole ones of different bugs begin so. All zeros is empty.
 */
#ifndef SEGVMON_READ_KNOWN_IDENTITIES_H
#define SEGVMON_READ_KNOWN_IDENTITIES_H

#include "analysis/report/head.h"

struct known_identities {
	struct hashmap by_prefix;
};

void known_identities__exit(struct known_identities *identities);
/* Remembers a whole crash. */
void known_identities__add(struct known_identities *identities, const struct report_head *head,
			   u64 fingerprint);
/* Its signature is 0 if there is none. */
struct identity known_identities__find(const struct known_identities *identities,
				       const struct report_head *head);

#endif
