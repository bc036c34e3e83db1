// SPDX-License-Identifier: GPL-2.0-only
/* confined HOW: sound programs that put limits on themselves, and then free. */
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static char *volatile block;

static long confine(const char *how)
{
	if (!strcmp(how, "strict"))
		return prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
	if (!strcmp(how, "strict_by_number"))
		return syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 0, NULL);
	if (!strcmp(how, "no_counter"))
		return prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
	if (!strcmp(how, "lock_too_much"))
		block = malloc(16 << 20);
	/* MADV_DONTNEED fails on a page that is locked. */
	return mlockall(MCL_CURRENT | MCL_FUTURE) ||
	       !madvise((void *)((long)&block & -sysconf(_SC_PAGESIZE)), 1, MADV_DONTNEED);
}

int main(int argc, char **argv)
{
	block = malloc(16);
	if (argc != 2 || confine(argv[1]))
		return 1;
	free(block);
	syscall(SYS_exit, 0);
}
