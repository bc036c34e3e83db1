/* SPDX-License-Identifier: GPL-2.0-only */
/* The rest of a crashed process: what it was, and its last words. */
#ifndef SEGVMON_MODEL_CONTEXT_H
#define SEGVMON_MODEL_CONTEXT_H

#include "base/cursor.h"
#include "model/codes.h"

/* As kubectl or docker calls them. Each is empty if it is not known. */
struct container_names {
	char pod[254], pod_namespace[64], container[256];
};

/* What is not known is zero. */
struct process_context {
	u64 uptime, rss;
	u32 parent_pid, parent_local_pid;
	char parent_comm[COMM_LEN];
	char *cwd; /* owned */
	struct cursor arguments; /* each ends in NUL, unless they were cut */
	u64 arguments_size; /* before any cut */
	/* Where the memory is only the return addresses beyond --stack-size. No verdict uses it. */
	u64 deep_start, deep_end;
	u64 bytes_cut; /* off the end of a core */
	u64 nr_unkept; /* reads of a core or a live process that found its record full */
	u32 nr_shed; /* pieces of context that found no room */
	/* With PROCESS_OOM_KILLED: the limit that was reached, and how many cgroups up. */
	u64 memory_limit, limit_levels_up;
	struct resource_limit limit;
	enum symptom symptom;
	char hostname[HOSTNAME_LEN]; /* in its own UTS namespace */
	struct container_names names;
};

enum last_words_flag {
	WORDS_PARTIAL = 1 << 0, /* what came just before them is gone */
	WORDS_SHARED = 1 << 1, /* others are known to have written there too */
	WORDS_UNREAD = 1 << 2, /* there may have been some, and they could not be read */
	WORDS_FROM_STDOUT = 1 << 3, /* standard error had none */
};

struct last_words {
	enum stream_kind source; /* 0 if unknown */
	u32 flags;
	const char *text; /* or NULL */
	/* Each may be NULL: an excerpt of a stack that its runtime wrote, and the file, if not
	 * these. */
	const char *stack, *log;
};

#endif
