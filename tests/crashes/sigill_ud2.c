// SPDX-License-Identifier: GPL-2.0-only
/* A state machine reaches a case that was thought impossible.
 * The compiler's trap instruction, ud2, is executed on purpose. */
#define _GNU_SOURCE
#include <unistd.h>
#include "announce.h"

KEEP int next_state(int state)
{
	if (state > 2)
		__builtin_trap();
	return state + 1;
}
KEEP int step_machine(int state)
{
	return next_state(state) + 1;
}

int main(void)
{
	announce(gettid(), UNKNOWN, 0);
	return step_machine(9) + 1;
}
