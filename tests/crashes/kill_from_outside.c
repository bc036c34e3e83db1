// SPDX-License-Identifier: GPL-2.0-only
/* A watchdog process sends SIGSEGV to its parent, which is only waiting.
 * No memory access is at fault. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include "announce.h"

KEEP int is_asleep(pid_t pid)
{
	char path[64], state = 0;
	snprintf(path, sizeof path, "/proc/%d/stat", pid);
	FILE *f = fopen(path, "r");
	if (!f || fscanf(f, "%*d (%*[^)]) %c", &state) != 1)
		_exit(77);
	fclose(f);
	return state == 'S';
}
KEEP int watchdog_strike(pid_t pid)
{
	return kill(pid, SIGSEGV) + 1;
}
KEEP int wait_for_work(void)
{
	return pause() + 1;
}
KEEP int serve_forever(void)
{
	return wait_for_work() + 1;
}

int main(void)
{
	int ready[2];
	char c;
	pid_t server = getpid();
	if (pipe(ready))
		return 77;
	pid_t watchdog = fork();
	if (!watchdog) {
		close(ready[1]);
		if (read(ready[0], &c, 1) != 1)
			_exit(77);
		do
			usleep(20000);
		while (!is_asleep(server));
		_exit(watchdog_strike(server) - 1);
	}
	announce(gettid(), UNKNOWN, watchdog);
	(void)!write(ready[1], "", 1);
	return serve_forever() + 1;
}
