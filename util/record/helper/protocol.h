/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the recorder says to its helper, and the helper to its sandbox. An errand is any number of
 * loans, each with a descriptor, and then one question, which gets ERRAND_DONE or ERRAND_FAILED.
 * The recorder lends handles, and the sandbox gets them opened.
 */
#ifndef SEGVMON_RECORD_HELPER_PROTOCOL_H
#define SEGVMON_RECORD_HELPER_PROTOCOL_H

#include "model/cgroup.h"
#include "model/snapshot.h"
#include "record/helper/container-log.h"

#define HELPER_ARGUMENT "--helper"
#define HELPER_FD	3
#define MAX_LOANS	64
#define MAX_REPLY_BYTES (8 * MiB)

enum errand_message {
	LEND_FILE, /* struct loan */
	LEND_ROOT, /* the target's root directory */
	LEND_PERF_MAP, /* only to the sandbox */
	LEND_CRASH_LOG, /* likewise, with its path */
	IDENTIFY, /* struct file_id and a path; struct file_identity, with a handle */
	READ_TAIL, /* struct tail_request and a path; the new flags, and the last words */
	/* A pid, and any known id; struct container_identity, with a handle on the log */
	IDENTIFY_CONTAINER,
	/* struct container_request and a cgroup; the names and READ_LOG's reply, with a handle */
	FIND_CONTAINER,
	/* To the sandbox: that request and a log; a struct log_answer and words for each query */
	READ_LOG,
	/* struct annotation_request and the paths of logs, with the crash in a file; annotations */
	ANNOTATE,
	CLOSE_FILES, /* only to the sandbox, and with no reply */
	ERRAND_DONE,
	ERRAND_FAILED,
};

struct loan {
	struct file_id known_as; /* in the crash */
	struct file_id current; /* what it must still be */
};

struct file_identity {
	struct build_id build_id;
	u32 owner;
};

struct tail_request {
	struct stream_end end;
	u64 ino, position, size;
	u32 dev;
	u64 since; /* UTC: a file that has not changed since then has none of its words; or 0 */
};

struct container_identity {
	char id[CONTAINER_ID_SIZE];
	struct container_names names;
};

struct container_request {
	u32 nr_queries;
	struct log_query queries[2];
};

struct log_answer {
	enum log_match match;
	u32 flags; /* enum last_words_flag */
	u32 size; /* of the words */
};

struct annotation_request {
	struct process victim; /* its pointers mean nothing */
	bool has_jit, wants_site;
};

#endif
