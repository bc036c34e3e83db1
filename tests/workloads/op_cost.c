/*
 * Prints what one operation costs, in ns: a page fault, a trivial system call, an mmap+munmap pair,
 * a handled SIGSEGV, a pair of mprotects, a thread's life, a child's, one that also runs exec, or
 * a malloc and a free.
 * Each line of input gets one figure: the median of the short batches that fit in 20 ms.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, PER_BATCH = 256, MAX_BATCHES = 20000, RUN_NS = 20000000 };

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

static void op_protect(int i)
{
	mprotect(pages + i * PAGE, PAGE, PROT_READ);
	mprotect(pages + i * PAGE, PAGE, PROT_READ | PROT_WRITE);
}

static void *nothing(void *arg)
{
	return arg;
}

static void op_thread(int i)
{
	pthread_t t;
	pthread_create(&t, NULL, nothing, &i);
	pthread_join(t, NULL);
}

static void op_fork(int i)
{
	if (!fork())
		_exit(0);
	wait(&i);
}

static void op_exec(int i)
{
	if (!fork())
		_exit(execl("/bin/true", "true", NULL));
	wait(&i);
}

static void op_malloc(int i)
{
	void *volatile block = malloc(32 + i % 8 * 16);
	free(block);
}

static int ascending(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static const struct op {
	const char *name;
	void (*run)(int);
	int per_batch;
} ops[] = { { "fault", op_fault, PER_BATCH },
	    { "syscall", op_syscall, PER_BATCH },
	    { "map", op_map, PER_BATCH },
	    { "signal", op_signal, PER_BATCH },
	    { "protect", op_protect, PER_BATCH },
	    { "thread", op_thread, 16 },
	    { "fork", op_fork, 8 },
	    { "exec", op_exec, 4 },
	    { "malloc", op_malloc, PER_BATCH },
	    {} };

static double measure(const struct op *op)
{
	static double cost[MAX_BATCHES];
	int n = 0;

	for (double end = now() + RUN_NS; n < MAX_BATCHES && now() < end; n++) {
		madvise(pages, PER_BATCH * PAGE, MADV_DONTNEED);
		double start = now();

		for (int i = 0; i < op->per_batch; i++)
			op->run(i);
		cost[n] = (now() - start) / op->per_batch;
	}
	qsort(cost, n, sizeof(*cost), ascending);
	return cost[n / 2];
}

int main(int argc, char **argv)
{
	const struct op *op = ops;
	cpu_set_t one_cpu;

	while (op->name && (argc < 2 || strcmp(op->name, argv[1]) != 0))
		op++;
	if (!op->name) {
		fputs("usage: op_cost fault|syscall|map|signal|protect|thread|fork|exec|malloc\n",
		      stderr);
		return 2;
	}
	/* Waking another CPU would cost more than what is measured. */
	CPU_ZERO(&one_cpu);
	CPU_SET(sched_getcpu(), &one_cpu);
	if (op->per_batch < PER_BATCH)
		sched_setaffinity(0, sizeof(one_cpu), &one_cpu);
	signal(SIGSEGV, on_segv);
	pages = map_pages(PER_BATCH);
	for (char line[16]; fgets(line, sizeof(line), stdin); fflush(stdout))
		printf("%.1f\n", measure(op));
	return 0;
}
