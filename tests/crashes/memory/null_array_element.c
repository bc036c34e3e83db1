// SPDX-License-Identifier: GPL-2.0-only
/* The third connection of a pool was made without counters.
 * A loop over the pool adds up every connection's. */
#define _GNU_SOURCE
#include <stddef.h>
#include "announce.h"

struct stats {
	long received, sent;
};
struct conn {
	int fd;
	struct stats *stats;
};
struct pool {
	int count;
	struct conn **conns;
};

KEEP void show_progress(int done)
{
	(void)done;
}
KEEP long total_sent(struct pool *pool)
{
	long total = 0;

	for (int i = 0; i < pool->count; i++) {
		total += pool->conns[i]->stats->sent;
		show_progress(i);
	}
	return total;
}

int main(void)
{
	struct stats first = { 1, 300 }, second = { 2, 45 };
	struct conn a = { 3, &first }, b = { 4, &second }, c = { 5, NULL };
	struct conn *conns[] = { &a, &b, &c, &a };
	struct pool pool = { 4, conns };

	announce(gettid(), (void *)offsetof(struct stats, sent), 0);
	return total_sent(&pool) + 1;
}
