/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes the stack from the log that a runtime has written of its crash, such as Java's hs_err. */
#ifndef SEGVMON_RECORD_HELPER_CRASH_LOG_H
#define SEGVMON_RECORD_HELPER_CRASH_LOG_H

#include "base/strings.h"
#include "model/snapshot.h"

/*
 * Opens the first of the lines of @paths, under @root, that the victim has written and could read
 * itself, and gives its name for the caller to free. The victim may have chosen them. Else -1.
 */
int crash_log__open(int root, const struct process *victim, const char *paths, char **name);
/* Gives @snapshot the stack and the name of the log @fd, unless that is -1 or another crash's. */
void crash_log__add(int fd, const char *name, struct snapshot *snapshot, struct strings *kept);

#endif
