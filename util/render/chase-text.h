/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of a report's text that are about a chase. */
#ifndef SEGVMON_RENDER_CHASE_TEXT_H
#define SEGVMON_RENDER_CHASE_TEXT_H

#include "model/report.h"
#include "render/page.h"

/* The guilty line and the stacks of its block, or else the last writer. */
void report__put_guilty(struct page *page, const struct report *report);
/* The command that follows the lead. */
void report__put_next(struct page *page, const struct report *report);

#endif
