/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Joins the threads of a process that have been captured into one self-contained record. That
 * waits for what helpers find in the process's files, but is made whatever becomes of them.
 */
#ifndef SEGVMON_RECORD_ASSEMBLY_ASSEMBLY_H
#define SEGVMON_RECORD_ASSEMBLY_ASSEMBLY_H

#include "record/assembly/session.h"

/* Takes from @process what has been captured. */
void session__begin_assembly(struct session *session, struct watched_process *process);
/* Emits those whose errands are over. */
void session__advance_assemblies(struct session *session);
/* Nanoseconds until one of them has an errand to repeat; or ~0. */
u64 session__time_to_advance(const struct session *session);
/* Drops them all, and their errands. */
void session__abandon_assemblies(struct session *session);

#endif
