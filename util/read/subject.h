/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The crash that the sandbox was last asked about, and every way of writing it out. It is
 * explained from its evidence, unless it came in a bundle with its report already made.
 */
#ifndef SEGVMON_READ_SUBJECT_H
#define SEGVMON_READ_SUBJECT_H

#include "format/tracepoints.h"
#include "read/protocol.h"
#include "read/stored-report.h"

/* The caller sets the first two, and zeroes the rest. */
struct subject {
	struct symbols *symbols;
	struct formats *formats;
	struct buffer data;
	struct streamed_faults streamed;
	struct report_head head;
	bool explained;
	struct analysis analysis;
	struct stored_report stored;
	struct json_object *stored_json; /* NULL unless the stored report is what is shown */
};

/* Takes the record and the streamed faults that follow @request. */
void subject__open(struct subject *subject, const struct crash_request *request,
		   struct cursor *from);
/* Lets go of all that has names in it. It can be opened again. */
void subject__close(struct subject *subject);
void subject__exit(struct subject *subject);
/* Appends the digest or the rendering that @request asks for. */
void subject__answer(struct subject *subject, const struct crash_request *request,
		     struct buffer *to);

#endif
