/* A released node is filled with 0x5a bytes, but it stays on a list.
 * Following its link uses the non-canonical pointer 0x5a5a5a5a5a5a5a5a. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define KEEP	__attribute__((noinline, noipa))
#define UNKNOWN ((void *)1)

static void announce(pid_t tid, const void *addr, pid_t culprit)
{
	char s[160];
	int n = sprintf(s, "{\"pid\":%d,\"tid\":%d", getpid(), tid);
	if (addr != UNKNOWN)
		n += sprintf(s + n, ",\"addr\":\"0x%lx\"", (unsigned long)addr);
	if (culprit)
		n += sprintf(s + n, ",\"culprit_tid\":%d", culprit);
	n += sprintf(s + n, "}\n");
	(void)!write(1, s, n);
}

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
