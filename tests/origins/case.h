/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Crashes whose cause lies in where the bad value came from, each beside the look-alikes that must
 * not get that cause. `origins NAME` runs one. `origins --list` prints their names, their kinds and
 * a pattern for the summary, with tabs between.
 */
#ifndef SEGVMON_TESTS_ORIGINS_CASE_H
#define SEGVMON_TESTS_ORIGINS_CASE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define KEEP __attribute__((noinline, disable_tail_calls))
#else
#define KEEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

struct test_case {
	const char *name, *kind, *says;
	long (*run)(void);
};

#define CASE(name, kind, says)                                                                     \
	static KEEP long name(void);                                                               \
	static const struct test_case name##_entry                                                 \
		__attribute__((used, section("cases"), aligned(8))) = { #name, kind, says, name }; \
	static KEEP long name(void)

#ifdef __cplusplus
extern "C" {
#endif

/* These are in another file, where the optimiser cannot see through them. */
void *hide(const void *pointer);
long number(long value);

#ifdef __cplusplus
}
#endif

#endif
