/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a service manager that recording has begun, by the protocol of sd_notify(3). */
#ifndef SEGVMON_RECORD_NOTIFY_H
#define SEGVMON_RECORD_NOTIFY_H

struct notifier {
	char *socket; /* NULL if nobody is waiting to be told */
};

/* Takes $NOTIFY_SOCKET out of the environment, so that no child can answer in our place. */
void notifier__init(struct notifier *notifier);
void notifier__exit(struct notifier *notifier);
/* Sends READY=1, once. It never waits, and a failure is a warning. */
void notifier__ready(struct notifier *notifier);

/*
 * @name is a path or, after an '@', a name in the abstract namespace. It never waits, and
 * returns 0 or a negative errno.
 */
int send_datagram(const char *name, const char *message);

#endif
