/* SPDX-License-Identifier: GPL-2.0-only */
/* A crash for people: the verdict first, then the evidence. */
#ifndef SEGVMON_RENDER_CRASH_TEXT_H
#define SEGVMON_RENDER_CRASH_TEXT_H

#include "render/account.h"
#include "render/page.h"

/* With @all_faults, the timeline is folded but not cut. */
void account__to_text(struct page *page, const struct account *account, bool all_faults);

#endif
