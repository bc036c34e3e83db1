// SPDX-License-Identifier: GPL-2.0-only
/* shop null|assert|out|open [FILE]: says a few things, and crashes once FILE exists. */
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LONG_LINE 20000 /* which every runtime logs in parts */

struct cart {
	int nr_items;
};

static struct cart *volatile current;

static __attribute__((noinline)) int count_items(struct cart *cart, const char *how)
{
	if (!strcmp(how, "assert"))
		assert(cart != NULL);
	return cart->nr_items;
}

/* With pauses, so that the pipe is read, and keeps only the last of it. */
static void say(FILE *to, const char *text)
{
	usleep(20000);
	fputs(text, to);
	fflush(to);
}

int main(int argc, char **argv)
{
	FILE *to = strcmp(argv[1], "out") ? stderr : stdout;

	printf("%0*d\n", LONG_LINE, 0);
	say(stdout, "listening\n");
	say(to, "opening the \"shop\"\n");
	while (argc > 2 && access(argv[2], F_OK))
		usleep(20000);
	say(to, "order 17 ");
	say(to, "has no cart\n");
	say(to, strcmp(argv[1], "open") ? "counting its items\n" : "counting its items...");
	return count_items(current, argv[1]) + 1;
}
