// SPDX-License-Identifier: GPL-2.0-only
/* arm64's own checks of pointers. */
#include <elf.h>
#include "arch/arm64/abi.h"
#include "example.h"

#define ARM64_LOAD   0xf9400000 /* ldr x0, [x0] */
#define ARM64_CHECK  0xd50323bf /* autiasp */
#define DATA_ABORT   (0x24ULL << 26)
#define FETCH_ABORT  (0x20ULL << 26)
#define FAILED_CHECK (0x1cULL << 26)
#define TAG_CODE     9
#define LETTERS	     0x7878787878787878ULL

static void start_on_arm64(struct synthetic *s, u32 insn, int signo, int code, u64 esr, u64 address)
{
	synthetic__init(s, (const char *)&insn, sizeof(insn), 0);
	s->snapshot.host.arch = arch__find(EM_AARCH64);
	s->snapshot.host.code_bits = 48;
	s->signal->regs = registers__of(
		(u64[ARM64_NR_REGS]){ address, [ARM64_SP] = REG(s, RSP),
				      [ARM64_PC] = SYNTHETIC_CODE, [ARM64_SYSCALL] = ~0ULL },
		ARM64_NR_REGS);
	s->signal->signo = signo;
	s->signal->code = code;
	s->signal->info[0] = s->signal->trap_details[ARM64_FAR] = address;
	s->signal->trap_details[ARM64_ESR] = esr;
}

/* The function loaded @saved from its frame, and then returned to @link. */
static void start_bad_return(struct synthetic *s, u64 saved, u64 link)
{
	start_on_arm64(s, 0, SIGSEGV, SEGV_MAPERR, FETCH_ABORT, link & ARM64_UNTAGGED);
	s->signal->code_len = 0;
	REG(s, ARM64_PC) = link & ARM64_UNTAGGED;
	REG(s, ARM64_LR) = link;
	synthetic__memory(s, REG(s, ARM64_SP) - WORD_SIZE, &saved, sizeof(saved));
}

EXAMPLE(wrong_tag, tag_mismatch, noncanonical, "tag 5")
{
	start_on_arm64(s, ARM64_LOAD, SIGSEGV, TAG_CODE, DATA_ABORT, 5ULL << 56 | SYNTHETIC_DATA);
}

EXAMPLE(tagged_null, null, tag_mismatch, "read of 0x0")
{
	start_on_arm64(s, ARM64_LOAD, SIGSEGV, SEGV_MAPERR, DATA_ABORT, 5ULL << 56);
}

EXAMPLE(check_that_traps, bad_signature, unsupported, "autiasp")
{
	start_on_arm64(s, ARM64_CHECK, SIGILL, ILL_ILLOPN, FAILED_CHECK, SYNTHETIC_CODE);
}

EXAMPLE(check_that_spoils_the_pointer, bad_signature, noncanonical, "xxxxxxxx")
{
	start_bad_return(s, LETTERS, 0x7820787878787878);
}

EXAMPLE(letters_that_look_spoilt, smashed_return, bad_signature, "xxxxxx x")
{
	start_bad_return(s, 0x7820787878787878, 0x7820787878787878);
}
