// SPDX-License-Identifier: GPL-2.0-only
#include "case.h"
#include "shared.h"

static struct owner owner = { 7 };
static struct owner *queue;

struct {
	long low, high;
	struct owner *setter;
} limits = { 1, 2, &owner };

struct job *job_new(void)
{
	struct job *job = calloc(1, sizeof(*job));

	job->owner = &owner;
	return job;
}

long job_run(struct job *job)
{
	return job->owner->id;
}

long job_audit(struct job *job)
{
	return job->auditor->id;
}

static KEEP long cache_owner(struct cache *cache)
{
	return cache->owner->id + cache->hits;
}

KEEP long cache_use(void)
{
	struct cache *cache = hide(calloc(1, sizeof(*cache)));

	cache->misses = (long)&owner;
	return cache_owner(cache);
}

KEEP long tally(long *total, long amount, long *status)
{
	*status = 0;
	return *total += amount;
}

KEEP long tally_four(long *total, long amount, long limit, long *status)
{
	*status = limit;
	return *total += amount;
}

long tally_twice(long *total, long amount)
{
	return tally(total, 2 * amount, NULL);
}

/* The program has each of the next three too. */
KEEP long queue_length(void)
{
	return queue->id;
}

KEEP long hook(struct owner *caller)
{
	return caller != NULL;
}

KEEP long reset(long level)
{
	return level;
}

KEEP long post_event(void)
{
	queue = hide(&owner);
	return queue_length();
}

KEEP long call_hook(void)
{
	return hook(hide(NULL));
}

KEEP long call_reset(void)
{
	return reset(number(3));
}

long read_limits(void)
{
	return limits.setter->id;
}
