/* SPDX-License-Identifier: GPL-2.0-only */
/* A crash's page faults and other events, in one list, with runs of like faults folded. */
#ifndef SEGVMON_RENDER_TIMELINE_TEXT_H
#define SEGVMON_RENDER_TIMELINE_TEXT_H

#include "render/account.h"
#include "render/page.h"

void timeline__to_text(struct page *page, const struct account *account, bool all_faults);

#endif
