// SPDX-License-Identifier: GPL-2.0-only
/* The table, with the registers and the stack's conventions. */
#include "arch/x86/x86.h"

#include <elf.h>
#include <linux/audit.h>

#include "arch/x86/cpu.h"
#include "arch/x86/decode.h"
#include "arch/x86/regs.h"
#include "arch/x86/traps.h"

#define REGISTERS(array)                 \
	{                                \
		array, ARRAY_SIZE(array) \
	}

/* In a ucontext, the registers follow the flags, the link and the alternate stack. */
#define UCONTEXT_REGISTERS (5 * WORD_SIZE)

#define MINIDUMP_AMD64		     9
#define MINIDUMP_CONTROL_AND_INTEGER 0x100003

static const char *const names[X86_NR_REGS] = {
	"r15", "r14", "r13", "r12", "rbp",	"rbx", "r11", "r10",   "r9",  "r8", "rax",
	"rcx", "rdx", "rsi", "rdi", "orig_rax", "rip", "cs",  "flags", "rsp", "ss",
};

#define GENERAL RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15

static const u8 general[] = { GENERAL };
static const u8 shown[] = { GENERAL, RIP, RFLAGS };
static const u8 dwarf[] = { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8,
			    R9,	 R10, R11, R12, R13, R14, R15, RIP };
static const u8 in_ucontext[] = { R8,  R9,  R10, R11, R12, R13, R14, R15, RDI,
				  RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP };
static const u8 arguments[] = { RDI, RSI, RDX, RCX, R8, R9 };
static const u8 string_starts[] = { RDI, RSI, RAX, RDX };

/* With 4-level paging. Linux hands out no higher address unless asked to. */
static bool is_canonical(u64 address)
{
	return (u64)((s64)(address << 16) >> 16) == address;
}

/* A lea from rip; or in code that is not position-independent, a mov to a 32-bit register. */
static size_t find_reference(const u8 *code, size_t size, u64 address, u64 target)
{
	for (size_t at = 3; at + sizeof(s32) <= size; at++) {
		s32 operand;

		memcpy(&operand, code + at, sizeof(operand));
		if (address + at + sizeof(operand) + operand == target && code[at - 2] == 0x8d &&
		    (code[at - 1] & 0xc7) == 0x05)
			return at - 3;
		if ((u32)operand == target && (code[at - 1] & 0xf8) == 0xb8)
			return at - 1;
	}
	return size;
}

static bool ends_with_call(const u8 before[MAX_CALL_LENGTH])
{
	struct effect effect;

	for (int length = 2; length <= MAX_CALL_LENGTH; length++) {
		if (x86__decode_effect(&effect, before + MAX_CALL_LENGTH - length, length, 0) &&
		    effect.length == length && effect.kind == EFFECT_CALL)
			return true;
	}
	return false;
}

static size_t decode_steps(struct effect steps[MAX_INSN_STEPS], const u8 *bytes, size_t size,
			   u64 address)
{
	return x86__decode_effect(steps, bytes, size, address);
}

/* They return their destination, and so hold it in rax; but `rep stos` needs that for the fill. */
static int copy_destination(const struct insn *insn)
{
	return insn->kind == INSN_BLOCK_MOVE && insn->nr_operands == 1 ? RDX : RAX;
}

/* glibc's vector loops keep in rdx either the length or the destination's end. */
static size_t guess_copy_length(const struct insn *insn, const struct registers *regs,
				u64 lengths[MAX_COPY_GUESSES])
{
	u64 start = regs->value[copy_destination(insn)], rdx = regs->value[RDX];
	u64 done = regs->value[RDI] - start;

	if (insn->kind == INSN_BLOCK_MOVE) {
		lengths[0] = insn->bytes_left + (done < 4 * GiB ? done : 0);
		return 1;
	}
	lengths[0] = rdx;
	lengths[1] = rdx - start;
	/* An end is much nearer to its start than to zero. */
	return min(rdx - start, start - rdx) < rdx / 16 ? 2 : 1;
}

static bool step_out_of_leaf(const struct memory *memory, const struct registers *regs,
			     struct registers *caller)
{
	u64 address;

	if (!memory__read_word(memory, regs->value[RSP], &address))
		return false;
	*caller = *regs;
	registers__set(caller, RIP, address);
	registers__set(caller, RSP, regs->value[RSP] + WORD_SIZE);
	return true;
}

static bool has_just_returned(const struct memory *memory, const struct registers *regs)
{
	u64 popped;

	return memory__read_word(memory, regs->value[RSP] - WORD_SIZE, &popped) &&
	       popped == regs->value[RIP];
}

static bool is_sigreturn(const u8 code[MAX_SIGRETURN_LENGTH])
{
	/* mov $15 to rax, or to eax; then syscall. */
	static const u8 wide[] = { 0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05 };
	static const u8 narrow[] = { 0xb8, 15, 0, 0, 0, 0x0f, 0x05 };

	return !memcmp(code, wide, sizeof(wide)) || !memcmp(code, narrow, sizeof(narrow));
}

static bool step_out_of_signal(const struct memory *memory, u64 sp, struct registers *caller)
{
	u64 value;

	*caller = (struct registers){};
	for (size_t i = 0; i < ARRAY_SIZE(in_ucontext); i++) {
		if (memory__read_word(memory, sp + UCONTEXT_REGISTERS + i * WORD_SIZE, &value))
			registers__set(caller, in_ucontext[i], value);
	}
	return registers__has(caller, RIP) && registers__has(caller, RSP);
}

static bool is_saved_context(const struct memory *memory, u64 address,
			     const struct delivery *delivery)
{
	u64 words[2];

	return memory__read(memory, address, words, sizeof(words)) == sizeof(words) &&
	       words[0] == delivery->sp && words[1] == delivery->ip;
}

static s64 tls_offset(u64 size, u64 alignment)
{
	return (s64)(0 - round_up(size, max(alignment, 1)));
}

/* They begin as pt_regs does. The bases of fs and gs follow, and then four selectors. */
static size_t fill_core_registers(u64 words[MAX_REGS], const struct registers *regs,
				  u64 thread_pointer)
{
	memset(words, 0, MAX_REGS * sizeof(*words));
	memcpy(words, regs->value, X86_NR_REGS * sizeof(*words));
	words[X86_NR_REGS] = thread_pointer;
	return X86_NR_REGS + 6;
}

static void add_minidump_context(struct buffer *to, const struct registers *regs)
{
	const u64 *r = regs->value;
	const struct {
		u64 home[6];
		u32 flags, mxcsr;
		u16 cs, other_selectors[4], ss;
		u32 rflags;
		u64 debug[6], general[16], ip, vector[122];
	} context = {
		.flags = MINIDUMP_CONTROL_AND_INTEGER,
		.cs = r[CS],
		.ss = r[SS],
		.rflags = r[RFLAGS],
		.general = { r[RAX], r[RCX], r[RDX], r[RBX], r[RSP], r[RBP], r[RSI], r[RDI], r[R8],
			     r[R9], r[R10], r[R11], r[R12], r[R13], r[R14], r[R15] },
		.ip = r[RIP],
	};

	buffer__add(to, &context, sizeof(context));
}

const struct arch x86_arch = {
	.name = "x86_64",
	.machine = EM_X86_64,

	.nr_regs = X86_NR_REGS,
	.ip = RIP,
	.sp = RSP,
	.fp = RBP,
	.link = NO_REG,
	.result = RAX,
	.register_names = names,
	.general = REGISTERS(general),
	.shown = REGISTERS(shown),
	.dwarf = REGISTERS(dwarf),
	.arguments = REGISTERS(arguments),
	.string_starts = REGISTERS(string_starts),
	.preserved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,

	.describe_fault = x86__describe_fault,
	.describe_delivery = x86__describe_delivery,
	.list_trap_details = x86__list_trap_details,
	.is_canonical = is_canonical,
	.breakpoint = "int3",
	.last_resort = INSN_HALT,

	.max_insn_length = 15,
	.decode = x86__decode,
	.decode_effect = x86__decode_effect,
	.decode_steps = decode_steps,
	.ends_with_call = ends_with_call,
	.find_reference = find_reference,
	.copy_destination = copy_destination,
	.guess_copy_length = guess_copy_length,
	.has_feature = x86__has_feature,

	.red_zone = 128,
	.stack_alignment = 16,
	.call_push = WORD_SIZE,
	.max_signal_frame = 16 * KiB,
	.step_out_of_leaf = step_out_of_leaf,
	.has_just_returned = has_just_returned,
	.decode_stack_effect = x86__decode_stack_effect,
	.is_sigreturn = is_sigreturn,
	.step_out_of_signal = step_out_of_signal,
	.is_saved_context = is_saved_context,

	.tls_offset = tls_offset,
	.pthread = { .glibc_keys = 0x310,
		     .nr_glibc_places = 1,
		     .musl_keys = 128,
		     .reach = 1,
		     .locals = -320,
		     .nr_locals = 40 },

	.audit_arch = AUDIT_ARCH_X86_64,
	.compat_audit_arch = AUDIT_ARCH_I386,
	.fill_core_registers = fill_core_registers,
	.minidump_machine = MINIDUMP_AMD64,
	.add_minidump_context = add_minidump_context,
	.outside = &x86_outside,
};
