/* SPDX-License-Identifier: GPL-2.0-only */
/* The threads that did not crash, with those that have the same stack folded into one line. */
#ifndef SEGVMON_RENDER_THREADS_TEXT_H
#define SEGVMON_RENDER_THREADS_TEXT_H

#include "analysis/details.h"
#include "render/page.h"

/* Puts nothing for a process with one thread. */
void threads__to_text(struct page *page, const struct details *details);

#endif
