/* SPDX-License-Identifier: GPL-2.0-only */
/* Where signals were handled, and then the undecided ones of a tally, as text or JSON. */
#ifndef SEGVMON_RENDER_SITES_H
#define SEGVMON_RENDER_SITES_H

#include "analysis/totals/tally.h"
#include "render/page.h"

void sites__to_text(struct page *page, const struct site_totals *sites, const struct tally *tally,
		    struct namer namer);
void sites__to_json(struct buffer *out, const struct site_totals *sites, const struct tally *tally,
		    struct namer namer);

#endif
