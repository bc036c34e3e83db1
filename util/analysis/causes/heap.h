/* SPDX-License-Identifier: GPL-2.0-only */
/* What the heap adds to a verdict of another kind. */
#ifndef SEGVMON_ANALYSIS_CAUSES_HEAP_H
#define SEGVMON_ANALYSIS_CAUSES_HEAP_H

#include "analysis/causes/phrases.h"

/* It lengthens the summary if the heap is damaged, or shows why libc gave up. */
void add_heap_notes(struct wording *w);

/* For the files that share that work. Each explain_*() returns whether it has put anything. */
bool explain_damage(struct wording *w, struct buffer *out);
bool explain_given_pointer(struct wording *w, struct buffer *out);
bool explain_refused_write(struct wording *w, struct buffer *out);
bool explain_overrun_array(struct wording *w, struct buffer *out);
void damage__put_bytes(struct buffer *out, const struct damage *damage);
void add_why_no_freer(struct wording *w);

#endif
