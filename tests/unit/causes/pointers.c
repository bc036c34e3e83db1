// SPDX-License-Identifier: GPL-2.0-only
/* Faults that the pointer's value explains. */
#include "example.h"

EXAMPLE(field_of_map_failed, error_pointer, null, "rdi is -1")
{
	start_read(s, LOAD_FIELD, ~0ULL, 0x27);
}

EXAMPLE(byte_at_minus_one, error_pointer, null, "Likely error pointer")
{
	start_read(s, LOAD_BYTE, ~0ULL, ~0ULL);
}

EXAMPLE(byte_before_null, null, error_pointer, "rdi is null")
{
	start_read(s, "\x0f\xb6\x47\xff", 0, ~0ULL); /* movzx eax, byte [rdi-1] */
}

#define LOAD_THREAD_LOCAL "\x64\x48\x8b\x47\x28" /* mov rax, fs:[rdi+0x28] */

EXAMPLE(canary_of_no_thread, no_thread_pointer, integer, "canary")
{
	start_read(s, LOAD_THREAD_LOCAL, 0, 0x28);
	s->snapshot.threads.at->thread_pointer = 0;
}

EXAMPLE(field_where_a_canary_would_be, null, no_thread_pointer, "rdi is null")
{
	start_read(s, LOAD_FIELD, 0, 0x28);
	s->snapshot.threads.at->thread_pointer = 0;
}

EXAMPLE(jump_to_zero, null_call, integer, "Null call")
{
	start_jump(s, 0);
}

EXAMPLE(jump_to_a_number, integer, null_call, "the number 1500")
{
	start_jump(s, 1500);
}

EXAMPLE(element_of_null, null, bad_index, "Null pointer")
{
	start_read(s, LOAD_INT_AT, 0, 20000000);
	REG(s, RSI) = 5000000;
}

EXAMPLE(null_or_first_element, null, truncated, "Likely null pointer")
{
	start_read(s, LOAD_BYTE_AT, 0, 1500);
	REG(s, RSI) = 1500;
}

EXAMPLE(field_passed_on, null, integer, "or else a small number")
{
	start_read(s, LOAD, 0x80, 0x80);
}

EXAMPLE(misaligned_number, integer, misaligned, "the number 1501")
{
	start_read(s, LOAD, 1501, 1501);
	add_library(s, SYNTHETIC_CODE);
}

static void start_fill(struct synthetic *s, u64 length)
{
	start_write(s, FILL, DATA_END, DATA_END);
	REG(s, RDX) = SYNTHETIC_DATA;
	REG(s, RCX) = length - (DATA_END - SYNTHETIC_DATA);
}

EXAMPLE(fill_of_negative_length, bad_length, bad_index, "-42")
{
	start_fill(s, -42);
}

EXAMPLE(fill_a_little_too_long, overrun, bad_length, "first byte after")
{
	start_fill(s, 17 * PAGE);
}

EXAMPLE(negative_index_into_a_hole, bad_index, unmapped, "an index of -40000")
{
	start_read(s, LOAD_INT_AT, SYNTHETIC_DATA, SYNTHETIC_DATA - 160000);
	REG(s, RSI) = -40000;
	add_change(s, CALL_MUNMAP, SYNTHETIC_DATA - MiB, MiB);
}

EXAMPLE(low_half_at_index_zero, truncated, error_pointer, "low 32 bits of 0x7f0012345670")
{
	start_read(s, LOAD_BYTE_AT, 0, 0x12345670);
	synthetic__map(s, SYNTHETIC_DATA + 0x12345000, PAGE, RW);
	REG(s, RSI) = 0x12345670;
	REG(s, RBX) = SYNTHETIC_DATA + 0x12345670;
}

EXAMPLE(low_half_of_nothing, wild, truncated, "Wild pointer")
{
	start_read(s, LOAD, 0x12345670, 0x12345670);
}

EXAMPLE(poison, noncanonical, misaligned, "poison")
{
	start_refused(s, LOAD, 0xdeadbeefdeadbeef);
}
