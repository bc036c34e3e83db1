/* SPDX-License-Identifier: GPL-2.0-only */
/* What is particular to an event's type, as every format stores it: four words and some bytes. */
#ifndef SEGVMON_FORMAT_EVENT_WORDS_H
#define SEGVMON_FORMAT_EVENT_WORDS_H

#include "model/event.h"

#define EVENT_WORDS 4

struct event_words {
	u64 at[EVENT_WORDS];
	struct cursor data;
};

/* These leave a module, and a fault's kind, to the caller. */
struct event_words event__to_words(const struct event *event);
/* @event has its type. */
void event__from_words(struct event *event, const struct event_words *words);

#endif
