/* SPDX-License-Identifier: GPL-2.0-only */
/* A crash as one small event for a log shipper. Both forms take a scrubbed report. */
#ifndef SEGVMON_RENDER_EXPORT_EVENT_LINE_H
#define SEGVMON_RENDER_EXPORT_EVENT_LINE_H

#include "model/report.h"

/* A line is shorter than this, with its newline. */
#define EVENT_LINE_MAX (8 * KiB)

/* A line of JSON, with OpenTelemetry's names. */
void export_event_line(struct buffer *out, const struct report *report);
/* A datagram of the journal's native protocol, which has that line as a field. */
void export_journal_entry(struct buffer *out, const struct report *report);

#endif
