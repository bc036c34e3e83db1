/* SPDX-License-Identifier: GPL-2.0-only */
/* The keys of a crash that tell of its whole process. Each function adds to an open object. */
#ifndef SEGVMON_RENDER_PROCESS_JSON_H
#define SEGVMON_RENDER_PROCESS_JSON_H

#include "render/account.h"

/* For the `process` object. */
void context__to_json(struct buffer *out, const struct snapshot *snapshot);
/* For the crash's own: its threads, its deadlock, its last words and its exception. */
void whole_process__to_json(struct buffer *out, const struct details *details);

#endif
