// SPDX-License-Identifier: GPL-2.0-only
/* A forked worker discards the state that it inherited, and then reads its job from it.
 * The child both frees and dies; the parent, which frees the same address afterwards, exits with
 * status 0. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include "announce.h"

struct owner {
	long uid, priority;
};
struct job {
	struct owner *owner;
	char command[88];
};

KEEP void log_line(char *line)
{
	free(line);
}
KEEP int discard_inherited(struct job *job)
{
	free(job);
	return 0;
}
KEEP int retire_job(struct job *job)
{
	free(job);
	return 0;
}
KEEP long job_priority(struct job *job)
{
	return job->owner->priority;
}
KEEP long run_worker(struct job *job)
{
	discard_inherited(job);
	announce(gettid(), UNKNOWN, gettid());
	return job_priority(job) + 1;
}

int main(void)
{
	static struct owner owner = { 1000, 5 };
	struct job *job = malloc(sizeof(*job));

	job->owner = &owner;
	log_line(strdup("starting a worker"));
	if (!fork())
		_exit(run_worker(job));
	wait(NULL);
	return retire_job(job);
}
