// SPDX-License-Identifier: GPL-2.0-only
/* A reload frees a server record that a checker still points to. The block is handed out again for
 * counters, and the checker follows a counter as if it were the record's pointer. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <unistd.h>
#include "announce.h"

struct pool {
	long weight;
};
struct server {
	long id, port;
	struct pool *pool;
};
struct counters {
	long packets, errors, bytes;
};

static struct server *checked;
struct counters *totals;

KEEP void drop_old_config(struct server *s)
{
	free(s);
}
KEEP void load_new_config(void)
{
	totals = malloc(sizeof(*totals));
	*totals = (struct counters){ 4, 0, 1500 };
}
KEEP long server_weight(struct server *s)
{
	return s->pool->weight;
}
KEEP long run_checker(void)
{
	return server_weight(checked) + 1;
}

int main(void)
{
	static struct pool pool;
	checked = malloc(sizeof(*checked));
	*checked = (struct server){ 1, 80, &pool };
	run_checker();
	drop_old_config(checked);
	load_new_config();
	announce(gettid(), (void *)1500, 0);
	return run_checker() + 1;
}
