// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/process/goroutines.h"

#include "code/unwind.h"
#include "runtimes/frames.h"
#include "runtimes/go/layout.h"

static int by_id(const void *a, const void *b)
{
	return compare(((const struct parked_goroutine *)a)->id,
		       ((const struct parked_goroutine *)b)->id);
}

static void add_goroutine(struct goroutines *goroutines, const struct view *view, u64 g, u64 id)
{
	const struct memory *memory = &view->space->memory;
	const struct arch *arch = view->snapshot->host.arch;
	struct parked_goroutine parked = { id };
	struct registers regs = {};

	registers__set(&regs, arch->ip, memory__word(memory, g + GO_G_SAVED_IP));
	registers__set(&regs, arch->sp, memory__word(memory, g + GO_G_SAVED_SP));
	unwind(view, memory, &regs, &parked.stack);
	if (stack__own_frame(&parked.stack))
		vec__push(&goroutines->list, parked);
	else
		vec__exit(&parked.stack.frames);
}

void goroutines__init(struct goroutines *goroutines, const struct view *view)
{
	const struct memory *memory = &view->space->memory;
	u64 all = 0, array, nr, id_offset, nr_parked = 0;

	*goroutines = (struct goroutines){};
	vec__for_each(thread, &view->snapshot->threads)
		all = all ?: thread->goroutine.all;
	if (!all)
		return;
	array = memory__word(memory, all);
	nr = memory__word(memory, all + WORD_SIZE);
	id_offset = memory__word(memory, memory__word(memory, array) + GO_G_ID_LAST) == GO_MAIN_ID ?
			    GO_G_ID_LAST :
			    GO_G_ID_FIRST;
	for (u64 seen = 0; seen < min(nr, GO_MAX_LISTED) && nr_parked < GO_MAX_PARKED; seen++) {
		u64 g = memory__word(memory, array + GO_LISTED_INDEX(seen, nr) * WORD_SIZE);
		u64 status = memory__word(memory, g + id_offset - WORD_SIZE);

		if (!GO_IS_PARKED(status))
			continue;
		add_goroutine(goroutines, view, g, memory__word(memory, g + id_offset));
		nr_parked++;
	}
	goroutines->is_cut = nr > GO_MAX_LISTED || nr_parked == GO_MAX_PARKED;
	vec__sort(&goroutines->list, by_id);
}

void goroutines__exit(struct goroutines *goroutines)
{
	vec__for_each(goroutine, &goroutines->list)
		vec__exit(&goroutine->stack.frames);
	vec__exit(&goroutines->list);
}
