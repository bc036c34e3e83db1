/* SPDX-License-Identifier: GPL-2.0-only */
/* What a crashed process was, and what it said last. Each puts nothing if that is unknown. */
#ifndef SEGVMON_RENDER_PROCESS_TEXT_H
#define SEGVMON_RENDER_PROCESS_TEXT_H

#include "model/snapshot.h"
#include "render/page.h"

/* Appends the unit, container and pod that a cgroup's @path names, to a sentence. Takes NULL. */
void cgroup__describe(struct buffer *to, const char *path);
void command__to_text(struct page *page, const struct snapshot *snapshot);
void last_words__to_text(struct page *page, const struct last_words *words);

#endif
