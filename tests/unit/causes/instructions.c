// SPDX-License-Identifier: GPL-2.0-only
/* Faults of the instruction itself. */
#include "example.h"

#define DIVIDE	     "\xf7\xf9" /* idiv ecx */
#define ALIGNED_LOAD "\x0f\x28\x07" /* movaps xmm0, [rdi] */
#define UD2	     "\x0f\x0b"

enum { TRAP_NR_INVALID_OPCODE = 6, TRAP_NR_SIMD = 19 };

EXAMPLE(misaligned_vector, misaligned, noncanonical, "16-byte alignment")
{
	start_refused(s, ALIGNED_LOAD, SYNTHETIC_DATA + 4);
}

EXAMPLE(ud2, trap, unsupported, "ud2")
{
	start_trap(s, UD2, SIGILL, ILL_ILLOPN, TRAP_NR_INVALID_OPCODE);
}

EXAMPLE(missing_feature, unsupported, trap, "Unsupported")
{
	start_trap(s, "\x62\xf1\x7d\x48\xef\xc0", SIGILL, ILL_ILLOPN, TRAP_NR_INVALID_OPCODE);
}

EXAMPLE(divisor_of_zero, zero_divisor, divide_overflow, "is 0")
{
	start_trap(s, DIVIDE, SIGFPE, FPE_INTDIV, X86_TRAP_DIVIDE);
	REG(s, RAX) = 7;
}

EXAMPLE(least_int_by_minus_one, divide_overflow, zero_divisor, "is -1")
{
	start_trap(s, DIVIDE, SIGFPE, FPE_INTDIV, X86_TRAP_DIVIDE);
	REG(s, RAX) = 0x80000000;
	REG(s, RDX) = REG(s, RCX) = 0xffffffff;
}

EXAMPLE(unmasked_division, float_exception, zero_divisor, "a division by zero")
{
	start_trap(s, "\xf2\x0f\x5e\xc1", SIGFPE, FPE_FLTDIV, TRAP_NR_SIMD); /* divsd */
}

EXAMPLE(sigfpe_from_outside, sent, float_exception, "SIGFPE")
{
	start_trap(s, "\xf2\x0f\x5e\xc1", SIGFPE, SI_USER, TRAP_NR_SIMD);
	s->signal->info[0] = 55;
}
