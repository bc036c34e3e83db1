// SPDX-License-Identifier: GPL-2.0-only
/* Faults that an earlier change to the mappings explains. */
#include "example.h"

EXAMPLE(library_has_shrunk, overwritten, file_unbacked, "plugin.so")
{
	start_bus_error(s, 100);
	add_library(s, UNMAPPED);
}

EXAMPLE(library_is_as_it_was, file_unbacked, overwritten, "Likely file not backed")
{
	start_bus_error(s, 2 * PAGE);
	add_library(s, UNMAPPED);
}

EXAMPLE(call_into_unloaded_library, unloaded, unmapped, "plugin.so")
{
	start_jump(s, UNMAPPED + 16);
	add_library(s, UNMAPPED)->info.removed =
		add_change(s, CALL_MUNMAP, UNMAPPED, 2 * PAGE)->tai;
}

EXAMPLE(read_after_munmap, unmapped, unloaded, "Use after unmap")
{
	start_read(s, LOAD, UNMAPPED, UNMAPPED);
	add_change(s, CALL_MUNMAP, UNMAPPED, PAGE);
}

EXAMPLE(stale_pointer_after_a_sweep_next_door, unmapped, bad_index, "Use after unmap")
{
	start_read(s, LOAD_FIELD, DATA_END + 16, DATA_END + 16 + 0x28);
	add_fault(s, DATA_END + 8, SYNTHETIC_CODE);
	add_change(s, CALL_MUNMAP, DATA_END, 16 * PAGE);
	for (u64 page = SYNTHETIC_DATA; page < DATA_END; page += PAGE)
		add_fault(s, page, SYNTHETIC_CODE + PAGE / 2);
	add_fault(s, DATA_END + 16 + 0x28, SYNTHETIC_CODE);
}

EXAMPLE(unmap_or_overrun, unmapped, protected, "Likely use after unmap")
{
	start_read(s, LOAD, DATA_END + 128, DATA_END + 128);
	add_fault(s, SYNTHETIC_DATA, SYNTHETIC_CODE);
	add_change(s, CALL_MUNMAP, DATA_END, 16 * PAGE);
	add_fault(s, DATA_END + 128, SYNTHETIC_CODE);
}

EXAMPLE(end_of_a_block_trimmed_off_the_heap, unmapped, protected, "Likely use after unmap")
{
	start_read(s, LOAD_BYTE_AT, UNMAPPED, UNMAPPED + 8 * PAGE);
	REG(s, RSI) = 8 * PAGE;
	synthetic__map(s, UNMAPPED, PAGE, RW | MAPPING_HEAP);
	add_fault(s, UNMAPPED + 8 * PAGE, SYNTHETIC_CODE);
	add_change(s, CALL_BRK, UNMAPPED + PAGE, 16 * PAGE);
	add_fault(s, UNMAPPED + 8 * PAGE, SYNTHETIC_CODE);
}

EXAMPLE(write_after_mprotect, protected, not_inherited, "from rw- to r--")
{
	start_write(s, STORE, UNMAPPED, UNMAPPED);
	refuse(s, UNMAPPED, PAGE, MAPPING_READ);
	add_change(s, CALL_MPROTECT, UNMAPPED, PAGE)->prot = MAPPING_READ;
}

EXAMPLE(never_writable, readonly, protected, "read-only")
{
	struct map_change *change;

	start_write(s, STORE, UNMAPPED, UNMAPPED);
	refuse(s, UNMAPPED, PAGE, MAPPING_READ);
	change = add_change(s, CALL_MPROTECT, UNMAPPED, PAGE);
	change->prot = change->old_prot = MAPPING_READ;
}

EXAMPLE(write_to_the_start_of_a_readonly_neighbour, readonly, overrun, "read-only")
{
	start_write(s, STORE, DATA_END, DATA_END);
	refuse(s, DATA_END, PAGE, MAPPING_READ);
	add_fault(s, DATA_END - PAGE, SYNTHETIC_CODE);
	add_fault(s, DATA_END, SYNTHETIC_CODE);
}

EXAMPLE(left_out_of_the_fork, not_inherited, unmapped, "MADV_DONTFORK")
{
	start_read(s, LOAD, UNMAPPED, UNMAPPED);
	add_change(s, CALL_DONTFORK, UNMAPPED, PAGE)->flags |= CHANGE_INHERITED;
}

EXAMPLE(put_back_before_the_fork, wild, not_inherited, "nothing is mapped")
{
	start_read(s, LOAD, UNMAPPED, UNMAPPED);
	add_change(s, CALL_DONTFORK, UNMAPPED, PAGE)->flags |= CHANGE_INHERITED;
	add_change(s, CALL_DOFORK, UNMAPPED, PAGE)->flags |= CHANGE_INHERITED;
}
