/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes to a pipe, a socket or a device without ever waiting for its reader. */
#ifndef SEGVMON_STORE_BACKLOG_H
#define SEGVMON_STORE_BACKLOG_H

#include "base/buffer.h"

/* All zeros is empty. */
struct backlog {
	struct buffer bytes;
	size_t sent;
	u64 last_progress; /* monotonic */
};

void backlog__exit(struct backlog *backlog);
void backlog__add(struct backlog *backlog, const struct buffer *bytes);
/* Writes what @fd will take now. Returns 0 or a negative errno. */
int backlog__flush(struct backlog *backlog, int fd);

static inline size_t backlog__size(const struct backlog *backlog)
{
	return backlog->bytes.size - backlog->sent;
}

#endif
