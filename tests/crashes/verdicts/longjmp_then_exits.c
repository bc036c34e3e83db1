// SPDX-License-Identifier: GPL-2.0-only
/* A probe faults on purpose, and the handler leaves by longjmp, so SIGSEGV stays blocked. The
 * program then exits from deeper in the stack than the handler was. Nothing is wrong. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

static jmp_buf probing;

KEEP void on_probe_fault(int sig)
{
	longjmp(probing, sig);
}
KEEP void touch_page(volatile char *page)
{
	*page = 1;
}
KEEP int is_writable(char *page)
{
	if (setjmp(probing))
		return 0;
	touch_page(page);
	return 1;
}
KEEP void report_and_exit(int writable)
{
	char report[8192];
	snprintf(report, sizeof(report), "%d pages are writable", writable);
	exit(atoi(report));
}

int main(void)
{
	struct sigaction sa = { .sa_handler = on_probe_fault };
	char *page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &sa, NULL);
	report_and_exit(is_writable(page));
	return 1;
}
