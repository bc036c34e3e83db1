// SPDX-License-Identifier: GPL-2.0-only
#include "sandbox/channel.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#define MAX_MESSAGE_SIZE GiB
#define READ_SIZE	 (4 * MiB)

struct message_head {
	u32 type, size;
};

union control {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

static void skip_sent(struct msghdr *message, size_t size)
{
	for (; message->msg_iovlen && size >= message->msg_iov->iov_len; message->msg_iovlen--)
		size -= message->msg_iov++->iov_len;
	if (message->msg_iovlen) {
		message->msg_iov->iov_base = (u8 *)message->msg_iov->iov_base + size;
		message->msg_iov->iov_len -= size;
	}
	message->msg_controllen = 0;
}

bool channel__send(int channel, u32 type, const struct buffer *body, int fd)
{
	struct message_head head = { type, body->size };
	struct iovec parts[] = { { &head, sizeof(head) }, { body->data, body->size } };
	union control control = { { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { .msg_iov = parts,
				  .msg_iovlen = ARRAY_SIZE(parts),
				  .msg_control = &control,
				  .msg_controllen = fd >= 0 ? sizeof(control) : 0 };

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	while (message.msg_iovlen) {
		ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(channel, &message, MSG_NOSIGNAL));

		if (sent < 0)
			return false;
		skip_sent(&message, sent);
	}
	return true;
}

static void take_descriptors(struct message *message, struct msghdr *received)
{
	struct cmsghdr *header = CMSG_FIRSTHDR(received);

	message->fd_was_lost |= received->msg_flags & MSG_CTRUNC;
	if (!header || header->cmsg_type != SCM_RIGHTS)
		return;
	for (size_t at = 0; CMSG_LEN(at + sizeof(int)) <= header->cmsg_len; at += sizeof(int)) {
		close_at(&message->fd);
		memcpy(&message->fd, CMSG_DATA(header) + at, sizeof(int));
	}
}

static bool receive_all(int channel, struct message *message, void *to, size_t size, int timeout_ms)
{
	struct pollfd waiting = { .fd = channel, .events = POLLIN };

	while (size) {
		union control control;
		struct msghdr received = { .msg_iov = &(struct iovec){ to, size },
					   .msg_iovlen = 1,
					   .msg_control = &control,
					   .msg_controllen = sizeof(control) };
		ssize_t got = recvmsg(channel, &received,
				      MSG_CMSG_CLOEXEC | (timeout_ms < 0 ? 0 : MSG_DONTWAIT));

		if (got < 0 &&
		    (errno == EINTR || (errno == EAGAIN && poll(&waiting, 1, timeout_ms))))
			continue;
		if (got <= 0)
			return false;
		take_descriptors(message, &received);
		to = (u8 *)to + got;
		size -= got;
	}
	return true;
}

bool channel__receive(int channel, struct message *message, int timeout_ms)
{
	struct buffer *body = &message->body;
	struct message_head head;

	close_at(&message->fd);
	message->fd_was_lost = false;
	body->size = 0;
	if (!receive_all(channel, message, &head, sizeof(head), timeout_ms) ||
	    head.size > MAX_MESSAGE_SIZE)
		return false;
	message->type = head.type;
	while (body->size < head.size) {
		size_t size = min(head.size - body->size, READ_SIZE);

		if (!receive_all(channel, message, buffer__reserve(body, size), size, timeout_ms))
			return false;
		body->size += size;
	}
	return true;
}

void message__exit(struct message *message)
{
	close_at(&message->fd);
	buffer__exit(&message->body);
}
