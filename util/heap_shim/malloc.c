// SPDX-License-Identifier: GPL-2.0-only
/*
 * C's allocation functions. Unless its block is a guarded one, each tells the log and leaves the
 * work to the real one.
 */
#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "heap_shim/guards.h"

#define EARLY_BYTES (16 * 1024UL)

#define FUNCTIONS(X) \
	X(malloc)    \
	X(calloc)    \
	X(realloc)   \
	X(free)      \
	X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc) X(malloc_usable_size)

#define AS_POINTER(name) typeof(name) *name; /* NOLINT(bugprone-macro-parentheses) */
static struct {
	FUNCTIONS(AS_POINTER)
} real;

static bool is_ready;

/* False only while the start itself allocates. */
#define IS_READY() (__builtin_expect(is_ready, 1) || (shim__start(), is_ready))

/* What dlsym() allocates comes from here: a crash often depends on how the real heap lies. */
static _Alignas(BLOCK_ALIGN) char early[EARLY_BYTES];

static void *allocate_early(size_t size)
{
	static size_t used;
	char *block = early + used;

	if (size >= sizeof(early) - used)
		return NULL;
	used += (size + BLOCK_ALIGN) & -BLOCK_ALIGN;
	return block;
}

static bool is_early(const void *block)
{
	return (size_t)block - (size_t)early < sizeof(early);
}

bool is_in_same_object(const void *a, const void *b)
{
	Dl_info of_a, of_b;

	return dladdr(a, &of_a) && dladdr(b, &of_b) && of_a.dli_fbase == of_b.dli_fbase;
}

/* The loader, or another library's constructor, may allocate before this one has run. */
__attribute__((constructor)) void shim__start(void)
{
	static bool started;
	int saved_errno = errno;

	if (started)
		return;
	started = true;
#define AS_LOOKUP(name) real.name = (typeof(real.name))dlsym(RTLD_NEXT, #name);
	FUNCTIONS(AS_LOOKUP)
	limits__start();
	operators__start(real.free);
	if (!is_in_same_object(dlsym(RTLD_DEFAULT, "free"), shim__start))
		shim.flags = FREE_LOG_BYPASSED;
	else if (is_in_same_object(real.free, dlsym(RTLD_NEXT, "gnu_get_libc_version")))
		log__start(0);
	else if (is_in_same_object(real.free, dlsym(RTLD_NEXT, "mallctl")))
		log__start(FREE_LOG_OTHER_ALLOCATOR);
	else /* Its blocks may not even be readable. */
		shim.flags = FREE_LOG_OTHER_ALLOCATOR;
	guards__start();
	/* The first call makes the message of a lookup that failed, and the second drops it. */
	while (dlerror())
		continue;
	is_ready = true;
	errno = saved_errno;
}

/* With no log it is a tail call, which leaves no frame in a sanitizer's stacks. */
#define LOGGED(call, size) (shim.log ? log__allocation(call, size) : (call))

EXPORTED void *malloc(size_t size)
{
	return IS_READY() ? GUARDED(size) ?: LOGGED(real.malloc(size), size) : allocate_early(size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(nmemb, size, &total))
		total = -1;
	if (!IS_READY())
		return allocate_early(total);
	return GUARDED(total, .is_zeroed = true) ?: LOGGED(real.calloc(nmemb, size), total);
}

EXPORTED void free(void *ptr)
{
	if (is_early(ptr) || !IS_READY())
		return;
	if (guards__have(ptr)) {
		guards__free(ptr, THIS_CALLER, 0);
		return;
	}
	log__free(ptr, THIS_CALLER, 0);
	real.free(ptr);
}

EXPORTED size_t malloc_usable_size(void *ptr)
{
	if (is_early(ptr) || !IS_READY())
		return 0;
	return guards__have(ptr) ? guards__size_of(ptr) : real.malloc_usable_size(ptr);
}

/* Returns false if neither block is a guarded one. One that is always moves. */
static bool move_guarded(void **block, size_t size, struct caller caller)
{
	void *old = *block, *moved = NULL;
	bool is_guarded = guards__have(old), is_wanted = size || !old;
	size_t had = is_guarded ? guards__size_of(old) : 0;

	if (is_wanted)
		moved = guards__replace(old, size, caller);
	if (!moved && !is_guarded)
		return false;
	if (!moved && is_wanted)
		moved = log__allocation(real.malloc(size), size);
	*block = moved;
	if (!old || (!moved && is_wanted))
		return true;
	if (moved)
		memcpy(moved, old, MIN(is_guarded ? had : real.malloc_usable_size(old), size));
	if (is_guarded) {
		guards__free(old, caller, GUARDED_BY_REALLOC);
	} else {
		log__free(old, caller, FREE_BY_REALLOC);
		real.free(old);
	}
	return true;
}

EXPORTED void *realloc(void *ptr, size_t size)
{
	void *block = ptr;
	size_t had;

	if (is_early(ptr) || !IS_READY())
		return NULL;
	if (guards__are_on() && move_guarded(&block, size, THIS_CALLER))
		return block;
	if (!shim.log)
		return real.realloc(ptr, size);
	log__free(ptr, THIS_CALLER, FREE_BY_REALLOC);
	had = ptr && !(shim.flags & FREE_LOG_OTHER_ALLOCATOR) ? header_of(ptr) : 0;
	block = real.realloc(ptr, size);
	if (block != ptr && (block || !size))
		return log__allocation(block, size);
	log__take_back(ptr);
	/* Only over what it has grown by, or a block that grows by little would cost much. */
	had &= -BLOCK_ALIGN;
	if (block && had && size > had)
		log__forget_within((__u64)block + had - BLOCK_ALIGN, (__u64)block + size);
	return block;
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	void *block;
	int err;

	if (!IS_READY())
		return ENOMEM;
	block = alignment >= sizeof(void *) ? GUARDED(size, alignment) : NULL;
	if (block) {
		*memptr = block;
		return 0;
	}
	if (!shim.log)
		return real.posix_memalign(memptr, alignment, size);
	err = real.posix_memalign(memptr, alignment, size);
	if (!err)
		log__allocation(*memptr, size);
	return err;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
	return IS_READY() ? GUARDED(size, alignment) ?:
			    LOGGED(real.aligned_alloc(alignment, size), size) :
			    NULL;
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
	return IS_READY() ?
		       GUARDED(size, alignment) ?: LOGGED(real.memalign(alignment, size), size) :
		       NULL;
}

EXPORTED void *valloc(size_t size)
{
	return IS_READY() ? GUARDED(size, getpagesize()) ?: LOGGED(real.valloc(size), size) : NULL;
}

EXPORTED void *pvalloc(size_t size)
{
	return IS_READY() ? LOGGED(real.pvalloc(size), size) : NULL;
}

/* AddressSanitizer would refuse to start behind another library. A program's own options win. */
EXPORTED const char *__asan_default_options(void); /* NOLINT */

const char *__asan_default_options(void) /* NOLINT */
{
	return "verify_asan_link_order=0";
}
