/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A confined child that parses what the traced programs made: ELF, DWARF and their
 * memory. It opens nothing, and is started afresh when an input has killed it.
 */
#ifndef SEGVMON_SANDBOX_SANDBOX_H
#define SEGVMON_SANDBOX_SANDBOX_H

#include <sys/types.h>

#include "sandbox/confine.h"
#include "sandbox/quarantine.h"

/* Runs in the child, and returns once @channel has ended. */
typedef void sandbox_fn(int channel, struct quarantine *quarantine);

/* All zeros has no child yet. */
struct sandbox {
	pid_t pid;
	int channel;
	struct quarantine quarantine;
	u32 failures; /* of its confinement */
	bool warned;
};

/* The capabilities that this process must keep in order to confine a child, and to end it. */
u64 sandbox__capabilities_needed(void);
/* Starts the child, unless it is running. The caller has no threads. Dies if it cannot fork. */
void sandbox__start(struct sandbox *sandbox, sandbox_fn *serve);
/* Ends a child that has failed, and bans what it was parsing. Returns whether it was at any. */
bool sandbox__abandon(struct sandbox *sandbox);
void sandbox__exit(struct sandbox *sandbox);
/* Starts one and ends it, silently. Returns enum confinement_failure's bits. */
u32 sandbox__try(void);

#endif
