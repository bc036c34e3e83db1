/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that differs between CPUs, as one table of operations. A recording names its
 * architecture, so the table is chosen at run time, whatever machine reads it.
 */
#ifndef SEGVMON_ARCH_ARCH_H
#define SEGVMON_ARCH_ARCH_H

#include "arch/insn.h"
#include "arch/stack-effect.h"
#include "base/buffer.h"
#include "model/delivery.h"
#include "model/host.h"
#include "model/space.h"

#define MAX_CALL_LENGTH	     7
#define MAX_SIGRETURN_LENGTH 9
#define MAX_COPY_GUESSES     2
#define MAX_CORE_NOTES	     2
#define NR_SYSCALL_ARGUMENTS 4

struct thread;

/* Some registers, in the order in which people list them. */
struct register_list {
	const u8 *at;
	size_t nr;
};

struct named_value {
	const char *name;
	u64 value;
};

/* Of a thread, beside its registers. */
struct core_note {
	u32 type, nr_words;
	u64 words[2];
};

/* A thread that nothing was recording: a core's, or a live one. */
struct outside_view {
	/* For NT_PRSTATUS, @from begins at the registers. */
	void (*read_core_note)(u32 type, struct cursor from, struct thread *thread,
			       struct host *host);
	/* The number of the system call that it is in, or -1. It may complete @regs. */
	s64 (*find_syscall)(struct registers *regs, const struct memory *memory,
			    u64 arguments[NR_SYSCALL_ARGUMENTS]);
	/* Fills in the details of the trap that the siginfo stands for. */
	void (*infer_trap)(struct delivery *delivery);
	/* Of the frame that a trampoline has at @sp. The signal is 0 if the frame does not tell. */
	void (*read_signal_frame)(const struct memory *memory, u64 sp, struct delivery *delivery);
	/* From that @sp to what is_saved_context() looks at, and to where a siginfo may be. */
	u32 saved_context, saved_siginfo;
	struct register_list sampled; /* in the order of the bits of perf_mask */
	u64 perf_mask;
	int syscall; /* the register that has the number of the call that a thread is in, or -1 */
	int goroutine; /* the register in which Go keeps its g */
	s32 goroutine_slot, dtv_slot; /* from the thread pointer */
};

enum feature_state {
	FEATURE_UNKNOWN,
	FEATURE_MISSING,
	FEATURE_PRESENT,
};

struct arch {
	const char *name;
	u16 machine; /* ELF's number for it, and the file format's */

	/* Registers are numbered as the kernel saves them. */
	int nr_regs, ip, sp, fp;
	int link; /* where a call leaves its return address; NO_REG if on the stack */
	int result; /* of a function */
	const char *const *register_names;
	struct register_list general, shown;
	struct register_list dwarf; /* by DWARF's numbers */
	struct register_list arguments;
	struct register_list string_starts; /* where libc's string functions keep their pointers */
	u64 preserved; /* a bit for each that a call leaves as it was */

	/* Traps. */
	struct fault_kind (*describe_fault)(u64 code);
	/* Fills in the fields that struct delivery leaves to it. */
	void (*describe_delivery)(struct delivery *delivery);
	/* The kernel's details of the trap, with zeros for the stale and no name for the rest. */
	void (*list_trap_details)(const struct delivery *delivery,
				  struct named_value details[NR_TRAP_DETAILS]);
	bool (*is_canonical)(u64 address);
	const char *breakpoint; /* the instruction, which is reported with ip after it */
	enum insn_kind last_resort; /* with which abort() ends if its signal is ignored */

	/* Instructions. @insn points into itself, so it must not be moved afterwards. */
	u32 max_insn_length;
	void (*decode)(struct insn *insn, const u8 *bytes, size_t size,
		       const struct insn_context *context);
	/* Returns false if the bytes, which are at @address, are no instruction. */
	bool (*decode_effect)(struct effect *effect, const u8 *bytes, size_t size, u64 address);
	/* The same in steps, for one that does several things. Returns how many, or 0. */
	size_t (*decode_steps)(struct effect steps[MAX_INSN_STEPS], const u8 *bytes, size_t size,
			       u64 address);
	/* Of the jump that ends @code, if it has one. NULL where the effects tell enough. */
	bool (*decode_switch)(struct jump_table *table, const u8 *code, size_t size, u64 address);
	bool (*ends_with_call)(const u8 before[MAX_CALL_LENGTH]);
	/* The offset of the first code at @address that takes the address @target; else @size. */
	size_t (*find_reference)(const u8 *code, size_t size, u64 address, u64 target);
	/* Inside libc's copy or fill: the register that has its destination as it was given, */
	int (*copy_destination)(const struct insn *insn);
	/* and what its length may be, best first. Returns how many. */
	size_t (*guess_copy_length)(const struct insn *insn, const struct registers *regs,
				    u64 lengths[MAX_COPY_GUESSES]);
	/* Whether @host has what the instruction set @isa needs. *@feature names that, if known. */
	enum feature_state (*has_feature)(const struct host *host, const char *isa,
					  const char **feature);

	/* Stacks. */
	u32 red_zone, stack_alignment;
	u32 call_push; /* how far a call moves the stack pointer */
	u32 max_signal_frame;
	/* The caller of a function that has not touched its stack yet. */
	bool (*step_out_of_leaf)(const struct memory *memory, const struct registers *regs,
				 struct registers *caller);
	/* Whether a return would have left things so, had it gone to where ip is. */
	bool (*has_just_returned)(const struct memory *memory, const struct registers *regs);
	/* Returns false if the bytes, which are at @address, are no instruction. */
	bool (*decode_stack_effect)(struct stack_effect *effect, const u8 *bytes, size_t size,
				    u64 address);
	bool (*is_sigreturn)(const u8 code[MAX_SIGRETURN_LENGTH]);
	/* What a signal interrupted, given the stack pointer of its trampoline. */
	bool (*step_out_of_signal)(const struct memory *memory, u64 sp, struct registers *caller);
	/* Whether the words at @address are where a signal's frame keeps @delivery's place. */
	bool (*is_saved_context)(const struct memory *memory, u64 address,
				 const struct delivery *delivery);

	/* From the thread pointer to the program's own thread-local variables. */
	s64 (*tls_offset)(u64 size, u64 alignment);
	struct pthread_layout pthread;

	u32 audit_arch; /* names its system calls to seccomp */
	u32 compat_audit_arch;
	/* Fills in pr_reg of a core's NT_PRSTATUS. Returns how many words that is. */
	size_t (*fill_core_registers)(u64 words[MAX_REGS], const struct registers *regs,
				      u64 thread_pointer);
	/* What else a debugger needs to unwind. These two may be NULL. */
	size_t (*list_core_notes)(struct core_note notes[MAX_CORE_NOTES], const struct host *host,
				  u64 thread_pointer);
	u64 (*core_capabilities)(const struct host *host); /* its AT_HWCAP */
	u16 minidump_machine;
	/* Appends a thread's context, as Breakpad lays it out. */
	void (*add_minidump_context)(struct buffer *to, const struct registers *regs);
	const struct outside_view *outside;
};

#define register_list__for_each(pos, list) \
	for (const u8 *pos = (list)->at; pos < (list)->at + (list)->nr; pos++)

/* NULL for one that this build does not know. */
const struct arch *arch__find(u64 machine);
/* The register with DWARF's number @nr, or NO_REG. */
int arch__dwarf_register(const struct arch *arch, u64 nr);
/* Works out what the delivery and its faults leave to the architecture. */
void arch__complete(const struct arch *arch, struct delivery *delivery);
/* For the caller to free; NULL if it is unknown. */
char *syscall__name(u32 audit_arch, s64 nr);

#endif
