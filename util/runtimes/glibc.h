/* SPDX-License-Identifier: GPL-2.0-only */
/* What glibc leaves behind when it aborts, and in its mutexes. */
#ifndef SEGVMON_RUNTIMES_GLIBC_H
#define SEGVMON_RUNTIMES_GLIBC_H

#include "model/frame.h"
#include "model/snapshot.h"

/* Who called abort(), by the stack. */
enum aborter {
	ABORTER_UNKNOWN,
	ABORTER_PROGRAM, /* or any library but libc; also by raising the signal itself */
	ABORTER_LIBC,
};

enum aborter glibc__aborter(const struct stack *stack);
/* What libc said before it aborted, for the caller to free; NULL if that is not known. */
char *glibc__abort_message(const struct snapshot *snapshot, enum aborter aborter);

/* The id, in its own namespace, of the thread that holds the mutex being waited for; else 0. */
u32 glibc__mutex_owner(const struct futex_wait *wait);
/* Which argument, from 0, is the length of this copy or fill; 0 for any other. Takes NULL. */
int libc__length_argument(const char *function);
/* Which argument is the buffer that this function fills, from its start up; or -1. Takes NULL. */
int libc__written_argument(const char *function);
/* 36 if @file is the library of glibc 2.36; else 0. */
u32 glibc__release(struct cursor file);

#endif
