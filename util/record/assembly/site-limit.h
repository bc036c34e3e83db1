/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a crash loop from a rare crash, so that the loop's can be kept small. */
#ifndef SEGVMON_RECORD_ASSEMBLY_SITE_LIMIT_H
#define SEGVMON_RECORD_ASSEMBLY_SITE_LIMIT_H

#include "base/hashmap.h"
#include "model/snapshot.h"

struct site_limit {
	u32 count; /* full records for a site in each period; 0 for no limit */
	u64 period;
	struct hashmap windows;
};

enum site_verdict {
	SITE_NEW,
	SITE_WITHIN_RATE,
	SITE_OVER_RATE,
};

void site_limit__exit(struct site_limit *limit);
/* For when no helper has unwound it: a hash of the code addresses that lie on its stacks. */
u64 snapshot__location(const struct snapshot *snapshot);
/* Counts a crash of @program at @site. @now is monotonic. */
enum site_verdict site_limit__admit(struct site_limit *limit, u64 site, const char *program,
				    u64 now);

#endif
