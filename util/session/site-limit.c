// SPDX-License-Identifier: GPL-2.0-only
#include "session/site-limit.h"
#include "arch/x86/regs.h"

#define MAX_WINDOWS  65536
#define STACK_SEARCH 2048
#define CALLERS	     3
/* A program that crashes somewhere new each time is in a loop too. */
#define NEW_SITES_FACTOR 20

struct window {
	u64 start, count;
};

void site_limit__exit(struct site_limit *limit)
{
	hashmap__exit(&limit->windows, free);
}

static const struct vma *code_at(const struct crash *crash, u64 address)
{
	const struct vma *vma = space__vma_at(crash__space(crash), address);

	return vma__allows(vma, MAPPING_EXEC | MAPPING_FILE) ? vma : NULL;
}

static u64 hash_code(u64 hash, const struct vma *vma, u64 address)
{
	return vma ? hash_mix(hash_string(hash, vma->path),
			      address - vma->map.start + vma->map.offset) :
		     hash;
}

static u64 hash_signal(u64 hash, const struct crash *crash, const struct signal *signal)
{
	const struct vma *top = code_at(crash, regs__ip(&signal->regs));
	u64 words[STACK_SEARCH / sizeof(u64)];
	size_t nr = space__read(crash__space(crash), regs__sp(&signal->regs), words, sizeof(words));
	int found = 0;

	hash = hash_code(hash_mix(hash, signal->signo), top, regs__ip(&signal->regs));
	for (size_t i = 0; i < nr / sizeof(u64) && found < CALLERS; i++) {
		const struct vma *vma = code_at(crash, words[i]);

		/* All aborts pass through the same functions of libc. */
		if (vma && (vma != top || (vma->map.flags & MAPPING_EXE))) {
			hash = hash_code(hash, vma, words[i]);
			found++;
		}
	}
	return hash;
}

u64 crash__site(const struct crash *crash)
{
	u64 hash = 0;

	vec__for_each(vma, &crash__space(crash)->vmas) {
		if (vma->map.flags & MAPPING_EXE)
			hash = hash_string(0, vma->path);
	}
	vec__for_each(delivery, &crash->deliveries)
		hash = hash_signal(hash, crash, &delivery->signal);
	return hash;
}

/* Counts one more under @key, and returns how many there have been in this period. */
static u64 count(struct site_limit *limit, u64 key, u64 now)
{
	struct window *window = hashmap__get(&limit->windows, key);

	if (!window) {
		window = xzalloc(sizeof(*window));
		hashmap__put(&limit->windows, key, window);
	}
	if (!window->count || now - window->start >= limit->period)
		*window = (struct window){ .start = now };
	return ++window->count;
}

enum site_verdict site_limit__admit(struct site_limit *limit, u64 site, const char *program,
				    u64 now)
{
	if (!limit->count)
		return SITE_WITHIN_RATE;
	if (limit->windows.nr >= MAX_WINDOWS)
		site_limit__exit(limit);
	if (hashmap__get(&limit->windows, site))
		return count(limit, site, now) > limit->count ? SITE_OVER_RATE : SITE_WITHIN_RATE;
	if (count(limit, hash_string(1, program), now) > (u64)limit->count * NEW_SITES_FACTOR)
		return SITE_OVER_RATE;
	count(limit, site, now);
	return SITE_NEW;
}
