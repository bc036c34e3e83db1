// SPDX-License-Identifier: GPL-2.0-only
/* A thread moves money between two accounts without the lock, and is held up half way.
 * The auditor's assertion fails. The thread that caused it is still in the transfer. */
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>
#include "announce.h"

static volatile long checking = 70, savings = 30;
static sem_t withdrawn;

KEEP int await_approval(void)
{
	sem_post(&withdrawn);
	return sleep(30) + 1;
}
KEEP void transfer(long amount)
{
	checking -= amount;
	await_approval();
	savings += amount;
}
KEEP void *teller_thread(void *arg)
{
	transfer(25);
	return arg;
}
KEEP int audit_accounts(void)
{
	assert(checking + savings == 100);
	return 0;
}

int main(void)
{
	pthread_t teller;
	sem_init(&withdrawn, 0, 0);
	pthread_create(&teller, NULL, teller_thread, NULL);
	sem_wait(&withdrawn);
	announce(gettid(), UNKNOWN, 0);
	return audit_accounts() + 1;
}
