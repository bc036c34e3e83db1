// SPDX-License-Identifier: GPL-2.0-only
/* Memory that was taken away, and the look-alikes that must blame nobody. */
#include <dlfcn.h>
#include <sys/shm.h>
#include "scenario.h"

#define RW (PROT_READ | PROT_WRITE)

static char *used_pages(long nr)
{
	return memset(map_pages(nr, RW), 1, nr * PAGE);
}

SCENARIO(unmapped_untouched, "use_after_unmap", "munmap")
{
	char *p = map_pages(1, RW);

	munmap(p, PAGE);
	peek(p);
}

SCENARIO(unmapped_middle, "use_after_unmap", "munmap")
{
	char *p = used_pages(3);

	munmap(p + PAGE, PAGE);
	for (long i = 0;; i++)
		peek(p + i);
}

SCENARIO(freed_large_block, "use_after_unmap", "munmap")
{
	char *p = memset(hide(malloc(4 << 20)), 1, 4 << 20), *stale = hide(p);

	free(p);
	peek(stale + 100);
}

SCENARIO(heap_trimmed, "use_after_unmap", "brk")
{
	char *p = sbrk(64 * PAGE);

	poke(p + 40 * PAGE);
	sbrk(-64 * PAGE);
	poke(p + 40 * PAGE);
}

SCENARIO(shrunk_by_mremap, "use_after_unmap", "mremap")
{
	char *p = used_pages(8);

	mremap(p, 8 * PAGE, 2 * PAGE, 0);
	peek(p + 5 * PAGE);
}

SCENARIO(replaced_by_map_fixed, "use_after_unmap", "mmap")
{
	char *p = used_pages(4);

	hide(mmap(p, 4 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
	peek(p + PAGE);
}

SCENARIO(segment_detached, "use_after_unmap", "shmdt")
{
	int id = shmget(IPC_PRIVATE, 4 * PAGE, 0600);
	char *p = shmat(id, NULL, 0);

	shmctl(id, IPC_RMID, NULL);
	shmdt(p);
	peek(p + 2 * PAGE);
}

SCENARIO(unmapped_before_fork, "use_after_unmap", "munmap")
{
	char *p = used_pages(4);

	munmap(p, 4 * PAGE);
	if (!fork())
		peek(p + PAGE);
	wait(NULL);
}

SCENARIO(unmapped_long_ago, "use_after_unmap", "munmap")
{
	char *p = map_alone(4, RW);

	munmap(p, 4 * PAGE);
	for (int i = 0; i < 100; i++)
		munmap(used_pages(1), PAGE);
	peek(p);
}

SCENARIO(generated_code_unmapped, "use_after_unmap", "munmap")
{
	char *code = memset(map_pages(1, RW | PROT_EXEC), 0xc3, PAGE);

	((void (*)(void))code)();
	munmap(code, PAGE);
	((void (*)(void))code)();
	hide(code);
}

SCENARIO(large_buffer_reused, "use_after_unmap", "munmap")
{
	char *p = memset(map_alone(200, RW), 1, 200 * PAGE);

	munmap(p, 200 * PAGE);
	hide(mmap(p, 200 * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
		  0));
	poke(p + PAGE);
}

SCENARIO(failed_munmap_is_innocent, "write_readonly", "-")
{
	char *p = map_alone(2, PROT_READ);

	peek(p);
	munmap(p + 1, PAGE);
	poke(p);
}

SCENARIO(untouched_unmap_is_innocent, "write_readonly", "-")
{
	char *p = map_alone(4, RW);

	munmap(p, 4 * PAGE);
	poke(mmap(p, 4 * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
		  0));
}

SCENARIO(made_inaccessible, "protection_changed", "mprotect")
{
	char *p = used_pages(3);

	mprotect(p + PAGE, PAGE, PROT_NONE);
	peek(p + PAGE + 8);
}

SCENARIO(made_unexecutable, "protection_changed", "mprotect")
{
	char *code = memset(map_pages(1, RW | PROT_EXEC), 0xc3, PAGE);

	((void (*)(void))code)();
	mprotect(code, PAGE, RW);
	((void (*)(void))code)();
	hide(code);
}

SCENARIO(never_executable, "exec_nonexec", "-")
{
	char *code = memset(map_pages(1, RW), 0xc3, PAGE);

	mprotect(code, PAGE, PROT_READ);
	((void (*)(void))code)();
	hide(code);
}

SCENARIO(into_guard_page, "mapping_overrun", "-")
{
	char *p = map_pages(3, RW);

	mprotect(p + 2 * PAGE, PAGE, PROT_NONE);
	for (;; p++)
		poke(p);
}

SCENARIO(into_unmapped_guard, "mapping_overrun", "-")
{
	char *p = map_pages(3, RW);

	munmap(p + 2 * PAGE, PAGE);
	memset(hide(p), 1, (size_t)hide((void *)(2 * PAGE + 100)));
}

SCENARIO(before_the_start, "mapping_overrun", "-")
{
	for (char *p = map_alone(2, RW) + 100;; p--)
		poke(p);
}

SCENARIO(copy_off_the_end, "mapping_overrun", "-")
{
	memcpy(map_alone(64, RW), map_alone(16, RW), (size_t)hide((void *)(20 * PAGE)));
}

static void *const relocated[] = { &arguments };

SCENARIO(write_to_relro, "write_readonly", "-")
{
	poke(hide(relocated));
}

SCENARIO(write_to_code, "write_readonly", "-")
{
	poke(hide((void *)peek));
}

SCENARIO(mapped_past_the_end, "file_truncated", "-")
{
	peek((char *)mmap(NULL, 4 * PAGE, PROT_READ, MAP_SHARED, temporary_file(100), 0) +
	     2 * PAGE);
}

SCENARIO(dontfork_grandchild, "not_inherited", "madvise")
{
	char *p = used_pages(2);

	madvise(p, 2 * PAGE, MADV_DONTFORK);
	for (int generation = 1; generation <= 2 && !fork(); generation++) {
		if (generation == 2)
			peek(p + PAGE);
	}
	wait(NULL);
}

SCENARIO(dontfork_in_a_flood, "not_inherited", "madvise")
{
	char *p = used_pages(200);

	for (int i = 0; i < 200; i++)
		madvise(p + i * PAGE, PAGE, MADV_DONTFORK);
	for (int generation = 1; generation <= 2 && !fork(); generation++) {
		if (generation == 2)
			peek(p + 180 * PAGE);
	}
	wait(NULL);
}

#ifndef STATIC
static void *load(const char *name, void **library)
{
	*library = dlopen("libm.so.6", RTLD_NOW);
	return dlsym(*library, name);
}

SCENARIO(data_of_unloaded_library, "unloaded_library", "munmap")
{
	void *library, *data = load("signgam", &library);

	dlclose(library);
	/* Far more changes than the kernel's ring holds. */
	for (int i = 0; i < 300; i++)
		munmap(map_alone(1, RW), PAGE);
	peek(data);
}
#endif
