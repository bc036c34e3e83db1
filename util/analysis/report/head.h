/* SPDX-License-Identifier: GPL-2.0-only */
/* What filters, counts and groups need of a report, in a fixed size to leave the sandbox. */
#ifndef SEGVMON_ANALYSIS_REPORT_HEAD_H
#define SEGVMON_ANALYSIS_REPORT_HEAD_H

#include "analysis/report/build.h"

struct report_head {
	char problem[96]; /* what is wrong with the record; if it is empty, the rest holds */
	enum outcome outcome;
	struct signal_site unhandled[MAX_UNHANDLED];
	u32 nr_unhandled;

	/* Unless it was handled. */
	u32 recording, pid, local_pid, tid, cpu;
	int signo, code;
	u64 start_time, tai, ip;
	s32 tai_offset;
	char comm[COMM_LEN], process_comm[COMM_LEN], host[72];
	u64 location;
	u32 process_flags;
	u32 has_memory, is_cut_core;
	u32 has_lost_evidence; /* or context */
	struct stream_query stream;

	/* Once a crash has been explained. */
	enum cause_id cause;
	struct signature signature;
	char place[256], summary[1280];
	struct lead plan[MAX_LEADS];
	u32 has_guilty, has_last_writer, has_guards, has_block;
};

/* Takes what @report has, which may be as little as who it is of. */
void report_head__take(struct report_head *head, const struct report *report);
/* Adds to zeros the outcome, and what only the evidence tells. */
void report_head__init(struct report_head *head, const struct analysis *analysis);
/* Makes one of unknown origin safe to use. */
void report_head__sanitize(struct report_head *head);

/* 0 if it is not known. */
static inline u64 report_head__signature(const struct report_head *head)
{
	return signature__shown(&head->signature);
}

static inline bool report_head__is_abridged(const struct report_head *head)
{
	return head->process_flags & PROCESS_ABRIDGED;
}

#endif
