/* SPDX-License-Identifier: GPL-2.0-only */
/* One event as a line of `script`, and as part of a crash's timeline. Built for speed. */
#ifndef SEGVMON_FORMAT_EVENT_TEXT_H
#define SEGVMON_FORMAT_EVENT_TEXT_H

#include "format/tracepoints.h"
#include "model/frame.h"

/* @site names a fault's or a signal's ip, and may be NULL. */
void event__to_text(struct buffer *out, const struct event *event, const struct formats *formats,
		    const struct frame *site);
void event__to_json(struct buffer *out, const struct event *event, const struct formats *formats,
		    const struct frame *site);

/* Only what is particular to its type: words, already escaped; or keys for an open object. */
void event__put_details(struct buffer *out, const struct event *event,
			const struct formats *formats);
void event__put_json_details(struct buffer *out, const struct event *event,
			     const struct formats *formats);

#endif
