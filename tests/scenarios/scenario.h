/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Small ways to crash, all in one program: `scenarios NAME` runs one. Each states the
 * cause that it must get, and the call to be blamed or "-". `scenarios --list` prints those.
 */
#ifndef SEGVMON_TESTS_SCENARIOS_SCENARIO_H
#define SEGVMON_TESTS_SCENARIOS_SCENARIO_H

#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096L
#define KEEP __attribute__((noinline))

struct scenario {
	const char *name, *cause, *culprit;
	void (*run)(void);
};

#define SCENARIO(name, cause, culprit)                                                             \
	static KEEP void name(void);                                                               \
	static const struct scenario name##_entry                                                  \
		__attribute__((used, section("scenarios"), aligned(8))) = { #name, cause, culprit, \
									    name };                \
	static KEEP void name(void)

/* For one that a test of its own looks at. */
#define HELPER(name) SCENARIO(name, "-", "-")

/* What follows the scenario's name. */
extern char **arguments;

/* These are in another file, where the optimiser cannot see through them. */
#define hide(pointer) hide_address((uintptr_t)(pointer))
void *hide_address(uintptr_t address);
long peek(const void *address);
void poke(void *address);
char *map_pages(long nr, int prot);
/* A page-aligned range with nothing mapped near it. */
char *map_alone(long nr, int prot);
void in_thread(void *(*run)(void *), void *arg);
void catch_signal(int signo, void (*handler)(int), int flags);
void use_altstack(void);
int temporary_file(long size);
/* Until the file named by the first argument exists. */
void await_go(void);

#endif
