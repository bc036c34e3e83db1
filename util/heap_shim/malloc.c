// SPDX-License-Identifier: GPL-2.0-only
/* C's allocation functions. Each tells the log, and leaves the work to the real one. */
#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <stdlib.h>

#include "heap_shim/shim.h"

#define EARLY_BYTES (16 * 1024UL)

#define FUNCTIONS(X) \
	X(malloc)    \
	X(calloc)    \
	X(realloc) X(free) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc)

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
	operators__start(real.free);
	if (!is_in_same_object(dlsym(RTLD_DEFAULT, "free"), shim__start))
		shim.flags = FREE_LOG_BYPASSED;
	else if (is_in_same_object(real.free, dlsym(RTLD_NEXT, "gnu_get_libc_version")))
		log__start(0);
	else if (is_in_same_object(real.free, dlsym(RTLD_NEXT, "mallctl")))
		log__start(FREE_LOG_OTHER_ALLOCATOR);
	else /* Its blocks may not even be readable. */
		shim.flags = FREE_LOG_OTHER_ALLOCATOR;
	/* The first call makes the message of a lookup that failed, and the second drops it. */
	while (dlerror())
		continue;
	is_ready = true;
	errno = saved_errno;
}

EXPORTED void *malloc(size_t size)
{
	return IS_READY() ? log__allocation(real.malloc(size)) : allocate_early(size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
	return IS_READY() ? log__allocation(real.calloc(nmemb, size)) :
			    allocate_early(nmemb * size);
}

EXPORTED void free(void *ptr)
{
	if (is_early(ptr) || !IS_READY())
		return;
	log__free(ptr, THIS_CALLER, 0);
	real.free(ptr);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
	void *block;

	if (is_early(ptr) || !IS_READY())
		return NULL;
	log__free(ptr, THIS_CALLER, FREE_BY_REALLOC);
	block = real.realloc(ptr, size);
	if (block == ptr || (!block && size))
		log__take_back(ptr);
	return log__allocation(block);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	int err = IS_READY() ? real.posix_memalign(memptr, alignment, size) : ENOMEM;

	if (!err)
		log__allocation(*memptr);
	return err;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
	return IS_READY() ? log__allocation(real.aligned_alloc(alignment, size)) : NULL;
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
	return IS_READY() ? log__allocation(real.memalign(alignment, size)) : NULL;
}

EXPORTED void *valloc(size_t size)
{
	return IS_READY() ? log__allocation(real.valloc(size)) : NULL;
}

EXPORTED void *pvalloc(size_t size)
{
	return IS_READY() ? log__allocation(real.pvalloc(size)) : NULL;
}

/* AddressSanitizer would refuse to start behind another library. A program's own options win. */
EXPORTED const char *__asan_default_options(void); /* NOLINT */

const char *__asan_default_options(void) /* NOLINT */
{
	return "verify_asan_link_order=0";
}
