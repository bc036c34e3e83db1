// SPDX-License-Identifier: GPL-2.0-only
/* An optional callback was never set.
 * It is called without a check, so execution jumps to address zero. */
#define _GNU_SOURCE
#include <unistd.h>
#include "announce.h"

struct driver {
	int (*open)(void);
	int (*flush)(void);
};
static struct driver disk;

KEEP int flush_driver(struct driver *d)
{
	return d->flush() + 1;
}
KEEP int shut_down_storage(void)
{
	return flush_driver(&disk) + 1;
}

int main(void)
{
	announce(gettid(), NULL, 0);
	return shut_down_storage() + 1;
}
