// SPDX-License-Identifier: GPL-2.0-only
#include "format/event-words.h"

#define AT(field) offsetof(struct event, field)
#define CHANGE                                                                        \
	{                                                                             \
		AT(change.start), AT(change.length), AT(change.prot), AT(change.call) \
	}

/* Which field each word is. One that is left out is stored as 0. */
static const u8 fields_of[NR_EVENT_TYPES][EVENT_WORDS] = {
	[EVENT_FAULT] = { AT(fault.address), AT(fault.ip), AT(fault.code), AT(fault.seq) },
	[EVENT_SIGNAL] = { AT(signal.signo), AT(signal.code), AT(signal.address), AT(signal.ip) },
	[EVENT_MAP] = CHANGE,
	[EVENT_UNMAP] = CHANGE,
	[EVENT_PROTECT] = CHANGE,
	[EVENT_FORK] = { AT(parent.pid), AT(parent.tid) },
	[EVENT_EXIT] = { AT(exit.wait_status), AT(exit.ends_process) },
	[EVENT_OFF_CPU] = { AT(off_cpu.duration), AT(off_cpu.preempted), AT(off_cpu.from_cpu) },
	[EVENT_TRACEPOINT] = { AT(tracepoint.id) },
	[EVENT_LOST] = { AT(lost.crashes), AT(lost.faults), AT(lost.other) },
	[EVENT_INHERIT_MISS] = { AT(parent.pid), AT(parent.tid) },
	[EVENT_CLOCK] = { AT(clock.before), AT(clock.after) },
};

static size_t offset_of_word(const struct event *event, int nr)
{
	return event->type < NR_EVENT_TYPES ? fields_of[event->type][nr] : 0;
}

struct event_words event__to_words(const struct event *event)
{
	struct event_words words = {};

	for (int i = 0; i < EVENT_WORDS && offset_of_word(event, i); i++)
		memcpy(&words.at[i], (const u8 *)event + offset_of_word(event, i), sizeof(u64));
	if (event->type == EVENT_TRACEPOINT)
		words.data = event->tracepoint.raw;
	return words;
}

void event__from_words(struct event *event, const struct event_words *words)
{
	for (int i = 0; i < EVENT_WORDS && offset_of_word(event, i); i++)
		memcpy((u8 *)event + offset_of_word(event, i), &words->at[i], sizeof(u64));
	if (event->type == EVENT_TRACEPOINT)
		event->tracepoint.raw = words->data;
}
