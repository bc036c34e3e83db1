/* SPDX-License-Identifier: GPL-2.0-only */
/* A frame's variables, for people and for scripts. Both take NULL. */
#ifndef SEGVMON_RENDER_VARIABLES_H
#define SEGVMON_RENDER_VARIABLES_H

#include "model/variable.h"
#include "render/page.h"

void variables__to_text(struct page *page, const struct variables *variables);
void variables__to_json(struct buffer *out, const struct variables *variables);

#endif
