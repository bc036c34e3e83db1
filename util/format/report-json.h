/* SPDX-License-Identifier: GPL-2.0-only */
/* A report as JSON, and back. */
#ifndef SEGVMON_FORMAT_REPORT_JSON_H
#define SEGVMON_FORMAT_REPORT_JSON_H

#include "base/cursor.h"
#include "model/report.h"

/* Appends it as a line. With @for_bundle it also has what only the text needs. */
void report__to_json(struct buffer *out, const struct report *report, bool for_bundle);
/*
 * The JSON may have come from anyone: a value of the wrong type is left out. Fails with -E2BIG if
 * parsing it would take more than @max_memory, or with -EBADMSG. Either way, call report__exit().
 */
int report__parse(struct report *report, struct cursor json, u64 max_memory);

#endif
