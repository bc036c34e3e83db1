// SPDX-License-Identifier: GPL-2.0-only
/* The table, with the registers and the stack's conventions. */
#include "arch/arm64/arm64.h"

#include <elf.h>
#include <linux/audit.h>

#include "arch/arm64/decode.h"
#include "arch/arm64/encoding.h"
#include "arch/arm64/features.h"
#include "arch/arm64/traps.h"

#define CONTROL_BLOCK 16

#define MINIDUMP_ARM64	 0x8003
#define MINIDUMP_INTEGER 0x80000002

static const char *const names[ARM64_NR_REGS] = {
	"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",	    "x7",      "x8",
	"x9",  "x10", "x11", "x12", "x13", "x14", "x15",    "x16",     "x17",
	"x18", "x19", "x20", "x21", "x22", "x23", "x24",    "x25",     "x26",
	"x27", "x28", "x29", "x30", "sp",  "pc",  "pstate", "orig_x0", "syscallno",
};

/* Every list is a beginning of this one. */
static const u8 in_order[] = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
			       17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33 };

/* An adr; or an adrp, and an add to its register soon after. */
static size_t find_reference(const u8 *code, size_t size, u64 address, u64 target)
{
	const u32 add = 0x91000000 | (target & 0xfff) << 10, reach = 16;
	u32 insn, later;

	for (size_t at = -address % sizeof(insn); at + sizeof(insn) <= size; at += sizeof(insn)) {
		s64 offset;

		memcpy(&insn, code + at, sizeof(insn));
		offset = ((s32)(insn << 8) >> 11 & ~3) | (insn >> 29 & 3);
		if ((insn & 0x9f000000) == 0x10000000 && address + at + offset == target)
			return at;
		if ((insn & 0x9f000000) != 0x90000000 ||
		    ((address + at) >> 12) + offset != target >> 12)
			continue;
		for (size_t i = 1; i < reach && at + (i + 1) * sizeof(insn) <= size; i++) {
			memcpy(&later, code + at + i * sizeof(insn), sizeof(later));
			if ((later & ~0x1f) == (add | (insn & 0x1f) << 5))
				return at;
		}
	}
	return size;
}

static bool ends_with_call(const u8 before[MAX_CALL_LENGTH])
{
	struct effect effect;

	return arm64__decode_effect(&effect, before + MAX_CALL_LENGTH - INSN_SIZE, INSN_SIZE, 0) &&
	       effect.kind == EFFECT_CALL;
}

static int copy_destination(const struct insn *insn __maybe_unused)
{
	return 0;
}

/* glibc's loops keep the destination's end: the copy's in x5, and the fill's in x4. */
static size_t guess_copy_length(const struct insn *insn __maybe_unused,
				const struct registers *regs, u64 lengths[MAX_COPY_GUESSES])
{
	u64 start = regs->value[0], left = regs->value[2];
	u64 of_copy = regs->value[5] - start, of_fill = regs->value[4] - start;

	/* x2 has counted down from the length, by less than all the memory that there is. */
	lengths[0] = of_copy - left < of_fill - left ? of_copy : of_fill;
	if (lengths[0] - left > 64 * GiB)
		lengths[0] = left;
	return 1;
}

static bool step_out_of_leaf(const struct memory *memory __maybe_unused,
			     const struct registers *regs, struct registers *caller)
{
	*caller = *regs;
	caller->known &= ~bit_of(ARM64_LR);
	registers__set(caller, ARM64_PC, regs->value[ARM64_LR]);
	return registers__has(regs, ARM64_LR);
}

/* longjmp() too goes by the link register, but a bad one leaves no sound stack pointer. */
static bool has_just_returned(const struct memory *memory __maybe_unused,
			      const struct registers *regs)
{
	return is_at_link(regs) && arm64__is_canonical(regs->value[ARM64_SP]);
}

static bool is_sigreturn(const u8 code[MAX_SIGRETURN_LENGTH])
{
	static const u32 trampoline[] = { 0xd2801168, 0xd4000001 }; /* mov x8, #139; svc #0 */

	return !memcmp(code, trampoline, sizeof(trampoline));
}

static bool step_out_of_signal(const struct memory *memory, u64 sp, struct registers *caller)
{
	u64 value;

	*caller = (struct registers){};
	for (int reg = 0; reg <= ARM64_PC; reg++) {
		if (memory__read_word(memory, sp + ARM64_FRAME_REGISTERS + reg * WORD_SIZE, &value))
			registers__set(caller, reg, value);
	}
	return registers__has(caller, ARM64_PC) && registers__has(caller, ARM64_SP);
}

/* The kernel may have given up a call that it was going to restart. */
static bool is_saved_context(const struct memory *memory, u64 address,
			     const struct delivery *delivery)
{
	u64 words[2], pc = delivery->regs.value[ARM64_PC];

	return memory__read(memory, address, words, sizeof(words)) == sizeof(words) &&
	       words[0] == delivery->sp &&
	       (words[1] == pc || (delivery->syscall >= 0 && words[1] == pc + INSN_SIZE));
}

static s64 tls_offset(u64 size __maybe_unused, u64 alignment)
{
	return (s64)round_up(CONTROL_BLOCK, max(alignment, 1));
}

static size_t fill_core_registers(u64 words[MAX_REGS], const struct registers *regs,
				  u64 thread_pointer __maybe_unused)
{
	memcpy(words, regs->value, ARM64_NR_USER_REGS * sizeof(*words));
	return ARM64_NR_USER_REGS;
}

static size_t list_core_notes(struct core_note notes[MAX_CORE_NOTES], const struct host *host,
			      u64 thread_pointer)
{
	const u64 signature = ARM64_UNTAGGED >> 1 & ~host__unsigned(host, ~0ULL);

	notes[0] = (struct core_note){ NT_ARM_TLS, 1, { thread_pointer } };
	notes[1] = (struct core_note){ NT_ARM_PAC_MASK, 2, { signature, signature } };
	return host->code_bits ? 2 : 1;
}

/* Only the one for signed pointers: a debugger would want registers for most of the others. */
static u64 core_capabilities(const struct host *host)
{
	return host->code_bits ? 1ULL << PACA_BIT : 0;
}

/* Breakpad's own layout, which its Linux client writes. Not every reader knows Microsoft's. */
static void add_minidump_context(struct buffer *to, const struct registers *regs)
{
	struct __attribute__((packed)) {
		u64 flags, general[ARM64_PC + 1];
		u32 pstate, fpsr, fpcr;
		u64 vector[64];
	} context = { .flags = MINIDUMP_INTEGER, .pstate = regs->value[ARM64_PSTATE] };

	memcpy(context.general, regs->value, sizeof(context.general));
	buffer__add(to, &context, sizeof(context));
}

const struct arch arm64_arch = {
	.name = "aarch64",
	.machine = EM_AARCH64,

	.nr_regs = ARM64_NR_REGS,
	.ip = ARM64_PC,
	.sp = ARM64_SP,
	.fp = ARM64_FP,
	.link = ARM64_LR,
	.result = 0,
	.register_names = names,
	.general = { in_order, ARM64_SP + 1 },
	.shown = { in_order, ARM64_NR_USER_REGS },
	.dwarf = { in_order, ARM64_PC + 1 },
	.arguments = { in_order, 8 },
	.string_starts = { in_order, 3 },
	.preserved = (1ULL << ARM64_LR) - (1ULL << 19),

	.describe_fault = arm64__describe_fault,
	.describe_delivery = arm64__describe_delivery,
	.list_trap_details = arm64__list_trap_details,
	.is_canonical = arm64__is_canonical,
	.breakpoint = "brk",
	.last_resort = INSN_TRAP,

	.max_insn_length = INSN_SIZE,
	.decode = arm64__decode,
	.decode_effect = arm64__decode_effect,
	.decode_steps = arm64__decode_steps,
	.decode_switch = arm64__decode_switch,
	.ends_with_call = ends_with_call,
	.find_reference = find_reference,
	.copy_destination = copy_destination,
	.guess_copy_length = guess_copy_length,
	.has_feature = arm64__has_feature,

	.stack_alignment = 16,
	.max_signal_frame = 16 * KiB,
	.step_out_of_leaf = step_out_of_leaf,
	.has_just_returned = has_just_returned,
	.decode_stack_effect = arm64__decode_stack_effect,
	.is_sigreturn = is_sigreturn,
	.step_out_of_signal = step_out_of_signal,
	.is_saved_context = is_saved_context,

	.tls_offset = tls_offset,
	/* The size of glibc's descriptor varies. */
	.pthread = { .glibc_keys = -520,
		     .nr_glibc_places = 320,
		     .musl_thread = -200,
		     .musl_keys = 112,
		     .reach = 2560,
		     .locals = 16,
		     .nr_locals = 64 },

	.audit_arch = AUDIT_ARCH_AARCH64,
	.compat_audit_arch = AUDIT_ARCH_ARM,
	.fill_core_registers = fill_core_registers,
	.list_core_notes = list_core_notes,
	.core_capabilities = core_capabilities,
	.minidump_machine = MINIDUMP_ARM64,
	.add_minidump_context = add_minidump_context,
	.outside = &arm64_outside,
};
