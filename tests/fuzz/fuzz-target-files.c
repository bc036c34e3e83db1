// SPDX-License-Identifier: GPL-2.0-only
/* What the recorder reads, as root, of a target's files: a build id and a perf map. Also unwind
 * expressions. */
#include "fuzz.h"
#include "session/perf-map.h"

static void evaluate(const u8 *data, size_t size, const struct space *memory)
{
	struct unwind_regs regs = { .value[DWARF_SP] = SYNTHETIC_STACK, .known = 1U << DWARF_SP };
	struct cursor from = cursor__of(data, size);
	Dwarf_Op ops[64] = {};
	size_t nr = 0;
	u64 result;

	while (nr < ARRAY_SIZE(ops) && cursor__read(&from, &ops[nr].atom))
		ops[nr++].number = cursor__varint(&from);
	cfi__evaluate(ops, nr, memory, &regs, 0, &result);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const u64 stack[] = { SYNTHETIC_CODE + 16, SYNTHETIC_CODE + 32 };
	int fd __close = file_of(data, size);
	struct build_id id;
	struct synthetic s;
	struct crash crash;

	if (build_id__read(fd, &id))
		build_id__text(&id);
	synthetic__init(&s, "\x90", 1, 0);
	synthetic__memory(&s, SYNTHETIC_STACK, stack, sizeof(stack));
	synthetic__bundle(&s);
	crash__decode(&crash, s.bundle.data, s.bundle.size);
	evaluate(data, size, crash__space(&crash));
	perf_map__select(cursor__of(data, size), &crash, &s.sections);
	crash__exit(&crash);
	/* What it selects must be readable. */
	synthetic__analyze(&s);
	synthetic__exit(&s);
	return 0;
}
