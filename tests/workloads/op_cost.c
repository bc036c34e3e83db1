/* Prints what one page fault, one trivial system call, one mmap+munmap pair or one handled
 * SIGSEGV costs, in ns. Usage: op_cost fault|syscall|map|signal.
 * The figure is the 5th percentile of many short batches, which a busy neighbour barely moves. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, PER_BATCH = 256, MAX_BATCHES = 20000, RUN_NS = 1000000000 };

static char *pages;
static sigjmp_buf resume;
static int *volatile nowhere;

static double now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

static char *map_pages(size_t n)
{
	return mmap(NULL, n * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void on_segv(int sig)
{
	siglongjmp(resume, sig);
}
static void op_fault(int i)
{
	(void)*(volatile char *)(pages + (size_t)i * PAGE);
}
static void op_syscall(int i)
{
	syscall(SYS_getppid, i);
}
static void op_map(int i)
{
	munmap(map_pages(1 + i % 2), (1 + i % 2) * PAGE);
}
static void op_signal(int i)
{
	if (!sigsetjmp(resume, 1))
		*nowhere = i;
}
static int ascending(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

int main(int argc, char **argv)
{
	static double cost[MAX_BATCHES];
	const char *name = argc > 1 ? argv[1] : "";
	void (*op)(int) = !strcmp(name, "fault")   ? op_fault :
			  !strcmp(name, "syscall") ? op_syscall :
			  !strcmp(name, "map")	   ? op_map :
			  !strcmp(name, "signal")  ? op_signal :
						     NULL;
	int n = 0;

	if (!op) {
		fputs("usage: op_cost fault|syscall|map|signal\n", stderr);
		return 2;
	}
	signal(SIGSEGV, on_segv);
	pages = map_pages(PER_BATCH);
	for (double end = now() + RUN_NS; n < MAX_BATCHES && now() < end; n++) {
		madvise(pages, PER_BATCH * PAGE, MADV_DONTNEED);
		double start = now();

		for (int i = 0; i < PER_BATCH; i++)
			op(i);
		cost[n] = (now() - start) / PER_BATCH;
	}
	qsort(cost, n, sizeof(*cost), ascending);
	printf("%.1f\n", cost[n / 20]);
	return 0;
}
