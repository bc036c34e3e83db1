// SPDX-License-Identifier: GPL-2.0-only
/* An idle connection is freed while a request still points to it, and the allocator's link replaces
 * its peer. Given an argument, a million blocks of another size come and go before the request
 * follows that link. */
#define _GNU_SOURCE
#include <stdlib.h>
#include "announce.h"

#define BATCH 250

struct peer {
	long id;
	int fd;
};
struct conn {
	struct peer *peer;
	long sent, received, idle_since, flags;
};
struct request {
	long seq;
	struct conn *conn;
};

KEEP struct conn *open_conn(struct peer *peer)
{
	struct conn *conn = malloc(sizeof(*conn));

	*conn = (struct conn){ .peer = peer };
	return conn;
}
KEEP int drop_idle(struct conn *conn)
{
	free(conn);
	return 1;
}
KEEP int sweep_pool(struct conn *conn)
{
	return drop_idle(conn) + 1;
}
KEEP char *new_packet(void)
{
	return malloc(200);
}
KEEP void relay_packets(long count)
{
	char *packets[BATCH];

	for (; count > 0; count -= BATCH) {
		for (int i = 0; i < BATCH; i++)
			packets[i] = new_packet();
		for (int i = 0; i < BATCH; i++)
			free(packets[i]);
	}
}
KEEP int reply(struct request *req)
{
	return req->conn->peer->fd;
}
KEEP int serve(struct request *req)
{
	return reply(req) + 1;
}

int main(int argc, char **argv)
{
	static struct peer peer = { 1, 5 };
	struct request req = { 7, open_conn(&peer) };

	serve(&req);
	sweep_pool(req.conn);
	relay_packets(argc > 1 ? atol(argv[1]) : 0);
	announce(gettid(), UNKNOWN, gettid());
	return serve(&req) + 1;
}
