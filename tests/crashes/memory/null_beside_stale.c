// SPDX-License-Identifier: GPL-2.0-only
/* A live message, in a recycled block between freed ones, was never given a sender: a plain null.
 * A freed buffer full of zeros is in a register at the time, as a tag that nothing follows. */
#define _GNU_SOURCE
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include "announce.h"

#define COUNT 300

struct sender {
	long id, credit;
};
struct message {
	long id, length;
	struct sender *sender;
	char text[200];
};

KEEP void *new_block(size_t size)
{
	return calloc(1, size);
}
KEEP void drop_block(void *block)
{
	free(block);
}
KEEP struct message *recycle(struct message *old)
{
	struct message *msg;

	drop_block(old);
	msg = malloc(sizeof(*msg));
	*msg = (struct message){ .id = 9 };
	return msg;
}
KEEP long sender_credit(struct message *msg, uintptr_t tag)
{
	return msg->sender->credit + (tag != 0);
}
KEEP long complete_write(struct message *msg, uintptr_t tag)
{
	return sender_credit(msg, tag) + 1;
}

int main(void)
{
	static struct message *backlog[COUNT];
	uintptr_t tag = (uintptr_t)new_block(64);

	for (int i = 0; i < COUNT; i++)
		backlog[i] = new_block(sizeof(struct message));
	backlog[101] = recycle(backlog[101]);
	for (int i = 0; i < COUNT; i += 2)
		drop_block(backlog[i]);
	drop_block((void *)tag);
	announce(gettid(), (void *)offsetof(struct sender, credit), 0);
	return complete_write(backlog[101], tag) + 1;
}
