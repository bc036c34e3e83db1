/* SPDX-License-Identifier: GPL-2.0-only */
/* The verdict on a crash from names alone, for where no value may be quoted. */
#ifndef SEGVMON_RENDER_SCRUBBED_WORDS_H
#define SEGVMON_RENDER_SCRUBBED_WORDS_H

#include "base/text.h"
#include "render/document.h"

/* For the caller to free. */
char *scrubbed__summary(struct json_object *crash);
/* "loader[4711]", for a thread or a culprit. One that has ended may have only its number. */
struct text thread__name_text(struct json_object *thread);
/* The same for the thread of @crash that has the id @ns_tid. */
struct text scrubbed__thread_text(struct json_object *crash, u64 ns_tid);
/* "load at app.py:12", for an element of "script_frames". */
void script_frame__describe(struct buffer *to, struct json_object *frame);

#endif
