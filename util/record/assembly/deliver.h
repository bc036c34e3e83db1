/* SPDX-License-Identifier: GPL-2.0-only */
/* What each sample does to a session once its turn has come. Only session.c calls these. */
#ifndef SEGVMON_RECORD_ASSEMBLY_DELIVER_H
#define SEGVMON_RECORD_ASSEMBLY_DELIVER_H

#include "record/assembly/session.h"

#define JOURNAL_POLL (20 * NSEC_PER_MSEC)

void session__emit_event(struct session *session, const struct event *event);
void session__emit_module(struct session *session, const struct watched_process *process,
			  const struct loaded_module *loaded, u64 tai);
/* Opens the module's file and root, or finds them open. */
struct binary *session__pin_module(struct session *session, const struct sample *sample,
				   struct root **root);
/* With @now 0, those that are due at 0 wait for nothing. */
void session__emit_due_assemblies(struct session *session, u64 now);
/* The rest only keeps the books, and can wait for a round that has another reason. */
bool sample__is_urgent(const struct sample *sample);
/* The ordered queue's callback. @arg is the session. */
void session__deliver(void *arg, const void *head, const void *record);

#endif
