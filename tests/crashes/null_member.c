// SPDX-License-Identifier: GPL-2.0-only
/* A lookup finds nothing and returns NULL.
 * The caller reads a field 0x48 bytes into the missing record. */
#define _GNU_SOURCE
#include <stddef.h>
#include <unistd.h>
#include "announce.h"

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
