// SPDX-License-Identifier: GPL-2.0-only
/* A write goes to the primary and a read to the replica, and there is no replica.
 * Both paths lead to the same access, so the code alone does not say which was taken. */
#define _GNU_SOURCE
#include <stddef.h>
#include "announce.h"

struct node {
	long id;
	int port;
};
struct cluster {
	long epoch;
	struct node *primary, *replica;
};

KEEP int dial(int port)
{
	return port;
}
KEEP int connect_for(struct cluster *cluster, int writes)
{
	int fd = dial((writes ? cluster->primary : cluster->replica)->port);

	cluster->epoch += fd > 0;
	return fd;
}

int main(void)
{
	struct node primary = { 1, 5432 };
	struct cluster cluster = { 9, &primary, NULL };

	connect_for(&cluster, 1);
	announce(gettid(), (void *)offsetof(struct node, port), 0);
	return connect_for(&cluster, 0) + 1;
}
