// SPDX-License-Identifier: GPL-2.0-only
/* An error path frees a buffer and the common cleanup frees it again.
 * The allocator notices and aborts. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <unistd.h>
#include "announce.h"

KEEP int fail_upload(char *body)
{
	free(body);
	return -1;
}
KEEP int release_upload(char *body)
{
	free(body);
	return 0;
}
KEEP int finish_upload(char *body)
{
	int rc = fail_upload(body);
	return release_upload(body) + rc;
}

int main(void)
{
	announce(gettid(), UNKNOWN, 0);
	return finish_upload(malloc(48)) + 1;
}
