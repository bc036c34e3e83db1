/* SPDX-License-Identifier: GPL-2.0-only */
/* Words for what the source calls a bad value, and for where it came from. */
#ifndef SEGVMON_ANALYSIS_CAUSES_NAMES_H
#define SEGVMON_ANALYSIS_CAUSES_NAMES_H

#include "analysis/causes/phrases.h"

/* These three are for the caller to free. */

/* "req->peer is null, and reply reads its field fd", given "null". NULL if it has no name. */
char *describe_bad_value(struct wording *w, const char *value);
/* "the pointer is req->peer", "the pointer was loaded from 0x55a0, in the heap"; or NULL. */
char *describe_whence(struct wording *w);
/* " (req->peer)", or nothing. */
char *name_in_passing(struct wording *w);

/* Adds as evidence what the summary has not said of the bad value's past. */
void add_provenance(struct wording *w);

#endif
