// SPDX-License-Identifier: GPL-2.0-only
/* Any bytes, as the code of each architecture. */
#include <elf.h>
#include "fuzz.h"

static void decode_all(const struct arch *arch, const u8 *data, size_t size)
{
	struct registers regs = { .known = ~0ULL };
	struct effect steps[MAX_INSN_STEPS];
	struct stack_effect stack_effect;
	struct jump_table table;
	struct insn insn;

	for (size_t at = 0; at < size; at++) {
		size_t nr = arch->decode_steps(steps, data + at, size - at, at);

		/* A walk through the code relies on this to get any further. */
		if (nr > MAX_INSN_STEPS || (nr && !steps[nr - 1].length))
			abort();
		arch->decode_stack_effect(&stack_effect, data + at, size - at, at);
	}
	arch->decode(&insn, data, size, &(struct insn_context){ &regs });
	if (arch->decode_switch && size >= arch->max_insn_length)
		arch->decode_switch(&table, data, size, 0);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	decode_all(arch__find(EM_X86_64), data, size);
	decode_all(arch__find(EM_AARCH64), data, size);
	return 0;
}
