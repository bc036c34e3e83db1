/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Has helper processes open and read the targets' files, so that no file system can hold up the
 * recorder. Errands run in turn, but one that stalls is overtaken, and in the end given up.
 * No call here waits, except errands__finish(). All zeros is ready.
 */
#ifndef SEGVMON_RECORD_HELPER_ERRANDS_H
#define SEGVMON_RECORD_HELPER_ERRANDS_H

#include <poll.h>

#include "record/helper/protocol.h"
#include "sandbox/channel.h"

#define MAX_FILE_HELPERS 4
/* An errand that has taken this long no longer holds up those behind it. */
#define ERRAND_STALL (250 * NSEC_PER_MSEC)

/* In place of a device, for the errands that read the names and logs of containers. */
#define DEV_OF_CONTAINERS (~0U)

struct errand {
	/* Sends the loans and the question, once its turn has come. Returns whether it could. */
	bool (*send)(void *arg, int channel);
	/* Called once, and never from errands__add(). @reply is NULL if it has failed. */
	void (*done)(void *arg, struct message *reply);
	void *arg;
	u32 dev; /* the errands of one file system share a fate; or 0 */
	bool is_urgent; /* it goes ahead of the rest: nothing holds the files that it reads */
};

struct errands {
	VEC(struct errand) queue;
	struct file_helper {
		bool is_running, is_busy;
		int pidfd, channel;
		struct errand errand;
		u64 started; /* monotonic */
	} helpers[MAX_FILE_HELPERS];
	bool has_warned;
};

/* Whatever is left fails. */
void errands__exit(struct errands *errands);
void errands__add(struct errands *errands, struct errand errand);
/* Takes the replies that have come, and gives up what is overdue. */
void errands__hear(struct errands *errands);
/* Sends off what may be. */
void errands__start(struct errands *errands);
/* Fills in what to poll. Returns the nanoseconds until those two are due regardless, or ~0. */
u64 errands__watch(const struct errands *errands, struct pollfd fds[MAX_FILE_HELPERS]);
/* Runs until none is left. */
void errands__finish(struct errands *errands);

/* For an errand's send(). @text may be NULL, and @fd -1. */
bool errand__say(int channel, enum errand_message type, struct cursor data, const char *text,
		 int fd);

#endif
