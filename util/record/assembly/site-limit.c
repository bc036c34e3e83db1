// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/site-limit.h"

#include "arch/arch.h"

#define MAX_WINDOWS 65536
/* Enough to get past the helpers through which different checks fail. */
#define CALLERS 16
/* A program that crashes somewhere new each time is in a loop too. */
#define NEW_SITES_FACTOR 20

struct window {
	u64 start, count;
};

void site_limit__exit(struct site_limit *limit)
{
	hashmap__exit(&limit->windows, free);
}

static const struct vma *code_at(const struct snapshot *snapshot, u64 address)
{
	const struct vma *vma = space__vma_at(&snapshot->space, address);

	return vma__allows(vma, MAPPING_EXEC | MAPPING_FILE) ? vma : NULL;
}

static u64 hash_code(u64 hash, const struct vma *vma, u64 address)
{
	return vma ? hash_mix(hash_string(hash, vma->path), vma__file_offset(vma, address)) : hash;
}

static u64 hash_signal(u64 hash, const struct snapshot *snapshot, const struct delivery *signal,
		       u64 sp)
{
	const struct vma *top = code_at(snapshot, signal->ip);
	int found = 0;
	u64 word;

	hash = hash_code(hash_mix(hash, signal->signo), top, signal->ip);
	if (registers__has(&signal->regs, snapshot->host.arch->link)) {
		word = host__unsigned(&snapshot->host,
				      signal->regs.value[snapshot->host.arch->link]);
		hash = hash_code(hash, code_at(snapshot, word), word);
	}
	for (u64 at = sp; found < CALLERS && memory__read_word(&snapshot->space.memory, at, &word);
	     at += WORD_SIZE) {
		u64 address = host__unsigned(&snapshot->host, word);
		const struct vma *vma = code_at(snapshot, address);

		/* All aborts pass through the same functions of libc. */
		if (vma && (vma != top || (vma->flags & MAPPING_EXE))) {
			hash = hash_code(hash, vma, address);
			found++;
		}
	}
	return hash;
}

u64 snapshot__location(const struct snapshot *snapshot)
{
	u64 hash = hash_string(0, snapshot->process.exe);

	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(delivery, &thread->deliveries)
			hash = hash_signal(hash, snapshot, delivery,
					   thread__sp_of(thread, delivery));
	}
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
