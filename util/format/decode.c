// SPDX-License-Identifier: GPL-2.0-only
#include "format/decode.h"

#include "arch/arch.h"
#include "format/versions.h"

#define MIN_PAGE_SIZE KiB
#define MAX_PAGE_SIZE MiB

static bool is_page_size(u32 size)
{
	return size >= MIN_PAGE_SIZE && size <= MAX_PAGE_SIZE && !(size & (size - 1));
}

/* Makes sure of all that the model promises, whatever the record held. */
static const char *complete(struct crash *crash)
{
	if (!crash->host.arch || !is_page_size(crash->host.page_size) || !crash->threads.nr)
		return MALFORMED;
	vec__for_each(thread, &crash->threads) {
		if (!thread->deliveries.nr)
			return MALFORMED;
		vec__for_each(delivery, &thread->deliveries)
			arch__complete(crash->host.arch, delivery);
		vec__for_each(event, &thread->events) {
			if (event->type != EVENT_OFF_CPU && event->type != EVENT_TRACEPOINT)
				event->type = 0;
		}
	}
	space__sort_memory(&crash->space);
	vec__for_each(sender, &crash->senders)
		space__sort_memory(&sender->space);
	vec__for_each(thread, &crash->others)
		space__sort_memory(&thread->stack);
	space__sort_memory(&crash->deep_stack);
	return NULL;
}

const char *crash__decode(struct crash *crash, const struct record *record)
{
	struct cursor from = cursor__of(record->data, record->size);

	*crash = (struct crash){};
	return (record->version == 1 ? crash__decode_1 : crash__decode_2)(crash, from) ?:
		       complete(crash);
}

const char *bulletin__decode(struct bulletin *bulletin, const struct record *record)
{
	struct cursor from = cursor__of(record->data, record->size);

	*bulletin = (struct bulletin){};
	return record->version == 1 ? bulletin__decode_1(bulletin, record->type, from) :
				      bulletin__decode_2(bulletin, from);
}
