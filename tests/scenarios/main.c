// SPDX-License-Identifier: GPL-2.0-only
#include <sys/resource.h>
#include "scenario.h"

extern const struct scenario first_scenario[] __asm__("__start_scenarios");
extern const struct scenario end_of_scenarios[] __asm__("__stop_scenarios");

char **arguments;

void *hide_address(uintptr_t address)
{
	return (void *)address;
}

long peek(const void *address)
{
	return *(const volatile char *)address;
}

void poke(void *address)
{
	*(volatile char *)address = 1;
}

char *map_pages(long nr, int prot)
{
	return mmap(NULL, nr * PAGE, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

char *map_alone(long nr, int prot)
{
	static long next = 0x300000000000;

	next += 1L << 32;
	return mmap((void *)next, nr * PAGE, prot,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
}

void in_thread(void *(*run)(void *), void *arg)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, arg) || pthread_join(thread, NULL))
		exit(2);
}

void catch_signal(int signo, void (*handler)(int), int flags)
{
	sigaction(signo, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, NULL);
}

void use_altstack(void)
{
	sigaltstack(&(stack_t){ .ss_sp = map_pages(16, PROT_READ | PROT_WRITE),
				.ss_size = 16 * PAGE },
		    NULL);
}

int temporary_file(long size)
{
	int fd = memfd_create("scenario", 0);

	if (ftruncate(fd, size))
		exit(2);
	return fd;
}

void await_go(void)
{
	while (arguments[0] && access(arguments[0], F_OK))
		usleep(10000);
}

int main(int argc, char **argv)
{
	setrlimit(RLIMIT_STACK, &(struct rlimit){ 8 << 20, 8 << 20 });
	arguments = argv + 2;
	for (const struct scenario *s = first_scenario; argc > 1 && s < end_of_scenarios; s++) {
		if (!strcmp(argv[1], "--list") && strcmp(s->cause, "-") != 0)
			printf("%s %s %s\n", s->name, s->cause, s->culprit);
		if (!strcmp(argv[1], s->name)) {
			s->run();
			return 0;
		}
	}
	return argc > 1 && !strcmp(argv[1], "--list") ? 0 : 2;
}
