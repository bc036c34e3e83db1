// SPDX-License-Identifier: GPL-2.0-only
#include "record/helper/annotations.h"

#include "model/limits.h"
#include "record/helper/perf-map.h"

struct head {
	u64 site, is_healthy, nr_moved, nr_noted, nr_jit, has_log;
};

void annotations__exit(struct annotations *annotations)
{
	vec__exit(&annotations->moved);
}

void annotations__encode(const struct annotations *annotations, const struct snapshot *snapshot,
			 struct buffer *to)
{
	struct head head = { annotations->site,	       annotations->is_healthy,
			     annotations->moved.nr,    snapshot->noted_symbols.nr,
			     snapshot->jit_symbols.nr, !!snapshot->last_words.log };

	buffer__add(to, &head, sizeof(head));
	buffer__add(to, annotations->moved.at, head.nr_moved * sizeof(struct moved_code));
	vec__for_each(symbol, &snapshot->noted_symbols) {
		buffer__add(to, symbol, sizeof(*symbol));
		buffer__add(to, symbol->name, strlen(symbol->name) + 1);
	}
	vec__for_each(symbol, &snapshot->jit_symbols) {
		buffer__add(to, symbol, sizeof(*symbol));
		buffer__add(to, symbol->name, strlen(symbol->name) + 1);
	}
	if (head.has_log)
		buffer__printf(to, "%s%c%s%c", snapshot->last_words.log, 0,
			       snapshot->last_words.stack, 0);
}

void annotations__decode(struct annotations *annotations, struct snapshot *snapshot,
			 struct cursor from)
{
	struct noted_symbol noted;
	struct moved_code moved;
	struct jit_symbol jit;
	struct head head;

	cursor__read(&from, &head);
	annotations->site = head.site;
	annotations->is_healthy = head.is_healthy;
	for (u64 i = 0;
	     i < min(head.nr_moved, snapshot->space.vmas.nr) && cursor__read(&from, &moved); i++)
		vec__push(&annotations->moved, moved);
	for (u64 i = 0; i < min(head.nr_noted, MAX_NOTED_SYMBOLS); i++) {
		if (cursor__read(&from, &noted) && (noted.name = cursor__string(&from)))
			vec__push(&snapshot->noted_symbols, noted);
	}
	for (u64 i = 0; i < min(head.nr_jit, MAX_JIT_NAMES); i++) {
		if (cursor__read(&from, &jit) && (jit.name = cursor__string(&from)))
			vec__push(&snapshot->jit_symbols, jit);
	}
	if (head.has_log) {
		snapshot->last_words.log = cursor__string(&from);
		snapshot->last_words.stack = cursor__string(&from);
	}
}
