// SPDX-License-Identifier: GPL-2.0-only
/* Two parser functions call each other without any depth limit.
 * The main thread's stack grows until it reaches its 8 MiB limit. */
#define _GNU_SOURCE
#include <sys/resource.h>
#include <unistd.h>
#include "announce.h"

KEEP int parse_list(int depth);
KEEP int parse_item(int depth)
{
	volatile char token[96];
	token[0] = depth;
	return parse_list(depth + 1) + token[0];
}
KEEP int parse_list(int depth)
{
	volatile char token[96];
	token[0] = depth;
	return parse_item(depth + 1) + token[0];
}
KEEP int load_document(void)
{
	return parse_list(0) + 1;
}

int main(void)
{
	struct rlimit limit = { 8 << 20, 8 << 20 };
	setrlimit(RLIMIT_STACK, &limit);
	announce(gettid(), UNKNOWN, 0);
	return load_document() + 1;
}
