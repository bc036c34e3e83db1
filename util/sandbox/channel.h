/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages, and the odd descriptor, between the sandbox and its parent. */
#ifndef SEGVMON_SANDBOX_CHANNEL_H
#define SEGVMON_SANDBOX_CHANNEL_H

#include "base/buffer.h"

struct message {
	u32 type;
	struct buffer body;
	int fd; /* that came with it, for the receiver to take; or -1 */
	bool fd_was_lost; /* one was sent, and the receiver has too many open */
};

/* @fd may be -1. Returns false if the other end has gone. */
bool channel__send(int channel, u32 type, const struct buffer *body, int fd);
/* Also returns false for a message that is too big, or after @timeout_ms, unless that is -1. */
bool channel__receive(int channel, struct message *message, int timeout_ms);
void message__exit(struct message *message);

#endif
