// SPDX-License-Identifier: GPL-2.0-only
#include "case.h"
#include "shared.h"

extern const struct test_case first_case[] __asm__("__start_cases");
extern const struct test_case end_of_cases[] __asm__("__stop_cases");

void *hide(const void *pointer)
{
	return (void *)pointer;
}

long number(long value)
{
	return value;
}

/* This unit has the library's layout of a job, and modules.c the other. */
long job_weight(struct job *job)
{
	return job->owner->id;
}

int main(int argc, char **argv)
{
	for (const struct test_case *c = first_case; argc > 1 && c < end_of_cases; c++) {
		if (!strcmp(argv[1], "--list"))
			printf("%s\t%s\t%s\n", c->name, c->kind, c->says);
		if (!strcmp(argv[1], c->name))
			return c->run() == 42;
	}
	return 0;
}
