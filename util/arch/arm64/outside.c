// SPDX-License-Identifier: GPL-2.0-only
/* What arm64 leaves of a thread in a core, a signal's frame and a sample. */
#include <elf.h>
#include <errno.h>
#include <signal.h>

#include "arch/arm64/arm64.h"
#include "arch/arm64/encoding.h"
#include "arch/arm64/traps.h"
#include "model/snapshot.h"

#define SVC_0	    0xd4000001
#define ESR_MAGIC   0x45535201
#define MAX_RECORDS 16

/* Offsets in a signal's frame. Records, each with a magic and a size, follow the registers. */
enum {
	ALTSTACK = 128 + 16,
	ALTSTACK_SIZE = 128 + 32,
	FAULT_ADDRESS = ARM64_FRAME_REGISTERS - 8,
	RECORDS = ARM64_FRAME_REGISTERS + 280,
};

static void read_core_note(u32 type, struct cursor from, struct thread *thread, struct host *host)
{
	u64 words[ARM64_NR_USER_REGS], masks[2];

	if (type == NT_PRSTATUS && cursor__read(&from, &words)) {
		thread->regs = registers__of(words, ARM64_NR_USER_REGS);
		registers__set(&thread->regs, ARM64_SYSCALL, ~0ULL);
	} else if (type == NT_ARM_TLS) {
		cursor__read(&from, &thread->thread_pointer);
	} else if (type == NT_ARM_PAC_MASK && cursor__read(&from, &masks) && masks[1]) {
		host->code_bits = __builtin_ctzll(masks[1]);
	}
}

/*
 * The kernel forgets the call before it delivers a signal. If it is going to restart it, it has
 * put pc and x0 back; if not, the first argument is lost.
 */
static s64 find_syscall(struct registers *regs, const struct memory *memory,
			u64 arguments[NR_SYSCALL_ARGUMENTS])
{
	u64 *r = regs->value;
	u32 code[2] = {};

	memcpy(arguments, r, NR_SYSCALL_ARGUMENTS * sizeof(*r));
	memory__read(memory, r[ARM64_PC] - INSN_SIZE, code, sizeof(code));
	if ((s32)r[ARM64_SYSCALL] >= 0 || registers__has(regs, ARM64_ORIG_X0))
		arguments[0] = r[ARM64_ORIG_X0];
	if ((s32)r[ARM64_SYSCALL] < 0)
		registers__set(regs, ARM64_SYSCALL,
			       code[0] == SVC_0 || code[1] == SVC_0 ? r[ARM64_SYSCALL_ARGUMENT] :
								      ~0ULL);
	arguments[0] &= ARM64_UNTAGGED;
	return (s64)r[ARM64_SYSCALL];
}

static u64 class_of_access(const struct delivery *delivery)
{
	const u64 *r = delivery->regs.value, address = delivery->info[0];
	bool is_misaligned = delivery->signo == SIGBUS && delivery->code == BUS_ADRALN;

	if (untagged(address) == untagged(r[ARM64_PC]))
		return is_misaligned ? CLASS_PC_ALIGNMENT : CLASS_FETCH;
	return is_misaligned && address == r[ARM64_SP] && address % 16 ? CLASS_SP_ALIGNMENT :
									 CLASS_DATA;
}

static void infer_trap(struct delivery *delivery)
{
	u64 *esr = &delivery->trap_details[ARM64_ESR], status = STATUS_TRANSLATION;

	if (delivery->signo == SIGILL && delivery->code == ILL_ILLOPN)
		*esr = (u64)CLASS_AUTHENTICATION << ESR_CLASS_SHIFT;
	if (delivery->signo != SIGSEGV && delivery->signo != SIGBUS)
		return;
	if (delivery->signo == SIGBUS && delivery->code == BUS_ADRALN)
		status = STATUS_ALIGNMENT;
	else if (delivery->signo == SIGSEGV && delivery->code == SEGV_ACCERR)
		status = STATUS_PERMISSION;
	*esr = class_of_access(delivery) << ESR_CLASS_SHIFT | status;
	delivery->trap_details[ARM64_FAR] = delivery->info[0];
}

static u64 find_esr(const struct memory *memory, u64 record)
{
	for (int i = 0; i < MAX_RECORDS; i++) {
		u64 head = memory__word(memory, record);

		if ((u32)head == ESR_MAGIC)
			return memory__word(memory, record + WORD_SIZE);
		record += head >> 32;
	}
	return 0;
}

/* The syndrome outlives its fault, so it counts only if the instruction here can have had it. */
static bool is_fresh(const struct memory *memory, const struct delivery *delivery, u64 class)
{
	u64 pc = delivery->regs.value[ARM64_PC], address = untagged(delivery->info[0]);
	struct insn_context context = { &delivery->regs };
	u8 code[INSN_SIZE];
	struct insn insn;

	if (class != CLASS_DATA)
		return (class == CLASS_FETCH || class == CLASS_PC_ALIGNMENT) &&
		       address == untagged(pc);
	arm64_arch.decode(&insn, code, memory__read(memory, pc, code, sizeof(code)), &context);
	for (size_t i = 0; i < insn.nr_operands; i++) {
		if (address - untagged(insn.operands[i].address) < insn.operands[i].size)
			return true;
	}
	return false;
}

static void read_signal_frame(const struct memory *memory, u64 sp, struct delivery *delivery)
{
	u64 esr = find_esr(memory, sp + RECORDS), class = esr >> ESR_CLASS_SHIFT & 0x3f;
	bool is_misaligned = class == CLASS_PC_ALIGNMENT ||
			     (esr & ARM64_FAULT_STATUS) == STATUS_ALIGNMENT;

	arm64_arch.step_out_of_signal(memory, sp, &delivery->regs);
	registers__set(&delivery->regs, ARM64_PSTATE,
		       memory__word(memory, sp + ARM64_FRAME_REGISTERS + ARM64_PSTATE * WORD_SIZE));
	registers__set(&delivery->regs, ARM64_SYSCALL, ~0ULL);
	delivery->altstack = memory__word(memory, sp + ALTSTACK);
	delivery->altstack_size = memory__word(memory, sp + ALTSTACK_SIZE);
	delivery->trap_details[ARM64_ESR] = esr;
	delivery->trap_details[ARM64_FAR] = delivery->info[0] = memory__word(memory,
									     sp + FAULT_ADDRESS);
	if (!is_fresh(memory, delivery, class))
		return;
	delivery->signo = is_misaligned ? SIGBUS : SIGSEGV;
	delivery->code = is_misaligned ? BUS_ADRALN : SEGV_MAPERR;
}

static const u8 sampled[] = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
			      17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 };

const struct outside_view arm64_outside = {
	read_core_note,
	find_syscall,
	infer_trap,
	read_signal_frame,
	.saved_context = ARM64_FRAME_REGISTERS + ARM64_SP * WORD_SIZE,
	.sampled = { sampled, ARRAY_SIZE(sampled) },
	.perf_mask = (1ULL << ARRAY_SIZE(sampled)) - 1,
	.syscall = ARM64_SYSCALL,
	.goroutine = 28,
	.goroutine_slot = 16,
};
