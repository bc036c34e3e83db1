/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes a process's last words from its container's log, in CRI's format or in Docker's JSON. */
#ifndef SEGVMON_RECORD_HELPER_CONTAINER_LOG_H
#define SEGVMON_RECORD_HELPER_CONTAINER_LOG_H

#include "record/helper/condense.h"

/* By descriptor, as in a stream's init_fds. */
#define LOGGED_STDOUT (1 << STDOUT_FILENO)
#define LOGGED_STDERR (1 << STDERR_FILENO)
/* How long after it was written a line is expected to be stamped, and in the log. */
#define LOG_LAG (150 * NSEC_PER_MSEC)

struct log_query {
	struct stream_end end; /* of a pipe */
	u32 streams; /* those of the log that the pipe is known to lead to; or 0 */
	u64 start, crash; /* of the process, in UTC */
	u32 last_size;
	u8 last[1024]; /* the last bytes in the pipe, if the kernel still had them */
};

enum log_match {
	LOG_UNRELATED, /* nothing shows that the pipe leads to it */
	LOG_UNCONFIRMED, /* it does, and nothing tells whether all has arrived */
	LOG_BEHIND, /* the end is missing, and was taken from the pipe */
	LOG_COMPLETE,
};

/*
 * Appends the whole lines among the last @limit bytes of the log at @path, going back into the
 * file that was rotated last. If @path is NULL or gone, it reads @handle, unless that is -1.
 */
void container_log__read(const char *path, int handle, size_t limit, struct buffer *to);
/* Puts the last words in @words, unless the @log is unrelated. Changes query->end to suit. */
enum log_match container_log__extract(struct cursor log, struct log_query *query,
				      struct buffer *words);

#endif
