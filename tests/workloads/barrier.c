// SPDX-License-Identifier: GPL-2.0-only
/*
 * barrier N [same]: handles N faults on a protected page, and then dies writing to 0x1234, or
 * with "same" to that page.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096

static char *page;

static void fix(int signo, siginfo_t *info, void *context)
{
	if (info->si_addr == page)
		mprotect(page, PAGE, PROT_READ | PROT_WRITE);
	else
		signal(signo, SIG_DFL);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = fix, .sa_flags = SA_SIGINFO },
		  NULL);
	for (long left = atol(argv[1]); left; left--) {
		mprotect(page, PAGE, PROT_READ);
		*(volatile char *)page = 1;
	}
	if (argc > 2) {
		signal(SIGSEGV, SIG_DFL);
		mprotect(page, PAGE, PROT_READ);
		*(volatile char *)page = 1;
	}
	*(volatile char *)0x1234 = 1;
}
