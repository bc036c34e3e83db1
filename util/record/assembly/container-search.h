/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Has a helper look for a crashed container's names, and for its last words in its log. The
 * runtime may write either just after the crash, so the search is repeated for a while.
 */
#ifndef SEGVMON_RECORD_ASSEMBLY_CONTAINER_SEARCH_H
#define SEGVMON_RECORD_ASSEMBLY_CONTAINER_SEARCH_H

#include "record/assembly/containers.h"
#include "record/assembly/streams.h"

struct container_search {
	struct snapshot *snapshot;
	struct container_request request;
	struct logged_stream {
		struct stream *stream;
		struct log_answer answer;
		struct buffer words;
	} logged[2]; /* one for each query */
	int log; /* a handle, or -1 */
	bool has_failed;
	u64 started, asked; /* monotonic */
	u64 due; /* of the next try; 0 if there is to be none */
};

/* The names go to @snapshot. The process lived from @start to @crash, in UTC. */
void container_search__init(struct container_search *search, struct snapshot *snapshot,
			    struct streams *streams, u64 start, u64 crash);
/* Starts from what was known while it ran. */
void container_search__recall(struct container_search *search, const struct containers *containers);
void container_search__exit(struct container_search *search);
/* The two ends of a try's errand. @reply may be NULL. */
bool container_search__ask(struct container_search *search, int channel);
void container_search__take(struct container_search *search, struct message *reply);
/* Gives the streams whatever words were found, in place of what their pipes had. */
void container_search__finish(struct container_search *search);

#endif
