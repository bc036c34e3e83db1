// SPDX-License-Identifier: GPL-2.0-only
/* A search returns NULL for a network that has no route.
 * The caller uses the result at once, without a variable or a check. */
#define _GNU_SOURCE
#include <stddef.h>
#include "announce.h"

struct route {
	struct route *next;
	int network, mtu;
};
struct router {
	long packets;
	struct route *routes;
};

KEEP struct route *find_route(struct router *router, int network)
{
	struct route *route = router->routes;

	while (route && route->network != network)
		route = route->next;
	return route;
}
KEEP int spare_bytes(struct router *router, int network, int length)
{
	return find_route(router, network)->mtu - length;
}

int main(void)
{
	struct route local = { NULL, 10, 1500 };
	struct router router = { 0, &local };

	announce(gettid(), (void *)offsetof(struct route, mtu), 0);
	return spare_bytes(&router, 172, 1400) + 1;
}
