/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Asks the journal for a process's last lines. journalctl does it, in a child: the journal's
 * files are large and mapped, and the recorder must neither wait for them nor fault on them.
 */
#ifndef SEGVMON_RECORD_ASSEMBLY_JOURNAL_H
#define SEGVMON_RECORD_ASSEMBLY_JOURNAL_H

#include "base/buffer.h"

/* All zeros is idle. One question is open at a time. */
struct journal {
	bool busy;
	int output, child; /* a pipe and a pidfd */
	struct buffer answer;
	u64 last_asked; /* monotonic */
};

bool journal__is_present(void);
/* Returns false if it is busy, was asked just now, or cannot be asked. @since is UTC. */
bool journal__ask(struct journal *journal, u32 pid, u64 since);
/* Takes what has come, and returns whether that is all. Never waits. */
bool journal__poll(struct journal *journal);
/* Ends the question, and appends the lines that have come to @to, oldest first. */
void journal__finish(struct journal *journal, struct buffer *to);

#endif
