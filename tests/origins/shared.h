/* SPDX-License-Identifier: GPL-2.0-only */
/* The header of library.c, which modules.c sees in an older version. */
#ifndef SEGVMON_TESTS_ORIGINS_SHARED_H
#define SEGVMON_TESTS_ORIGINS_SHARED_H

struct owner {
	long id;
};

struct job {
	long number;
#ifndef OLD
	long priority, deadline;
#endif
	struct owner *owner;
	long size, done, retries;
#ifndef OLD
	struct owner *auditor;
#endif
};

/* Each side has these to itself. */
struct cache {
#ifdef OLD
	long hits;
	struct owner *owner, *previous;
#else
	long hits, misses;
	struct owner *owner, *previous;
#endif
};

struct job *job_new(void);
long job_run(struct job *job);
long job_audit(struct job *job);
long job_weight(struct job *job);
long cache_use(void);
long post_event(void);
long call_hook(void);
long call_reset(void);
long read_limits(void);
long tally_twice(long *total, long amount);

#endif
