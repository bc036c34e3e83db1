// SPDX-License-Identifier: GPL-2.0-only
/* Writes the log of frees. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "arch/ticks.h"
#include "heap_shim/shim.h"

#define SMALLEST_PAGE_MASK (4 * 1024ULL - 1)
#define HUGE_ALIGN	   (2ULL << 20)
/* The kernel keeps at least twice this clear of other mappings, below the first stack. */
#define FIRST_STACK_REACH (64ULL << 20)
#define DESCRIPTOR_WORDS  288
#define RUN_LENGTH	  16
/* A thread gets a deep stack this often, and may save up for many. */
#define NS_PER_DEEP_STACK 8192ULL
#define MAX_DEEP_CREDIT	  (DEEP_STACKS * NS_PER_DEEP_STACK)
/* In a flood of frees few would get one anyway, so each that went without puts the next off. */
#define NS_PER_REFUSAL 512
#define MAX_REFUSALS   256
#define NS_OF_A_PAUSE  32768
#define MAX_ABOVE_SELF (64 * 1024ULL)

struct shim_state shim;

static __u64 first_stack_end;
static bool has_scrambled_links;
/* Without the counter there is only the kernel's tick, and that has no clock for TAI. */
static bool is_coarse;
static time_t tai_offset;

/* Without "used", clang drops the members that only the BPF programs read. */
static __thread __attribute__((used, tls_model("initial-exec"))) struct {
	struct shim_locals shared;
	/* The clock costs more than the rest of a free, so frees close in time share a reading. */
	__u64 ticks, tai;
	__u32 tid;
	__u32 next_entry; /* of the run that it has taken from the ring */
	__u64 stack_low, stack_high;
	__u64 deep_spent; /* the time up to which it has had its deep stacks */
	__u64 nr_refusals; /* since the last of those */
} self = { { SHIM_MAGIC, (__u64)&shim } };

void log__start(__u64 flags)
{
	char *start = mmap(NULL, sizeof(struct free_log) + HUGE_ALIGN, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	/* Looked up and not linked, so that musl's loader takes this library too. */
	void *const *stack_end = dlsym(RTLD_NEXT, "__libc_stack_end");
	size_t skip = -(__u64)start % HUGE_ALIGN;

	shim.flags = flags;
	if (start == MAP_FAILED)
		return;
	first_stack_end = stack_end ? (__u64)*stack_end : 0;
	/* Both came with glibc 2.32. */
	has_scrambled_links = dlsym(RTLD_NEXT, "__libc_single_threaded");
	munmap(start, skip);
	start += skip;
	munmap(start + sizeof(struct free_log), HUGE_ALIGN - skip);
	/* A process that frees little stays within the first, small pages. */
	madvise(start + HUGE_ALIGN, sizeof(struct free_log) - HUGE_ALIGN, MADV_HUGEPAGE);
	madvise(start, sizeof(struct free_log), MADV_DONTDUMP);
	shim.flags |= FREE_LOG_KEPT;
	shim.log = (__u64)start;
}

void log__stop(void)
{
	munmap((void *)shim.log, sizeof(struct free_log));
	shim.flags &= ~FREE_LOG_KEPT;
	shim.log = 0;
}

/*
 * A thread's descriptor lies at the top of its stack, and holds that stack's address and size.
 * pthread_getattr_np() would tell too, but it allocates, locks and makes a system call.
 */
static void find_own_stack(void)
{
	const __u64 *word = (const __u64 *)pthread_self(), descriptor = (__u64)word;

	self.stack_high = first_stack_end;
	self.stack_low = self.stack_high - FIRST_STACK_REACH;
	for (int i = 0; i < DESCRIPTOR_WORDS && ((__u64)(word + 1) & SMALLEST_PAGE_MASK);
	     i++, word++) {
		__u64 start = word[0], end = start + word[1];

		if (start && !(start & SMALLEST_PAGE_MASK) && start < descriptor &&
		    end > (__u64)word && end - descriptor < MAX_ABOVE_SELF) {
			self.stack_low = start;
			self.stack_high = descriptor;
			return;
		}
	}
}

void log__stop_counting(void)
{
	struct timespec utc, tai;

	if (is_coarse || clock_gettime(CLOCK_REALTIME, &utc) || clock_gettime(CLOCK_TAI, &tai))
		return;
	tai_offset = tai.tv_sec - utc.tv_sec - (tai.tv_nsec < utc.tv_nsec);
	is_coarse = true;
}

static __attribute__((noinline)) void look_at_the_clock(__u64 ticks)
{
	int saved_errno = errno;
	__u64 before = self.tai;
	struct timespec now;
	clockid_t own_clock;

	self.ticks = ticks;
	if (!clock_gettime(is_coarse ? CLOCK_REALTIME_COARSE : CLOCK_TAI, &now))
		self.tai = (now.tv_sec + tai_offset) * 1000000000ULL + now.tv_nsec;
	/* A pause ends a flood. */
	if (self.tai - before > NS_OF_A_PAUSE) {
		self.deep_spent = MIN(self.deep_spent, before + NS_PER_DEEP_STACK);
		self.nr_refusals = 0;
	}
	/* That clock's number is made of the thread's id, which a fork may have changed. */
	if (!pthread_getcpuclockid(pthread_self(), &own_clock))
		self.tid = ~(own_clock >> 3);
	if (!self.stack_high)
		find_own_stack();
	errno = saved_errno;
}

/* A fiber's stack may end with this page. */
static __u64 readable_above(__u64 sp)
{
	if (sp >= self.stack_low && sp < self.stack_high)
		return self.stack_high - sp;
	return -sp & SMALLEST_PAGE_MASK;
}

/* Not memcpy(), which a sanitizer or the program may have replaced. */
static inline __attribute__((always_inline)) __u16 copy_stack(__u8 *to, __u64 sp, __u64 readable,
							      const __u64 size)
{
	typedef char piece __attribute__((vector_size(16), aligned(8), may_alias));
	const piece *from = (const piece *)sp;
	__u64 nr = readable / sizeof(piece);

	if (nr < size / sizeof(piece)) {
		for (__u64 i = 0; i < nr; i++)
			((piece *)to)[i] = from[i];
		return nr * sizeof(piece);
	}
#pragma GCC unroll 16
	for (__u64 i = 0; i < size / sizeof(piece); i++)
		((piece *)to)[i] = from[i];
	return size;
}

/* Returns its serial number. */
static __attribute__((noinline)) __u64 copy_deep_stack(__u64 sp, __u64 readable)
{
	static __u64 last_serial;
	__u64 serial = __atomic_add_fetch(&last_serial, 1, __ATOMIC_RELAXED);
	struct deep_stack *deep = &((struct free_log *)shim.log)->deep_stacks[serial % DEEP_STACKS];
	volatile __u64 *owner = &deep->serial;

	self.deep_spent = MAX(self.deep_spent, self.tai - MAX_DEEP_CREDIT) + NS_PER_DEEP_STACK +
			  MIN(self.nr_refusals, MAX_REFUSALS) * NS_PER_REFUSAL;
	self.nr_refusals = 0;
	*owner = ~serial;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	deep->size = copy_stack(deep->bytes, sp, readable, DEEP_STACK);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	*owner = *owner == ~serial ? serial : 0;
	return serial;
}

static void note_stack(struct free_entry *entry, __u64 sp)
{
	__u64 readable = readable_above(sp);

	entry->stack_size = copy_stack(entry->stack, sp, readable, LOGGED_STACK);
	entry->serial = 0;
	if (self.deep_spent >= self.tai)
		self.nr_refusals++;
	else if (readable > LOGGED_STACK)
		entry->serial = copy_deep_stack(sp + LOGGED_STACK, readable - LOGGED_STACK);
}

static __u64 check_word_of(const __u64 *block)
{
	if (!(shim.flags & FREE_LOG_OTHER_ALLOCATOR))
		return header_of(block);
	return block[(__u64)block % BLOCK_ALIGN ? 0 : 1];
}

static __u64 take_entry(void)
{
	static __u32 next_run;

	if (self.next_entry % RUN_LENGTH == 0)
		self.next_entry = __atomic_fetch_add(&next_run, RUN_LENGTH, __ATOMIC_RELAXED);
	return self.next_entry++ % LOG_ENTRIES;
}

static inline void forget_in_slots(__u64 first, __u64 nr, __u64 start, __u64 end)
{
	__u64 *tags = ((struct free_log *)shim.log)->tags + first, least = start + BLOCK_ALIGN / 2;

	for (__u64 i = 0; i < nr; i++) {
		if ((tags[i] & TAG_ADDRESS_MASK) - least < end - least)
			tags[i] = 0;
	}
}

void log__forget_within(__u64 start, __u64 end)
{
	if (end - start > LOG_SLOTS * BLOCK_ALIGN) {
		forget_in_slots(0, LOG_SLOTS, start, end);
		return;
	}
	/* Slots are neighbours up to the end of the stripe, or of the table. */
	for (__u64 at = start + BLOCK_ALIGN, nr; at < end; at += nr * BLOCK_ALIGN) {
		__u64 slot = log_slot_of(at), stripe_end = ((at >> LOG_STRIPE_SHIFT) + 1)
							   << LOG_STRIPE_SHIFT;

		nr = MIN(howmany(MIN(end, stripe_end) - at, BLOCK_ALIGN), LOG_SLOTS - slot);
		forget_in_slots(slot, nr, start, end);
	}
}

static void note_entry(enum noted_free nr, const struct free_entry *entry, __u16 flag)
{
	shim.noted[nr] = *entry;
	shim.noted[nr].flags |= flag;
}

void log__note_bad_link(__u64 tag, __u64 link)
{
	const struct free_entry *entry =
		&((struct free_log *)shim.log)->entries[tag >> TAG_ENTRY_SHIFT];

	if (!has_scrambled_links)
		return;
	/* Blocks that are freed later take the link over, and are innocent. */
	if (shim.noted[NOTED_LINK_WRITTEN].check_word == link ||
	    entry->address != (tag & TAG_ADDRESS_MASK))
		return;
	note_entry(NOTED_LINK_WRITTEN, entry, FREE_LINK_WRITTEN | FREE_REUSED);
	shim.noted[NOTED_LINK_WRITTEN].check_word = link;
}

struct moment log__moment(__u64 sp)
{
	look_at_the_clock(is_coarse ? 0 : read_ticks());
	return (struct moment){ self.tai, readable_above(sp), self.tid };
}

void log__note_free(void *block, __u64 ip, __u64 sp, __u64 fp, __u16 flags)
{
	struct free_log *log = (struct free_log *)shim.log;
	const __u64 address = (__u64)block;
	volatile __u64 *slot = &log->tags[log_slot_of(address)], *owner;
	struct free_entry *entry;
	__u64 ticks, tag, nr;

	self.shared.last_freed = address;
	/* No block is there. The real free will object in its own way. */
	if (address & ~(TAG_ADDRESS_MASK & -sizeof(__u64)))
		return;
	/* Both are often out of the cache, and can arrive while the counter is read. */
	__builtin_prefetch((void *)slot);
	__builtin_prefetch((__u64 *)block - 1);
	ticks = is_coarse ? 0 : read_ticks();
	if (!ticks || ticks - self.ticks > ticks_in_a_moment())
		look_at_the_clock(ticks);
	tag = *slot;
	nr = tag >> TAG_ENTRY_SHIFT;
	entry = &log->entries[nr];
	if ((tag & TAG_ADDRESS_MASK & ~TAG_REUSED) != address || entry->address != address)
		nr = take_entry();
	else if (!(tag & TAG_REUSED))
		note_entry(NOTED_FIRST_OF_TWO, entry, FREE_FIRST_OF_TWO);
	entry = &log->entries[nr];
	owner = &entry->address;
	*owner = address + 1;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	entry->check_word = check_word_of(block);
	entry->tai = self.tai;
	entry->ip = ip;
	entry->sp = sp;
	entry->fp = fp;
	entry->tid = self.tid;
	entry->flags = flags;
	note_stack(entry, sp);
	/* If the ring has brought another thread here meanwhile, the entry mixes the two. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	*owner = *owner == address + 1 ? address : 0;
	*slot = address | nr << TAG_ENTRY_SHIFT;
}
