/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions that _FORTIFY_SOURCE puts in place of others, and the roles of their arguments. */
#ifndef SEGVMON_RUNTIMES_GLIBC_FORTIFY_H
#define SEGVMON_RUNTIMES_GLIBC_FORTIFY_H

#include "base/types.h"

enum need {
	NEED_UNKNOWN,
	NEED_LENGTH, /* it writes that many bytes */
	NEED_LIMIT, /* it may write that many, and is refused even if it would not have */
	NEED_STRING,
	NEED_DESCRIPTOR, /* it checks a descriptor against an fd_set, and has no other arguments */
};

struct checked_function {
	const char *name; /* as the source has it */
	u8 buffer, size; /* arguments, from 0 */
	enum need need;
	u8 amount; /* the argument that tells the need */
};

/* By its symbol, such as __strcpy_chk; or NULL. Takes NULL. */
const struct checked_function *checked_function__find(const char *symbol);
/* Whether an abort with this message is by one of those. Takes NULL. */
bool glibc__reports_small_buffer(const char *message);

#endif
