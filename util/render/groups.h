/* SPDX-License-Identifier: GPL-2.0-only */
/* Groups of crashes, as text or JSON. */
#ifndef SEGVMON_RENDER_GROUPS_H
#define SEGVMON_RENDER_GROUPS_H

#include "analysis/totals/groups.h"
#include "render/page.h"

/* "50 crashes in 5 groups" */
struct text groups__title(const struct groups *groups);
/* What is said in place of a cause, if it is more than one bug. */
struct text group__share_text(const struct group *group, const struct groups *groups);
/* When its first and last crashes were. For the caller to free. */
char *group__describe_span(const struct group *group);
/* With @brief, a line for each of the first few; else each with its summary. They are sorted. */
void groups__to_text(struct page *page, const struct groups *groups, bool brief);
void groups__to_json(struct buffer *out, const struct groups *groups);

#endif
