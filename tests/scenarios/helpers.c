// SPDX-License-Identifier: GPL-2.0-only
/* Workloads for tests that look at more than the cause. */
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/timex.h>
#include "scenario.h"

#define RW (PROT_READ | PROT_WRITE)

static long number(int index)
{
	return strtol(arguments[index], NULL, 0);
}

static void *crash_on_go(void *arg)
{
	await_go();
	return (char *)arg + peek((void *)0x1234);
}

/* GO */
HELPER(crash_when_told)
{
	hide(crash_on_go(NULL));
}

/* GO: an old child, a new child and then an old thread crash. */
HELPER(family)
{
	pid_t old = fork();
	pthread_t thread;

	if (!old)
		crash_on_go(NULL);
	pthread_create(&thread, NULL, (void *(*)(void *))hide((void *)pause), NULL);
	await_go();
	if (!fork())
		peek((void *)0x5678);
	while (wait(NULL) > 0)
		;
	catch_signal(SIGUSR1, (void (*)(int))hide((void *)poke), 0);
	pthread_kill(thread, SIGUSR1);
	pause();
}

HELPER(sleep_then_crash)
{
	usleep(400000);
	usleep(50000);
	peek(NULL);
}

static void *exec_self(void *arg)
{
	execl("/proc/self/exe", "scenarios", "null_in_memcpy", NULL);
	return arg;
}

HELPER(exec_from_thread)
{
	in_thread(exec_self, NULL);
}

HELPER(crash_in_vfork)
{
	/* NOLINTBEGIN(clang-analyzer-*fork): a crash in the shared address space is the point */
	if (!vfork()) {
		peek(NULL);
		_exit(0);
	}
	/* NOLINTEND(clang-analyzer-*fork) */
}

/* COUNT mappings that cannot merge, and then a use after unmap among them. */
HELPER(many_mappings)
{
	long count = number(0);
	char *p = map_pages(count, RW);

	for (long i = 0; i < count; i += 2)
		mprotect(p + i * PAGE, PAGE, PROT_READ);
	p += (count / 2 | 1) * PAGE;
	poke(p);
	munmap(p, PAGE);
	peek(p);
}

/* COUNT */
/* The last second's lives are remembered, so a steady pace makes for a steady size. */
HELPER(short_lives)
{
	for (long i = number(0); i; i--) {
		if (!fork())
			_exit(0);
		wait(NULL);
		usleep(500);
	}
}

static sigjmp_buf recovery;

static void recover(int signo)
{
	siglongjmp(recovery, signo);
}

/* faults|signals|mprotect, for SECONDS */
HELPER(flood)
{
	char *page = map_pages(1, RW);

	catch_signal(SIGSEGV, recover, 0);
	alarm(number(1));
	for (;;) {
		if (arguments[0][0] == 'f') {
			poke(page);
			madvise(page, PAGE, MADV_DONTNEED);
		} else if (arguments[0][0] == 'm') {
			mprotect(page, PAGE, PROT_READ);
			mprotect(page, PAGE, RW);
		} else if (!sigsetjmp(recovery, 1)) {
			peek(NULL);
		}
	}
}

/* Two processes with one pid, which each touch their own address. Needs a pid namespace. */
HELPER(reuse_pid)
{
	for (long round = 1; round <= 2; round++) {
		FILE *last = fopen("/proc/sys/kernel/ns_last_pid", "w");

		if (!last || fputs("500", last) < 0 || fclose(last))
			exit(77);
		if (!fork()) {
			char *p = mmap((void *)(round << 32), PAGE, RW,
				       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

			poke(p);
			munmap(p, PAGE);
			peek((void *)(1L << 32));
		}
		wait(NULL);
	}
}

/* DEPTH: one bug, at any depth of recursion. */
static KEEP long recurse(long depth)
{
	return depth ? (long)hide((void *)recurse(depth - 1)) : (long)hide((void *)peek(NULL));
}

HELPER(crash_at_depth)
{
	hide((void *)recurse(number(0)));
}

HELPER(other_abort)
{
	hide(arguments);
	abort();
}

/* NAME: crashes in generated code that keeps a frame pointer, and that its perf map calls NAME. */
HELPER(jit)
{
	/* push rbp; mov rbp, rsp; push rax; mov al, [0] */
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0x50, 0x8a,
					      0x04, 0x25, 0,	0,    0,    0 };
	char *page = memcpy(map_pages(1, RW | PROT_EXEC), code, sizeof(code)), path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = arguments[0] ? fopen(path, "w") : NULL;
	if (map) {
		fprintf(map, "%lx 40 outdated\n%lx %zx %s\n", (long)page, (long)page, sizeof(code),
			arguments[0]);
		fclose(map);
	}
	((void (*)(void))page)();
	hide(NULL);
}

/* Has a secret on its stack and in its heap. */
HELPER(keep_secret)
{
	char on_stack[64], *on_heap = malloc(64);

	for (int i = 0; i < 64; i++)
		on_stack[i] = on_heap[i] = "SECRET-"[i % 7];
	munmap(map_pages(1, RW), PAGE);
	__asm__ volatile("movb $0, 0" : : "r"(on_stack), "r"(on_heap) : "memory");
	free(on_heap);
}

static char *shared_page;

/* The kernel names a thread's system call only once that thread has left its CPU. */
static void await_sleep_of_main(void)
{
	for (long call = -1; call != SYS_futex; usleep(1000)) {
		FILE *file = fopen("/proc/self/syscall", "r");
		char line[32] = "";

		call = fgets(line, sizeof(line), file) ? strtol(line, NULL, 10) : -1;
		fclose(file);
	}
}

static void *touch_and_unmap(void *arg)
{
	await_sleep_of_main();
	usleep(100000);
	poke(shared_page);
	munmap(shared_page, PAGE);
	return arg;
}

/* Another thread uses and unmaps a page while this one waits. */
HELPER(unmapped_while_asleep)
{
	shared_page = map_alone(1, RW);
	in_thread(touch_and_unmap, NULL);
	peek(shared_page);
}

/* A fault signal that no instruction raised, after a real fault has left its marks. */
HELPER(forged_fault)
{
	siginfo_t info = { .si_signo = SIGSEGV, .si_code = SEGV_MAPERR, .si_addr = (void *)0x10 };

	catch_signal(SIGSEGV, recover, SA_RESETHAND);
	if (!sigsetjmp(recovery, 1))
		peek((void *)0x20);
	syscall(SYS_rt_sigqueueinfo, getpid(), SIGSEGV, &info);
}

/* SECONDS. Only for a guest. */
HELPER(set_tai_offset)
{
	exit(adjtimex(&(struct timex){ .modes = ADJ_TAI, .constant = number(0) }) < 0);
}

/* GO: uses and unmaps a page at once, and reads it when told. */
HELPER(stale_read_when_told)
{
	char *page = map_alone(1, RW);

	poke(page);
	munmap(page, PAGE);
	close(creat("unmapped", 0600));
	await_go();
	peek(page);
}

/* GO COMMAND…: runs it, and prints whether it was ever seen stopped. */
HELPER(watch_for_stops)
{
	pid_t child = fork();
	int status = 0;

	if (!child) {
		await_go();
		execv(arguments[1], arguments + 1);
		_exit(127);
	}
	while (waitpid(child, &status, WUNTRACED) > 0 && WIFSTOPPED(status))
		puts("stopped");
	puts("ended");
}

static void await_end_of_input(void)
{
	while (getchar() != EOF)
		;
}

static void *park_thread(void *arg)
{
	pause();
	return arg;
}

static void park_process(int busy)
{
	catch_signal(SIGSEGV, recover, 0);
	for (int i = 0; busy && i < 20; i++)
		munmap(map_pages(1, RW), PAGE);
	if (busy && !sigsetjmp(recovery, 1))
		peek(NULL);
	await_end_of_input();
	_exit(0);
}

/* threads|processes|busy COUNT: prints a line, waits for one, starts them, and prints another. */
HELPER(park)
{
	pthread_attr_t small;
	pthread_t thread;

	setvbuf(stdout, NULL, _IONBF, 0);
	puts("ready");
	getchar();
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 16 * PAGE);
	for (long i = number(1); i; i--) {
		if (arguments[0][0] == 't')
			pthread_create(&thread, &small, park_thread, NULL);
		else if (!fork())
			park_process(arguments[0][0] == 'b');
	}
	sleep(1);
	puts("parked");
	await_end_of_input();
}
