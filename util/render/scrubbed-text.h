/* SPDX-License-Identifier: GPL-2.0-only */
/* A scrubbed crash, for people. It sees only the scrubbed JSON, and so can show no more. */
#ifndef SEGVMON_RENDER_SCRUBBED_TEXT_H
#define SEGVMON_RENDER_SCRUBBED_TEXT_H

#include "render/document.h"
#include "render/page.h"

void scrubbed__to_text(struct page *page, struct json_object *crash);

#endif
