// SPDX-License-Identifier: GPL-2.0-only
/* A connection whose handshake has not finished has no peer yet.
 * A reply goes through the request and the connection to read the peer's descriptor. */
#define _GNU_SOURCE
#include <stddef.h>
#include "announce.h"

struct peer {
	long id;
	int fd;
};
struct conn {
	int state;
	long sent;
	struct peer *peer;
};
struct request {
	long seq;
	struct conn *conn;
};

KEEP int reply(struct request *req, int length)
{
	return req->conn->peer->fd + length;
}
KEEP int serve(struct request *req, int attempt)
{
	return reply(req, 512) * attempt;
}

int main(void)
{
	struct conn conn = { .state = 1 };
	struct request req = { 7, &conn };

	announce(gettid(), (void *)offsetof(struct peer, fd), 0);
	return serve(&req, 3) + 1;
}
