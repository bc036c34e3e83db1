/* A lookup finds nothing and returns NULL.
 * The caller reads a field 0x48 bytes into the missing record. */
#define _GNU_SOURCE
#include <stddef.h>
#include <stdio.h>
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

struct account {
	char name[72];
	long balance;
};

KEEP struct account *find_account(int id)
{
	(void)id;
	return NULL;
}
KEEP long read_balance(struct account *a)
{
	return a->balance;
}
KEEP long settle_invoice(int id)
{
	return read_balance(find_account(id)) + 1;
}

int main(void)
{
	announce(gettid(), (void *)offsetof(struct account, balance), 0);
	return settle_invoice(7) + 1;
}
