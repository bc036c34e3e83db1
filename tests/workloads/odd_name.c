// Takes one of six awkward thread names, then writes to address 0x1234.
// Usage: odd_name K (0 quote, 1 backslash, 2 newline, 3 ESC, 4 non-UTF-8, 5 cut UTF-8).
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const char *names[] = { "a\"b", "a\\qb", "a\nb", "a\033[0mb", "a\xff\xfez", "обработчик" };
	if (argc != 2 || (unsigned)atoi(argv[1]) > 5)
		return 2;
	prctl(PR_SET_NAME, names[atoi(argv[1])]);
	*(volatile char *)0x1234 = 1;
}
