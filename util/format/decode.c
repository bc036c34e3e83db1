// SPDX-License-Identifier: GPL-2.0-only
#include "format/decode.h"

#include "arch/arch.h"
#include "base/log.h"
#include "format/versions.h"

#define MIN_PAGE_SIZE KiB
#define MAX_PAGE_SIZE MiB

static bool is_page_size(u32 size)
{
	return size >= MIN_PAGE_SIZE && size <= MAX_PAGE_SIZE && !(size & (size - 1));
}

/* Makes sure of all that the model promises, whatever the record held. */
static const char *complete(struct snapshot *snapshot)
{
	if (!snapshot->host.arch || !is_page_size(snapshot->host.page_size) ||
	    !snapshot->threads.nr)
		return MALFORMED;
	snapshot__for_each_ended(thread, snapshot) {
		if (!thread->deliveries.nr)
			return MALFORMED;
		vec__for_each(delivery, &thread->deliveries)
			arch__complete(snapshot->host.arch, delivery);
		vec__for_each(event, &thread->events) {
			if (event->type != EVENT_OFF_CPU && event->type != EVENT_TRACEPOINT)
				event->type = 0;
		}
	}
	memory__sort(&snapshot->space.memory);
	vec__for_each(sender, &snapshot->senders)
		memory__sort(&sender->space.memory);
	return NULL;
}

int snapshot__decode(struct snapshot *snapshot, const struct record *record, const char **why)
{
	struct cursor from = cursor__of(record->data, record->size);

	*snapshot = (struct snapshot){};
	return reject_if(
		(record->version == 1 ? snapshot__decode_1 : snapshot__decode_2)(snapshot, from) ?:
			complete(snapshot),
		why);
}

int metadata__decode(struct metadata *metadata, const struct record *record, const char **why)
{
	struct cursor from = cursor__of(record->data, record->size);

	*metadata = (struct metadata){};
	return reject_if(record->version == 1 ? metadata__decode_1(metadata, record->type, from) :
						metadata__decode_2(metadata, from),
			 why);
}
