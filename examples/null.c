// A request on a connection whose peer has gone.
#include <stdio.h>
#include <stdlib.h>

struct peer {
	char name[24];
	int fd;
};

struct connection {
	int id;
	struct peer *peer;
};

struct request {
	int seq;
	struct connection *conn;
};

static int reply(struct request *req, int status)
{
	return dprintf(req->conn->peer->fd, "%d\n", status);
}

int main(void)
{
	struct connection *conn = calloc(1, sizeof(*conn));
	struct request req = { .seq = 7, .conn = conn };

	fprintf(stderr, "peer of connection %d hung up\n", conn->id);
	return reply(&req, 200);
}
