// SPDX-License-Identifier: GPL-2.0-only
/* What is read of a target's files: a build id, a perf map and DWARF expressions. */
#include "code/expression.h"
#include "fuzz.h"
#include "record/helper/perf-map.h"

static void evaluate(const u8 *data, size_t size, const struct synthetic *s)
{
	struct expression_context context = { s->snapshot.host.arch, &s->snapshot.space.memory,
					      &s->signal->regs };
	struct cursor from = cursor__of(data, size);
	struct location location;
	Dwarf_Op ops[64] = {};
	size_t nr = 0;

	for (; nr < ARRAY_SIZE(ops) && cursor__read(&from, &ops[nr].atom); nr++) {
		ops[nr].number = cursor__varint(&from);
		ops[nr].offset = 3 * nr;
	}
	expression__locate(ops, nr, &context, &location);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const u64 stack[] = { SYNTHETIC_CODE + 16, SYNTHETIC_CODE + 32 };
	int fd __close = file_of(data, size);
	struct strings names = {};
	struct build_id id;
	struct synthetic s;

	if (build_id__read(fd, &id))
		build_id__text(&id);
	synthetic__init(&s, "\x90", 1, 0);
	synthetic__memory(&s, s.signal->regs.value[RSP], stack, sizeof(stack));
	arch__complete(s.snapshot.host.arch, s.signal);
	evaluate(data, size, &s);
	perf_map__select(cursor__of(data, size), &s.snapshot, &names);
	/* What it selects must be readable. */
	synthetic__analyze(&s);
	synthetic__exit(&s);
	strings__exit(&names);
	return 0;
}
