/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes the report of an analysis. Much of it takes DWARF, and none of that changes a verdict. */
#ifndef SEGVMON_ANALYSIS_REPORT_BUILD_H
#define SEGVMON_ANALYSIS_REPORT_BUILD_H

#include "analysis/analysis.h"
#include "format/tracepoints.h"
#include "model/report.h"

/* Each has all that is before it. */
enum report_extent {
	REPORT_WHO, /* the only one that takes no analysis__explain() */
	REPORT_VERDICT,
	REPORT_STACKS, /* less the lines of the runtimes, whose DWARF is slow to unpack */
	REPORT_WHOLE,
	REPORT_WITH_MAPPINGS,
	REPORT_WITH_FIGURES, /* and the source of every stack */
};

/* The verdict on a whole record from the same place, for a record that has lost evidence. */
struct identity {
	u64 signature; /* to use in place of the record's own; 0 if there is none */
	u64 fingerprint; /* likewise */
	enum cause_id cause;
};

struct report_options {
	enum report_extent extent;
	struct identity known;
	size_t nr_faults; /* how many to list, or 0 for those in the record */
	struct formats *formats;
};

void report__build(struct report *report, const struct analysis *analysis,
		   const struct report_options *options);

/* Its parts, in order. */
void report__add_verdict(struct report *report, const struct analysis *analysis,
			 const struct identity *known);
void report__add_stacks(struct report *report, const struct analysis *analysis, bool is_brief);
void report__add_gaps(struct report *report, const struct analysis *analysis, size_t nr_faults);
void report__add_history(struct report *report, const struct analysis *analysis,
			 const struct report_options *options);
void report__add_changes(struct report *report, const struct analysis *analysis);
void report__add_heap_blocks(struct report *report, const struct analysis *analysis);
void report__add_source_lines(struct report *report, const struct analysis *analysis);

#define report__printf(report, ...) strings__printf(&(report)->strings, __VA_ARGS__)
#define report__keep(report, text)  strings__keep(&(report)->strings, text)

static inline struct report_signal report_signal__of(const struct delivery *signal)
{
	return (struct report_signal){ signal->tai,
				       signal->ip,
				       signal->signo,
				       { (s64)signal->code, !(signal->flags & SIGNAL_AT_DEATH) } };
}

#endif
