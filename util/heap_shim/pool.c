// SPDX-License-Identifier: GPL-2.0-only
/* The pages of the guarded blocks, and their records. */
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "heap_shim/guards.h"

#ifndef MADV_GUARD_INSTALL /* Linux 6.13 */
#define MADV_GUARD_INSTALL 102
#define MADV_GUARD_REMOVE  103
#endif

#define SPACE_PER_MEMORY   8
#define SHARE_OF_LIMIT	   16 /* of a limit on the address space, or on data */
#define SHARE_OF_MAPPINGS  8 /* in blocks, which take two each */
#define USUAL_MAPPINGS	   65530
#define LEAST_RECORDS	   8192
#define OPENING_STEP	   (2ULL << 20)
#define MAX_TRIES	   64
#define LARGEST_BLOCK_PART 16 /* of the pool */

#define add(counter, amount) __atomic_fetch_add(&(counter), amount, __ATOMIC_RELAXED)
#define load(variable)	     __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)

struct guard_pool pool;

static struct {
	__u64 page, nr_pages, max_records, max_live, tables_size;
	bool has_markers; /* the kernel can guard a page without a mapping for it */
	bool is_stopped, is_opening;
	__u64 opened; /* how many bytes of the pool have been made ready */
	__u64 next_page, next_record, nr_records, nr_live;
} self;

static void *reserve(__u64 at, __u64 size, int prot)
{
	return mmap((void *)at, size, prot,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
}

static __u64 read_setting(const char *path, __u64 otherwise)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[24] = "";

	if (fd >= 0 && read(fd, text, sizeof(text) - 1) > 0)
		otherwise = strtoull(text, NULL, 10);
	if (fd >= 0)
		close(fd);
	return otherwise;
}

static __u64 within_limit(__u64 space, int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) ? space : MIN(space, limit.rlim_cur / SHARE_OF_LIMIT);
}

/* Under strict overcommit, a writable pool would be charged in full. */
static bool has_markers(__u64 start)
{
	return read_setting("/proc/sys/vm/overcommit_memory", 0) != 2 &&
	       !madvise((void *)start, self.page, MADV_GUARD_INSTALL) &&
	       !madvise((void *)start, self.page, MADV_GUARD_REMOVE);
}

bool pool__start(__u64 memory)
{
	__u64 space = within_limit(within_limit(memory * SPACE_PER_MEMORY, RLIMIT_AS), RLIMIT_DATA);
	char *start, *tables;

	space &= -OPENING_STEP;
	self.page = getpagesize();
	self.nr_pages = space / self.page;
	self.max_records = space / SPACE_PER_MEMORY / (self.page + sizeof(struct guard_record));
	self.tables_size = self.max_records * sizeof(struct guard_record) +
			   self.nr_pages * sizeof(__u32);
	start = reserve(0, space, PROT_NONE);
	if (start == MAP_FAILED)
		return false;
	tables = reserve(0, self.tables_size, PROT_READ | PROT_WRITE);
	if (tables == MAP_FAILED) {
		munmap(start, space);
		return false;
	}
	madvise(start, space, MADV_NOHUGEPAGE);
	madvise(tables, self.tables_size, MADV_DONTDUMP);
	self.has_markers = has_markers((__u64)start);
	/* The rest of the records are for the blocks that were freed last. */
	self.max_live = self.max_records * 3 / 4;
	if (!self.has_markers)
		self.max_live = MIN(self.max_live,
				    read_setting("/proc/sys/vm/max_map_count", USUAL_MAPPINGS) /
					    SHARE_OF_MAPPINGS);
	pool.page_shift = __builtin_ctzll(self.page);
	pool.records = (__u64)tables;
	pool.owners = (__u64)tables + self.max_records * sizeof(struct guard_record);
	pool.roots.pool_start = (__u64)start;
	pool.roots.pool_end = (__u64)start + space;
	return true;
}

/* With markers, the pool becomes writable only as it is needed: a core would have all of that. */
static bool open_up_to(__u64 end)
{
	for (int i = 0; i < MAX_TRIES && load(self.opened) < end; i++) {
		__u64 from, to = roundup(end, OPENING_STEP);
		char *start;

		if (__atomic_exchange_n(&self.is_opening, true, __ATOMIC_ACQUIRE)) {
			sched_yield();
			continue;
		}
		from = self.opened;
		start = (char *)pool.roots.pool_start + from;
		if (to > from && (mprotect(start, to - from, PROT_READ | PROT_WRITE) ||
				  madvise(start, to - from, MADV_GUARD_INSTALL)))
			i = MAX_TRIES;
		else if (to > from)
			__atomic_store_n(&self.opened, to, __ATOMIC_RELEASE);
		__atomic_store_n(&self.is_opening, false, __ATOMIC_RELEASE);
	}
	return load(self.opened) >= end;
}

static bool unprotect(const struct guard_record *record)
{
	char *start = (char *)record->start + self.page;
	__u64 size = record->end - record->start - 2 * self.page;

	if (!self.has_markers)
		return !mprotect(start, size, PROT_READ | PROT_WRITE);
	return open_up_to(record->end - pool.roots.pool_start) &&
	       !madvise(start, size, MADV_GUARD_REMOVE);
}

/* Either way drops the pages. A new mapping is sure to merge with its neighbours. */
static bool protect(const struct guard_record *record)
{
	__u64 start = record->start + self.page, size = record->end - self.page - start;

	if (self.has_markers)
		return !madvise((void *)start, size, MADV_GUARD_INSTALL);
	return reserve(record->start, record->end - record->start, PROT_NONE) != MAP_FAILED;
}

static __u32 *owner_of(__u64 address)
{
	return (__u32 *)pool.owners + ((address - pool.roots.pool_start) >> pool.page_shift);
}

static void set_owner(const struct guard_record *record, __u32 live)
{
	__u32 owner = record - (struct guard_record *)pool.records + 1;

	for (__u64 at = record->start; at < record->end; at += self.page)
		__atomic_store_n(owner_of(at), owner | live, __ATOMIC_RELEASE);
}

/* Only as many are in turn as the blocks in use call for, since each costs a page. */
static struct guard_record *take_record(void)
{
	__u64 nr = load(self.nr_records),
	      wanted = MIN(MAX(2 * load(self.nr_live), LEAST_RECORDS), self.max_records);
	struct guard_record *records = (struct guard_record *)pool.records;

	for (__u64 i = 0; i < wanted; i++, nr = load(self.nr_records)) {
		__u64 at = nr;

		if (nr >= wanted)
			at = add(self.next_record, 1) % nr;
		else if (!__atomic_compare_exchange_n(&self.nr_records, &nr, nr + 1, false,
						      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
			continue;
		if (guard_record__turn(&records[at], RECORD_IDLE, RECORD_BUSY))
			return &records[at];
	}
	return NULL;
}

static bool take_pages(struct guard_record *record, __u64 nr)
{
	__u32 *owners = (__u32 *)pool.owners;

	for (int i = 0; i < MAX_TRIES; i++) {
		__u64 turn = add(self.next_page, nr), first = turn % self.nr_pages, at = first;

		if (first + nr > self.nr_pages)
			continue;
		while (at < first + nr && !(load(owners[at]) & OWNER_LIVE))
			at++;
		if (at == first + nr) {
			record->start = pool.roots.pool_start + first * self.page;
			record->end = record->start + nr * self.page;
			record->flags = turn >= self.nr_pages ? GUARDED_REUSED : 0;
			return true;
		}
		for (at = first + nr; at < self.nr_pages && (load(owners[at]) & OWNER_LIVE);)
			at++;
		add(self.next_page, at - first - nr);
	}
	return false;
}

struct guard_record *pool__take(size_t size)
{
	struct guard_record *record;

	if (self.is_stopped || load(self.nr_live) >= self.max_live ||
	    size / self.page > self.nr_pages / LARGEST_BLOCK_PART)
		return NULL;
	record = take_record();
	if (!record)
		return NULL;
	if (!take_pages(record, howmany(size ?: 1, self.page) + 2) || !unprotect(record)) {
		record->address = record->start = record->end = 0;
		guard_record__turn(record, RECORD_BUSY, RECORD_IDLE);
		return NULL;
	}
	set_owner(record, OWNER_LIVE);
	add(self.nr_live, 1);
	return record;
}

/* Pages that could not be taken away, as when they are locked, must never be handed out again. */
void pool__give_back(struct guard_record *record)
{
	if (self.is_stopped || !protect(record))
		return;
	set_owner(record, 0);
	add(self.nr_live, -1);
	guard_record__turn(record, RECORD_BUSY, RECORD_IDLE);
}

struct guard_record *pool__find(const void *address)
{
	__u32 owner = load(*owner_of((__u64)address)) & ~OWNER_LIVE;

	return owner ? (struct guard_record *)pool.records + owner - 1 : NULL;
}

__u64 pool__nr_live(void)
{
	return load(self.nr_live);
}

__u64 pool__nr_records(void)
{
	return load(self.nr_records);
}

bool pool__stop(void)
{
	return !__atomic_exchange_n(&self.is_stopped, true, __ATOMIC_RELAXED);
}

bool pool__owns(__u64 address)
{
	return guards__have((void *)address) ||
	       (pool.records && address - pool.records < self.tables_size);
}
