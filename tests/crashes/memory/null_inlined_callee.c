// SPDX-License-Identifier: GPL-2.0-only
/* An anonymous upload has no quota.
 * The function that charges one is inlined into its caller. */
#define _GNU_SOURCE
#include <stddef.h>
#include "announce.h"

struct quota {
	long limit, used;
};
struct upload {
	long id;
	char *name;
	struct quota *quota;
};

static inline void charge(struct quota *account, long bytes)
{
	account->used += bytes;
}

KEEP void trace_step(int step)
{
	(void)step;
}
KEEP long store_chunk(struct upload *upload, long size)
{
	trace_step(1);
	charge(upload->quota, size);
	trace_step(2);
	return upload->id + size;
}

int main(void)
{
	struct upload upload = { 12, "notes", NULL };

	announce(gettid(), (void *)offsetof(struct quota, used), 0);
	return store_chunk(&upload, 65536) + 1;
}
