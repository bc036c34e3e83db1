/* SPDX-License-Identifier: GPL-2.0-only */
/* Events as Trace Event JSON, for Perfetto: a track for each thread. */
#ifndef SEGVMON_RENDER_EXPORT_TRACE_H
#define SEGVMON_RENDER_EXPORT_TRACE_H

#include "format/tracepoints.h"
#include "model/frame.h"

/* All zeros to begin with. */
struct trace_export {
	struct hashmap comms; /* by tid: the hash of the name that its track has */
	u64 origin; /* TAI at time 0: a double cannot hold nanoseconds since 1970 */
};

void trace_export__begin(struct buffer *out);
/* @site may be NULL. */
void trace_export__add(struct trace_export *export, struct buffer *out, const struct event *event,
		       const struct formats *formats, const struct frame *site);
/* Also frees @export. */
void trace_export__end(struct trace_export *export, struct buffer *out);

#endif
