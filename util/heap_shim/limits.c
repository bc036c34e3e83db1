// SPDX-License-Identifier: GPL-2.0-only
/* The calls with which a program sets limits that the log or the guards would run into. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "heap_shim/guards.h"

/* With fixed arguments, which are passed on whether they mean anything or not. */
typedef long variadic_fn(long, long, long, long, long, long, long);

static struct {
	variadic_fn *prctl, *syscall;
	typeof(mlockall) *mlockall;
	typeof(dlopen) *dlopen;
} real;

void limits__start(void)
{
	real.prctl = (variadic_fn *)dlsym(RTLD_NEXT, "prctl");
	real.syscall = (variadic_fn *)dlsym(RTLD_NEXT, "syscall");
	real.mlockall = (typeof(real.mlockall))dlsym(RTLD_NEXT, "mlockall");
	real.dlopen = (typeof(real.dlopen))dlsym(RTLD_NEXT, "dlopen");
}

/* Seccomp's strict mode takes the counter away too. */
static bool forbids_counter(int option, long value)
{
	return (option == PR_SET_TSC && value == PR_TSC_SIGSEGV) ||
	       (option == PR_SET_SECCOMP && value == SECCOMP_MODE_STRICT);
}

EXPORTED variadic_fn own_prctl __asm__("prctl"), own_syscall __asm__("syscall");

long own_prctl(long option, long a, long b, long c, long d, long e, long f)
{
	if (!real.prctl)
		limits__start();
	if (forbids_counter((int)option, a))
		log__stop_counting();
	if ((int)option == PR_SET_SECCOMP)
		pool__stop();
	return real.prctl(option, a, b, c, d, e, f);
}

long own_syscall(long nr, long a, long b, long c, long d, long e, long f)
{
	if (!real.syscall)
		limits__start();
	if ((nr == SYS_seccomp && (int)a == SECCOMP_SET_MODE_STRICT) ||
	    (nr == SYS_prctl && forbids_counter((int)a, b)))
		log__stop_counting();
	if ((nr == SYS_seccomp && (unsigned int)a <= SECCOMP_SET_MODE_FILTER) ||
	    (nr == SYS_prctl && (int)a == PR_SET_SECCOMP))
		pool__stop();
	return real.syscall(nr, a, b, c, d, e, f);
}

/*
 * A library that is bound deeply calls the real free(), even for what strdup() has given it. This
 * must end in a jump, since the loader takes its search path from the caller.
 */
EXPORTED void *dlopen(const char *file, int mode)
{
	if (!real.dlopen)
		limits__start();
	if ((mode & RTLD_DEEPBIND) && guards__are_on() && pool__stop())
		complain("no more blocks are guarded: a library is opened with RTLD_DEEPBIND");
	return real.dlopen(file, mode);
}

/* Returns the size of all the mappings but our own, or 0. Locks them unless @flags is -1. */
static size_t lock_the_programs(int flags)
{
	int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC), column = 0;
	__u64 range[2] = {};
	size_t total = 0;
	char text[256];
	ssize_t got;

	while ((got = read(maps, text, sizeof(text))) > 0) {
		for (const char *at = text; at < text + got; at++) {
			if (*at == '-' || *at == ' ')
				column++;
			else if (column < 2)
				range[column] = range[column] << 4 |
						(*at <= '9' ? *at - '0' : *at - 'a' + 10);
			if (*at != '\n')
				continue;
			if ((!shim.log || range[0] - shim.log >= sizeof(struct free_log)) &&
			    !pool__owns(range[0])) {
				total += range[1] - range[0];
				if (flags >= 0)
					syscall(SYS_mlock2, range[0], range[1] - range[0], flags);
			}
			range[0] = range[1] = column = 0;
		}
	}
	close(maps);
	return total;
}

/* The kernel would count the log against RLIMIT_MEMLOCK, which is usually less than its size. */
EXPORTED int mlockall(int flags)
{
	/* Or all of the pool's tables would be faulted in. */
	int lazily = guards__are_on() && (flags & MCL_CURRENT) ? MCL_ONFAULT : 0;
	struct rlimit limit;
	size_t total;

	if (!real.mlockall)
		limits__start();
	pool__stop();
	if (!real.mlockall(flags | lazily)) {
		if (shim.log)
			munlock((void *)shim.log, sizeof(struct free_log));
		if (!lazily)
			return 0;
	} else if (errno != ENOMEM || (!shim.log && !lazily)) {
		return -1;
	} else {
		total = lock_the_programs(-1);
		if (!total || getrlimit(RLIMIT_MEMLOCK, &limit) || total > limit.rlim_cur) {
			errno = ENOMEM;
			return -1;
		}
	}
	lock_the_programs(flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
	return flags & MCL_FUTURE ? real.mlockall(flags & ~MCL_CURRENT) : 0;
}
