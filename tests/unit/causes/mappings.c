// SPDX-License-Identifier: GPL-2.0-only
/* Faults that the mapping explains, or does not fit. */
#include "example.h"

EXAMPLE(machine_check, memory_error, file_unbacked, "memory error")
{
	start_bus_error(s, 2 * PAGE);
	s->signal->code = BUS_MCEERR_AR;
}

EXAMPLE(address_is_not_the_operands, impossible, bad_index, "Impossible")
{
	start_read(s, LOAD, SYNTHETIC_DATA, UNMAPPED);
}

EXAMPLE(guard_region, wild, impossible, "guard region")
{
	start_read(s, LOAD, SYNTHETIC_DATA + PAGE, SYNTHETIC_DATA + PAGE);
	strcpy(s->snapshot.host.kernel, "6.13.0");
}

EXAMPLE(past_the_files_end, file_truncated, memory_error, "only 100")
{
	start_bus_error(s, 100);
}

EXAMPLE(within_the_files_last_page, file_unbacked, file_truncated, "within its size")
{
	start_bus_error(s, PAGE + 1);
}

EXAMPLE(jump_into_data, nonexec, readonly, "Not executable")
{
	start_jump(s, SYNTHETIC_DATA);
	s->signal->code = SEGV_ACCERR;
}

EXAMPLE(off_the_end_of_the_code, wild, overrun, "fetch of code at")
{
	start_jump(s, SYNTHETIC_CODE + PAGE);
}

EXAMPLE(jump_into_nothing, wild, nonexec, "jump to")
{
	start_jump(s, UNMAPPED);
}

EXAMPLE(write_to_reserved_space, wild, readonly, "reserved")
{
	start_write(s, STORE, UNMAPPED, UNMAPPED);
	refuse(s, UNMAPPED, PAGE, 0);
}

EXAMPLE(mappings_were_lost, unknown, wild, "does not say why")
{
	start_read(s, LOAD, UNMAPPED, UNMAPPED);
	s->snapshot.process.flags = 0;
}

/* The rule for the unknown applies to everything, so it is enough that it loses. */
EXAMPLE(any_other_finding, wild, unknown, "Wild pointer")
{
	start_read(s, LOAD, UNMAPPED, UNMAPPED);
}
