// SPDX-License-Identifier: GPL-2.0-only
/* Stacks that ran out, or were overwritten. */
#include "example.h"

EXAMPLE(push_below_the_stack, stack_overflow, smashed_return, "used up")
{
	start_write(s, PUSH, 0, SYNTHETIC_STACK - 8);
	REG(s, RSP) = SYNTHETIC_STACK;
}

EXAMPLE(scan_below_a_stack_with_room, overrun, stack_overflow, "before the start")
{
	start_read(s, LOAD_BYTE, SYNTHETIC_STACK - 1, SYNTHETIC_STACK - 1);
	add_fault(s, SYNTHETIC_STACK + 2 * PAGE - 1, SYNTHETIC_CODE);
	add_fault(s, SYNTHETIC_STACK + PAGE - 1, SYNTHETIC_CODE);
	add_fault(s, SYNTHETIC_STACK - 1, SYNTHETIC_CODE);
}

EXAMPLE(return_to_text, smashed_return, noncanonical, "\"AAAAAAAA\"")
{
	start_refused(s, "\xc3", 0);
	synthetic__memory(s, REG(s, RSP), "AAAAAAAA", 8);
}
