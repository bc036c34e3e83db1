// SPDX-License-Identifier: GPL-2.0-only
/* The program in this folder's recording. Each case crashes in a child of its own name. */
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define noinline __attribute__((noipa))

struct account {
	long id, balance;
};

static struct account *volatile nobody;
static volatile int zero;

static char *new_page(void)
{
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*(volatile char *)page = 1;
	return page;
}

static noinline void null_member(void)
{
	nobody->balance = 1;
}

static noinline void *release(void *page)
{
	munmap(page, 4096);
	return NULL;
}

static noinline void unmapped(void)
{
	char *page = new_page();
	pthread_t thread;

	pthread_create(&thread, NULL, release, page);
	pthread_join(thread, NULL);
	*(volatile char *)page = 2;
}

static noinline void read_only(void)
{
	char *page = new_page();

	mprotect(page, 4096, PROT_READ);
	*(volatile char *)page = 2;
}

static noinline void assertion(void)
{
	assert(zero == 1);
}

static noinline void plain_abort(void)
{
	abort();
}

static noinline int descend(int depth)
{
	volatile int frame[256];

	frame[0] = depth;
	return descend(depth + 1) + frame[0];
}

static noinline void overflow(void)
{
	descend(0);
}

static noinline void leave(int signo)
{
	_exit(signo);
}

static noinline void handler_exits(void)
{
	signal(SIGSEGV, leave);
	nobody->id = 1;
}

static noinline void division(void)
{
	zero = 7 / zero;
}

static noinline void trap(void)
{
	__builtin_trap();
}

static noinline void killed(void)
{
	pid_t victim = getpid();

	if (!fork()) {
		prctl(PR_SET_NAME, "killer");
		usleep(200000);
		kill(victim, SIGSEGV);
		_exit(0);
	}
	pause();
}

#define CASE(function)              \
	{                           \
#function, function \
	}

int main(void)
{
	static const struct {
		const char *name;
		void (*crash)(void);
	} cases[] = {
		CASE(null_member), CASE(unmapped), CASE(read_only),	CASE(assertion),
		CASE(plain_abort), CASE(overflow), CASE(handler_exits), CASE(division),
		CASE(trap),	   CASE(killed),
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		if (!fork()) {
			prctl(PR_SET_NAME, cases[i].name);
			cases[i].crash();
			_exit(0);
		}
		wait(NULL);
	}
	return 0;
}
