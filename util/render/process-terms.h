/* SPDX-License-Identifier: GPL-2.0-only */
/* The words about a whole process that the text, JSON and the summary share. */
#ifndef SEGVMON_RENDER_PROCESS_TERMS_H
#define SEGVMON_RENDER_PROCESS_TERMS_H

#include "analysis/process/threads.h"
#include "base/strings.h"
#include "base/text.h"

/* These four return NULL for what is not known. The first is for the caller to free. */
char *peer__syscall_name(const struct peer *peer, const struct snapshot *snapshot);
const char *run_state__name(enum run_state state);
const char *last_words__source(const struct last_words *words);
/* A sentence on how far they can be trusted. */
const char *last_words__caveat(const struct last_words *words);

/* "worker[12]", "main[10]" or "thread 13". */
struct text peer_text(const struct peer *peer);
/* "waits for a mutex that saver[13] holds", or nothing. For the caller to free. */
char *describe_wait(const struct peer *peer);
/* Who waits for whom in the cycle, and where. For the caller to free. */
char *describe_deadlock(const struct peers *peers);

void arguments__split(struct strings *to, const struct process_context *context);

#endif
