// SPDX-License-Identifier: GPL-2.0-only
/* A released node is filled with 0x5a bytes, but it stays on a list.
 * Following its link uses the non-canonical pointer 0x5a5a5a5a5a5a5a5a. */
#define _GNU_SOURCE
#include <string.h>
#include <unistd.h>
#include "announce.h"

struct node {
	struct node *next;
	long weight;
};
static struct node tail, head = { &tail, 1 };

KEEP void release_node(struct node *n)
{
	memset(n, 0x5a, sizeof *n);
}
KEEP long node_weight(struct node *n)
{
	return n->weight;
}
KEEP long weigh_list(struct node *n)
{
	return node_weight(n->next) + 1;
}

int main(void)
{
	release_node(&head);
	announce(gettid(), (void *)0x5a5a5a5a5a5a5a62, 0);
	return weigh_list(&head) + 1;
}
