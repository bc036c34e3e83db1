// SPDX-License-Identifier: GPL-2.0-only
/* The settings have a TLS section that names no certificate.
 * A check starts from the global and follows three members to the missing one. */
#define _GNU_SOURCE
#include <stddef.h>
#include "announce.h"

struct certificate {
	char subject[40];
	long expires;
};
struct tls {
	int version;
	struct certificate *authority, *cert;
};
struct listener {
	int port, backlog;
	struct tls *tls;
};
struct settings {
	long generation;
	struct listener *admin, *listener;
};

struct settings *settings;

KEEP long seconds_left(long now)
{
	return settings->listener->tls->cert->expires - now;
}
KEEP int needs_renewal(long now)
{
	return seconds_left(now) < 86400;
}

int main(void)
{
	static struct certificate authority;
	static struct tls tls = { 3, &authority, NULL };
	static struct listener listener = { 443, 128, &tls };
	static struct settings loaded = { 1, NULL, &listener };

	settings = &loaded;
	announce(gettid(), (void *)offsetof(struct certificate, expires), 0);
	return needs_renewal(1700000000) + 1;
}
