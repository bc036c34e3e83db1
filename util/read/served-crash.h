/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The crash that the sandbox was last asked about, and every way of writing it out. It is
 * explained from its evidence, unless it came in a bundle with its report already made.
 */
#ifndef SEGVMON_READ_SERVED_CRASH_H
#define SEGVMON_READ_SERVED_CRASH_H

#include "analysis/report/head.h"
#include "format/tracepoints.h"
#include "read/protocol.h"
#include "read/stored-report.h"

/* The caller sets the first two, and zeroes the rest. */
struct served_crash {
	struct symbols *symbols;
	struct formats *formats;
	struct buffer data;
	struct streamed_faults streamed;
	struct report_head head;
	bool explained;
	struct analysis analysis;
	struct stored_report stored;
	bool shows_stored; /* and not the analysis */
	u64 max_memory; /* that the stored report may take */
};

/* Takes the record and the streamed faults that follow @request. */
void served_crash__open(struct served_crash *crash, const struct crash_request *request,
			struct cursor *from);
/* Lets go of all that has names in it. It can be opened again. */
void served_crash__close(struct served_crash *crash);
void served_crash__exit(struct served_crash *crash);
/* Appends the report's head or the rendering that @request asks for. */
void served_crash__answer(struct served_crash *crash, const struct crash_request *request,
			  struct buffer *to);

#endif
