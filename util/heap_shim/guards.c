// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the blocks to guard, places each in its pages, and checks it when it is freed. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "heap_shim/guards.h"
#include "model/lead.h"

#define DEFAULT_RATE	1000
#define DEFAULT_MEMORY	64 /* MiB */
#define BURST		512 /* blocks, that a quiet time saves up for */
#define BURST_OF_OTHERS 2048
#define SKIPPED		32 /* after one that the rate has refused, to spare the clock */
#define PAGES_AS_BLOCK	4 /* a large block counts for more, since its pages must be faulted in */
#define MAX_OTHERS	4096 /* in use, so that they leave room for the lead's own */
#define MAX_MOVES	64 /* of a large block: one that grows by little would be copied for ever */
#define MAX_UNSET	(16 * KiB)
/* Alignment leaves bytes beside a block that no guard covers. They show a write afterwards. */
#define MARGIN	    128ULL
#define MARGIN_BYTE 0xcb

size_t guards__least, guards__nr_sizes;

static struct lead lead;
static struct guard_tally *tally;

static void open_tally(void)
{
	const char *path = secure_getenv(TALLY_VARIABLE);
	const size_t size = TALLY_SHARDS * sizeof(*tally);
	int fd = path ? open(path, O_RDWR | O_CLOEXEC | O_NOCTTY) : -1;
	void *shared = MAP_FAILED;

	if (fd < 0)
		return;
	/* After the chase, the path may come to mean another file. Few of those are sealed. */
	if (fcntl(fd, F_GET_SEALS) == (F_SEAL_SHRINK | F_SEAL_GROW) &&
	    (size_t)lseek(fd, 0, SEEK_END) == size)
		shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	tally = shared == MAP_FAILED ? NULL : shared;
	close(fd);
}

/* Such as sdallocx(), which would take a guarded block for one of jemalloc's. */
static int imports_own_calls(struct dl_phdr_info *object, size_t size __maybe_unused,
			     void *arg __maybe_unused)
{
	const Elf64_Dyn *entry = NULL;
	u64 names = 0, length = 0;

	for (int i = 0; i < object->dlpi_phnum; i++) {
		if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
			entry = (void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
	}
	for (; entry && entry->d_tag != DT_NULL; entry++) {
		names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
		length = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : length;
	}
	/* The loader does not relocate the vDSO's entries. */
	return names > object->dlpi_addr &&
	       memmem((void *)names, length, "allocx", sizeof("allocx")) &&
	       !is_in_same_object((void *)names, dlsym(RTLD_NEXT, "mallctl"));
}

void guards__start(void)
{
	const char *text = secure_getenv(LEAD_VARIABLE);

	if (!text || !*text)
		return;
	if (!lead__parse(&lead, text)) {
		complain(LEAD_VARIABLE " is not a lead such as guard:17-24; nothing is guarded");
	} else if (!lead__guards(&lead)) {
		complain(LEAD_VARIABLE " cannot set a watchpoint; give that lead to segvmon record "
				       "--chase, with -p");
	} else if (!shim.log) {
		complain("nothing is guarded: this program's allocator is not glibc's or a shared "
			 "jemalloc");
	} else if ((shim.flags & FREE_LOG_OTHER_ALLOCATOR) &&
		   dl_iterate_phdr(imports_own_calls, NULL)) {
		complain("nothing is guarded: this program hands blocks to jemalloc's own calls");
	} else if (!pool__start((lead.memory ?: DEFAULT_MEMORY) * MiB)) {
		complain("nothing is guarded: there is no room in the address space");
	} else {
		/* It would cost a busy program more than the guards do. */
		log__stop();
		open_tally();
		lead.align = lead.align ?: BLOCK_ALIGN;
		guards__least = tally || lead.others ? 0 : lead.least;
		guards__nr_sizes = min(tally || lead.others ? ANY_SIZE : lead.most - lead.least,
				       ANY_SIZE - 1) +
				   1;
		shim.guards = (__u64)&pool;
		pool.roots.flags = GUARDS_ON | (lead.most == ANY_SIZE ? GUARDS_ALL_SIZES : 0) |
				   (lead.align < BLOCK_ALIGN ? GUARDS_MISALIGN : 0);
	}
}

/* @spent is the time up to which the rate has been used. A race only lets a block more through. */
static bool is_within_rate(volatile __u64 *spent, __u64 rate, __u64 burst, size_t size)
{
	struct timespec time;
	__u64 now, period;

	if (clock_gettime(CLOCK_MONOTONIC_COARSE, &time))
		return false;
	now = time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
	if (*spent > now)
		return false;
	period = NSEC_PER_SEC / rate;
	*spent = max(*spent, now - min(now, burst * period)) +
		 period * (1 + (min(size, GiB) >> pool.page_shift) / PAGES_AS_BLOCK);
	return true;
}

static bool is_aimed_at(size_t size)
{
	return size >= lead.least && size <= lead.most;
}

static inline bool is_chosen(size_t size)
{
	static __thread __attribute__((tls_model("initial-exec"))) u8 to_skip[2];
	static __u64 spent[2];
	bool is_other = !is_aimed_at(size);

	if (is_other ? !lead.others : lead.rate == FULL_RATE)
		return !is_other;
	if (to_skip[is_other]) {
		to_skip[is_other]--;
		return false;
	}
	if (is_other ? pool__nr_live() < MAX_OTHERS &&
			       is_within_rate(&spent[1], DEFAULT_RATE, BURST_OF_OTHERS, size) :
		       is_within_rate(&spent[0], lead.rate ?: DEFAULT_RATE, BURST, size))
		return true;
	to_skip[is_other] = SKIPPED;
	return false;
}

static void *counted(void *block)
{
	static __thread __attribute__((tls_model("initial-exec"))) struct guard_tally *own;
	static __u32 nr_threads;

	if (!tally)
		return block;
	if (!own)
		own = &tally[__atomic_fetch_add(&nr_threads, 1, __ATOMIC_RELAXED) % TALLY_SHARDS];
	__atomic_fetch_add(block ? &own->guarded : &own->unguarded, 1, __ATOMIC_RELAXED);
	return block;
}

static void note_call(struct guard_call *call, struct caller caller)
{
	struct moment now = log__moment(caller.sp);

	call->tai = now.tai;
	call->ip = caller.ip;
	call->sp = caller.sp;
	call->fp = caller.fp;
	call->tid = now.tid;
	call->stack_size = min(now.readable, GUARD_STACK);
	memcpy(call->stack, (void *)caller.sp, call->stack_size);
}

struct margins {
	u8 *before, *block, *end, *after;
};

static struct margins margins_of(const struct guard_record *record)
{
	u64 page = 1ULL << pool.page_shift, end = record->address + record->size;

	return (struct margins){ (u8 *)max(record->address - MARGIN, record->start + page),
				 (u8 *)record->address, (u8 *)end,
				 (u8 *)min(end + MARGIN, record->end - page) };
}

static void fill(const struct guard_record *record, bool is_zeroed)
{
	typedef u64 loose_word __attribute__((aligned(1)));
	struct margins m = margins_of(record);

	memset(m.before, MARGIN_BYTE, m.block - m.before);
	memset(m.end, MARGIN_BYTE, m.after - m.end);
	for (u64 at = 0; !is_zeroed && at + sizeof(u64) <= min(record->size, MAX_UNSET);
	     at += sizeof(u64))
		*(loose_word *)(m.block + at) = UNSET_TAG | (record->address + at);
}

static __attribute__((noinline)) void *place(struct request request, struct caller caller,
					     u64 nr_moves)
{
	u64 page = 1ULL << pool.page_shift, alignment = request.alignment;
	int saved_errno = errno;
	struct guard_record *record = NULL;

	if (alignment <= page && !(alignment & (alignment - 1)))
		record = pool__take(request.size);
	errno = saved_errno;
	if (!record)
		return NULL;
	alignment = max(alignment, is_aimed_at(request.size) ? lead.align : BLOCK_ALIGN);
	record->size = request.size;
	record->address = lead.kind == LEAD_FRONT ?
				  record->start + page :
				  (record->end - page - request.size) & -alignment;
	record->nr_moves = nr_moves;
	fill(record, request.is_zeroed);
	note_call(&record->allocated, caller);
	guard_record__turn(record, RECORD_BUSY, RECORD_LIVE);
	return (void *)record->address;
}

void *guards__allocate(struct request request, struct caller caller)
{
	return counted(is_chosen(request.size) ? place(request, caller, 0) : NULL);
}

void *guards__replace(const void *old, size_t size, struct caller caller)
{
	u64 nr_moves = guards__have(old) ? pool__find(old)->nr_moves + 1 : 0;
	bool may_be_growing = nr_moves ? nr_moves > MAX_MOVES : old && lead.most - lead.least > KiB;

	if ((may_be_growing && size >> pool.page_shift) || !is_chosen(size))
		return counted(NULL);
	return counted(place((struct request){ size }, caller, nr_moves));
}

static __noreturn void give_up(enum complaint complaint, const void *address)
{
	pool.roots.complaint_address = (u64)address;
	pool.roots.complaint = complaint;
	if (complaint == COMPLAINT_MARGIN)
		complain("a guarded block has been written outside its bounds");
	else
		complain("free() or realloc() of a pointer that is not a block in use");
	abort();
}

static void check_margins(const struct guard_record *record)
{
	struct margins m = margins_of(record);

	for (const u8 *at = m.end; at < m.after; at++) {
		if (*at != MARGIN_BYTE)
			give_up(COMPLAINT_MARGIN, at);
	}
	for (const u8 *at = m.block; at-- > m.before;) {
		if (*at != MARGIN_BYTE)
			give_up(COMPLAINT_MARGIN, at);
	}
}

size_t guards__size_of(const void *block)
{
	const struct guard_record *record = pool__find(block);

	if (!record || record->address != (u64)block || (record->flags & GUARDED_FREED))
		give_up(COMPLAINT_BAD_FREE, block);
	return record->size;
}

void guards__free(void *block, struct caller caller, __u32 flags)
{
	struct guard_record *record = pool__find(block);
	int saved_errno = errno;

	guards__size_of(block);
	if (!guard_record__turn(record, RECORD_LIVE, RECORD_BUSY)) {
		if (record->state == RECORD_CHECKED) /* The process is exiting. */
			return;
		give_up(COMPLAINT_BAD_FREE, block);
	}
	check_margins(record);
	note_call(&record->freed, caller);
	record->flags |= GUARDED_FREED | flags;
	pool__give_back(record);
	errno = saved_errno;
}

/* Many blocks are never freed. A service is spared this: its exit should stay a clean one. */
static __attribute__((destructor)) void check_the_rest(void)
{
	struct guard_record *records = (struct guard_record *)pool.records;

	for (u64 i = 0; lead.rate == FULL_RATE && i < pool__nr_records(); i++) {
		if (guard_record__turn(&records[i], RECORD_LIVE, RECORD_CHECKED))
			check_margins(&records[i]);
	}
}
