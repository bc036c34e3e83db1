// SPDX-License-Identifier: GPL-2.0-only
/* Another process copies the same bytes over a loaded library, which discards its relocations.
 * The library's next call into libc jumps to a small unrelocated address. */
#define _GNU_SOURCE
#ifdef LIB
#include <unistd.h>
int plugin_tick(void)
{
	return getppid() + 1;
}
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include "announce.h"

static int (*tick)(void);

KEEP int install_plugin(const char *from, const char *to)
{
	char buf[4096];
	ssize_t n;
	int in = open(from, O_RDONLY), out = open(to, O_WRONLY | O_CREAT | O_TRUNC, 0700);
	while ((n = read(in, buf, sizeof buf)) > 0)
		if (write(out, buf, n) != n)
			return -1;
	return close(in) | close(out);
}
KEEP int poll_plugin(void)
{
	return tick() + 1;
}

int main(int argc, char **argv)
{
	char path[4096];
	snprintf(path, sizeof path, "%s/plugin.%d.so", getenv("TMPDIR") ?: "/tmp", getpid());
	void *h = argc > 1 && !install_plugin(argv[1], path) ? dlopen(path, RTLD_NOW) : NULL;
	if (!h)
		return 77;
	tick = (int (*)(void))dlsym(h, "plugin_tick");
	poll_plugin();
	pid_t installer = fork();
	if (!installer)
		_exit(install_plugin(argv[1], path));
	waitpid(installer, NULL, 0);
	announce(gettid(), UNKNOWN, installer);
	return poll_plugin() + 1;
}
#endif
