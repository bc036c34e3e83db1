/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Joins the threads of a process that have been captured into one self-contained record. That
 * waits for what helpers find in the process's files, but is made whatever becomes of them.
 */
#ifndef SEGVMON_SESSION_BUNDLE_H
#define SEGVMON_SESSION_BUNDLE_H

#include "session/session.h"

/* Takes from @process what has been captured. */
void session__begin_bundle(struct session *session, struct process *process);
/* Emits those whose errands are over. */
void session__advance_bundles(struct session *session);
/* Drops them all, and their errands. */
void session__abandon_bundles(struct session *session);

#endif
