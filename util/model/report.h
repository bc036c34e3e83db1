/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that is said of one snapshot, as plain data. Every output is a view of it. The table in
 * report-fields.c says which fields are public, and what JSON calls them.
 *
 * What is not known is zero. A string is in the report's own list, or belongs to what the report
 * was made from, which must outlive it.
 */
#ifndef SEGVMON_MODEL_REPORT_H
#define SEGVMON_MODEL_REPORT_H

#include "base/strings.h"
#include "base/text.h"
#include "model/delivery.h"
#include "model/frame.h"
#include "model/lead.h"

#define REPORT_SCHEMA 1

struct texts {
	VEC(const char *) list;
};

struct report_process {
	u32 pid, ns_pid, uid;
	const char *comm, *exe, *cgroup, *cwd;
	struct texts arguments;
	struct report_parent {
		bool is_known;
		u32 local_pid, pid;
		const char *comm;
	} parent;
	u64 uptime, rss, memory_limit;
	const char *unit, *inner_unit, *container_id, *pod_uid;
	const char *container_name, *hostname;
	struct report_pod {
		bool is_known;
		const char *name, *namespace_name;
	} pod;
	struct report_package {
		bool is_known;
		const char *name, *version;
	} package;
};

enum wait_kind { WAITS_SOMEHOW, WAITS_FOR_MUTEX, WAITS_TO_JOIN };

struct report_thread {
	u32 tid, ns_tid;
	const char *comm;
	bool crashed, lacks_stack;
	enum run_state state;
	const char *syscall;
	u32 waits_for; /* an ns_tid */
	enum wait_kind wait_kind;
	struct stack stack;
	struct stack script; /* its interpreted frames */
};

struct report_goroutine {
	u64 id;
	const char *call; /* the function of Go's own in which it waits; or NULL */
	struct stack stack;
};

struct report_signal {
	u64 tai, ip;
	int signo;
	struct optional code;
	/* Of a related one: "routine", "in_handler" or "other_thread". */
	const char *role;
	u32 ns_tid;
	struct stack stack;
};

struct report_register {
	const char *name;
	struct optional value;
};

enum relevance { FAULT_ELSEWHERE, FAULT_NEARBY, FAULT_ON_PAGE };

struct report_fault {
	struct page_fault fault;
	struct frame site;
	const char *mapping;
	u64 start, end; /* of that; or of the range whose unmapping has left none */
	enum relevance relevance; /* to the crash's address */
};

/* A call that unmapped or protected the address of a listed fault. */
struct report_change {
	u64 tai, start, end;
	const char *call, *thread;
	bool is_blamed;
};

struct report_word {
	u64 address;
	u32 size;
	struct optional value;
	bool is_marked;
};

/* The block that the crash is about, or one beside it. */
struct report_heap_block {
	u64 address, size;
	const char *state; /* NULL unless it is known to be free, or is no block */
	const char *owner;
	bool is_suspect;
	/* By address: its header, its first and last words, and those near the mark. */
	VEC(struct report_word) words;
};

struct report_source_line {
	const char *file, *text;
	u32 line;
};

struct report_branch {
	struct frame from, to;
};

struct report_event {
	u64 tai;
	u32 pid, tid, cpu;
	const char *type, *comm;
	const char *members; /* those that go with its type, as JSON */
	const char *text;
	bool is_blamed;
};

/* The line that did the damage, which a chase has caught. */
struct report_guilty {
	bool is_known;
	const char *function, *file;
	u32 line;
	const char *how, *source_line;
	struct stack stack, allocated, freed;
	struct report_block {
		bool is_known;
		u64 address, size;
	} block;
};

struct report_cause {
	const char *kind, *confidence, *summary;
	struct texts evidence;
	const char *target; /* the symbol at the address */
	const char *expression; /* the source's name for the bad value */
	struct report_culprit {
		bool is_known;
		const char *call, *label, *comm;
		u32 pid, tid, ns_tid;
		u64 tai;
		struct stack stack;
	} culprit;
	const char *lead;
	struct lead plan[MAX_LEADS]; /* all that is worth a run, best first; no output has it */
	bool has_guards, has_block; /* and they have shown which block; likewise */
	bool is_chased; /* so its reader needs no telling to */
	struct report_guilty guilty;
	struct stack last_writer; /* of a watched word, if that is not shown to be guilty */
};

struct report {
	u32 schema;
	struct report_version {
		const char *rev, *date;
	} version;
	bool is_scrubbed;
	u64 id, signature, fingerprint;
	const char *uuid;

	const char *source, *host, *kernel, *arch;
	u64 tai, utc;
	struct optional cpu;
	struct report_process process;

	/* How it ended. */
	struct report_thread thread; /* that the report is about; only its ids and name */
	int signo;
	struct optional code;
	const char *outcome, *ending;
	VEC(struct report_signal) signals, related;
	struct optional address;
	const char *access;
	struct report_instruction {
		const char *bytes, *text;
		bool is_at_fault;
	} instruction;
	VEC(struct report_register) registers;
	u32 nr_own_registers; /* the details of the trap follow them */

	/* Where, and why. */
	const char *function, *source_line;
	struct stack stack, script;
	struct report_cause cause;
	struct report_exception {
		bool is_known;
		const char *type, *message;
	} exception;

	/* What came before. Both are oldest first. */
	VEC(struct report_fault) faults;
	VEC(struct report_event) timeline;
	bool has_history, ends_in_fault;
	VEC(struct report_branch) branches;
	const char *lbr_status;

	VEC(struct report_thread) threads; /* its own thread first */
	VEC(u32) deadlock; /* by ns_tid: each waits for the next, and the last for the first */
	VEC(struct report_goroutine) goroutines; /* the program's own that are on no thread */
	const char *last_words, *last_words_stream, *last_words_source, *last_words_caveat;
	const char *crash_log; /* the path of its runtime's own */
	struct texts mappings, gaps, gap_codes;

	/* What only a page has room for. */
	VEC(struct report_change) changes; /* oldest first */
	VEC(struct report_heap_block) heap_blocks; /* by address */
	const char *heap_mark; /* what happened to the words that are marked */
	VEC(struct report_source_line) source_lines;

	struct strings strings;
	VEC(struct module *) modules; /* of its frames, if it was parsed */
};

void report__exit(struct report *report);
/* Zeroes every field that is not public. */
void report__drop_private(struct report *report);
/* Calls @visit with each of its native and interpreted frames. */
void report__for_each_frame(struct report *report, void (*visit)(struct report *, struct frame *));

/* NULL if it has none. */
const struct report_thread *report__find_thread(const struct report *report, u32 ns_tid);
const char *report__find_source(const struct report *report, const char *file, u32 line);
bool report__has_gap(const struct report *report, const char *code);

/* "worker[12]", "main[10]" or "thread 13". @comm may be NULL. */
struct text thread_text(u32 tid, const char *comm, u32 pid, const char *process_comm);
/* "waits for a mutex that saver[13] holds". @name is NULL for the thread itself. */
char *describe_wait(enum wait_kind kind, const char *name);

static inline bool report__is_running(const struct report *report)
{
	return report->outcome && !strcmp(report->outcome, "running");
}

static inline struct text report__thread_text(const struct report *report,
					      const struct report_thread *thread)
{
	return thread_text(thread->tid, thread->comm, report->process.pid, report->process.comm);
}

#endif
