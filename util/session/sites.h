/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the kernel's running counts of handled signals into records. A site that
 * goes on counting is written ever less often, so that a JVM costs kilobytes a week.
 */
#ifndef SEGVMON_SESSION_SITES_H
#define SEGVMON_SESSION_SITES_H

#include "model/handled.h"
#include "session/session.h"

struct sites {
	struct hashmap written; /* by slot: how much of its count the recording has */
	struct buffer sections;
	u64 without_site;
	u64 total;
};

void sites__exit(struct sites *sites);
/* Notes a site's count. Returns true if its process has ended and the kernel can forget it. */
bool sites__update(struct sites *sites, struct session *session, u32 nr,
		   const struct site_slot *slot, bool force);
/* Ends a collection, with the kernel's count of those that got no site. */
void sites__emit(struct sites *sites, struct session *session, u64 without_site);

#endif
