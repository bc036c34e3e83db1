/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A program of crashes, each with the names that would be right for it. `--list` prints them:
 * the case, a tab, its expressions ("null" for none) with | between, a tab, and a part of its
 * summary.
 */
#ifndef SEGVMON_TESTS_NAMING_CASES_H
#define SEGVMON_TESTS_NAMING_CASES_H

#include <stdio.h>
#include <string.h>

#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

/* The compiler then knows nothing of the value, nor of what it points to. */
#define HIDE(value)                                             \
	({                                                      \
		__typeof__((value) + 0) hidden_ = (value);      \
		__asm__ volatile("" : "+r"(hidden_)::"memory"); \
		hidden_;                                        \
	})

static const char *wanted;
static volatile long sink;

static int is_case(const char *name, const char *expression, const char *summary)
{
	if (!strcmp(wanted, "--list"))
		printf("%s\t%s\t%s\n", name, expression, summary);
	return !strcmp(wanted, name);
}

#define CASE(name, expression, summary, ...)     \
	if (is_case(#name, expression, summary)) \
	sink = (long)name(__VA_ARGS__)

#endif
