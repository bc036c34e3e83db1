/* SPDX-License-Identifier: GPL-2.0-only */
/* A crash for people: the verdict first, then the evidence. */
#ifndef SEGVMON_UI_CRASH_TEXT_H
#define SEGVMON_UI_CRASH_TEXT_H

#include "analysis/formats.h"
#include "analysis/incident.h"
#include "ui/page.h"

#define LABEL_COLUMN 2
#define BODY_COLUMN  16

/* @incident has been detailed. With @all_faults, the timeline is folded but not cut. */
void incident__to_text(struct page *page, const struct incident *incident,
		       const struct formats *formats, bool all_faults);

/* Its parts, one file each. They start at the label. */
void stack__to_text(struct page *page, const struct stack *stack, const char *instruction);
void timeline__to_text(struct page *page, const struct incident *incident,
		       const struct formats *formats, bool all_faults);

#endif
