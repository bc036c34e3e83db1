/* SPDX-License-Identifier: GPL-2.0-only */
/* All that the BPF programs know of arm64. x86/cpu.bpf.h states what each part must do. */
#ifndef SEGVMON_BPF_SKEL_ARM64_CPU_BPF_H
#define SEGVMON_BPF_SKEL_ARM64_CPU_BPF_H

#include <asm/unistd.h>
#include <linux/audit.h>
#include "../../arch/arm64/abi.h"
#include "../common.bpf.h"

enum {
	REG_GOROUTINE = 28,
	REG_FP = ARM64_FP,
	NR_GPRS = ARM64_SP,
	REG_SP = ARM64_SP,
	REG_IP = ARM64_PC,
	REG_SYSCALL = ARM64_SYSCALL,
};

enum { DETAIL_ADDRESS = ARM64_FAR };

#define PAGE_BYTES	((u64)config.page_size)
#define CODE_MASK	(~0ULL >> (-config.code_bits & 63))
#define RED_ZONE	0
#define FAULT_WRITE	ARM64_FAULT_WRITE
#define USER_ADDR_LIMIT (1ULL << 52)
#define HUGE_PAGE_BYTES (PAGE_BYTES * (PAGE_BYTES / sizeof(u64)))

#define PSTATE_32_BIT	0x10
#define COMPAT_SP	13
#define NR32_EXIT	1
#define NR32_EXIT_GROUP 248

#define SVC_0 0xd4000001

/* There is no tracepoint, so the recorder opens the page-faults software event on each CPU. */
#define FAULT_HOOK "perf_event"

/* The words of a struct bpf_perf_event_data. */
#define EVENT_ADDRESS_WORD (ARM64_NR_USER_REGS + 1)

/* Where the encoding has no bit for it, as with atomics and `dc zva`, the access is a write. */
static __always_inline bool is_store(u32 insn)
{
	bool is_single = (insn & 0x38000000) == 0x38000000, is_vector = insn & 1 << 26;

	if ((insn & 0x1e000000) == 0x04000000) /* SVE */
		return insn >> 29 == 7;
	if ((insn & 0x0a000000) != 0x08000000 || (insn & 0x3fa07c00) == 0x08a07c00)
		return true;
	if ((insn & 0x3b000000) == 0x18000000) /* a literal */
		return false;
	if (is_single && !is_vector && (insn & 0x01200c00) == 0x00200000)
		return (insn & 0xfc00) != 0xc000; /* all but ldapr */
	return !(insn & (is_single && !is_vector ? 3 << 22 : 1 << 22));
}

/* The event says neither why the fault came nor of what kind; the instruction tells the latter. */
static __always_inline void arch_read_fault(struct fault *fault, u64 *ctx)
{
	u32 insn;

	fault->address = ctx[EVENT_ADDRESS_WORD];
	fault->ip = ctx[ARM64_PC];
	fault->err = ARM64_STATUS_UNKNOWN;
	if (fault->address == fault->ip)
		fault->err |= ARM64_FAULT_EXEC;
	else if ((ctx[ARM64_PSTATE] & PSTATE_32_BIT) ||
		 bpf_probe_read_user(&insn, sizeof(insn), (void *)fault->ip))
		fault->err |= ARM64_FAULT_ANY_ACCESS;
	else if (is_store(insn))
		fault->err |= ARM64_FAULT_WRITE;
}

static __always_inline u64 arch_ip(const struct pt_regs *regs)
{
	return regs->pc;
}

/* With two loads from one pointer, clang would choose between addresses, which CO-RE forbids. */
static __always_inline u64 arch_sp(const struct pt_regs *regs)
{
	u64 sp = regs->sp, compat_sp = regs->regs[COMPAT_SP];

	opaque(sp);
	opaque(compat_sp);
	return regs->pstate & PSTATE_32_BIT ? compat_sp : sp;
}

static __always_inline u64 arch_link(const struct pt_regs *regs)
{
	return regs->regs[ARM64_LR];
}

static __always_inline void arch_read_regs(struct regs *to, const struct pt_regs *from)
{
	bpf_probe_read_kernel(to, sizeof(*to), from);
	to->r[REG_SYSCALL] = (s32)to->r[REG_SYSCALL];
	if (to->r[ARM64_PSTATE] & PSTATE_32_BIT)
		to->r[REG_SP] = to->r[COMPAT_SP];
}

static __always_inline void arch_copy_regs(struct regs *to, const struct pt_regs *from)
{
	arch_read_regs(to, from);
}

static __always_inline bool arch_is_compat(const struct regs *regs)
{
	return regs->r[ARM64_PSTATE] & PSTATE_32_BIT;
}

static __always_inline bool is_failed_exec(u64 nr, u64 result)
{
	return (s64)result < 0 && (nr == __NR_execve || nr == __NR_execveat);
}

/*
 * The kernel forgets the call before it delivers a signal. It has moved a thread that was waiting
 * back onto the svc, and left any other just after it. A failed exec has no code to look at.
 */
static __always_inline void arch_recall_syscall(struct regs *regs)
{
	u64 *r = regs->r, nr = r[ARM64_SYSCALL_ARGUMENT];
	u32 before = 0, at = 0;

	if (r[REG_SYSCALL] != -1ULL || arch_is_compat(regs))
		return;
	bpf_probe_read_user(&before, sizeof(before), (void *)(r[REG_IP] - sizeof(before)));
	bpf_probe_read_user(&at, sizeof(at), (void *)r[REG_IP]);
	if (before == SVC_0 || (at == SVC_0 && r[0] == r[ARM64_ORIG_X0]) ||
	    (!before && !at && is_failed_exec(nr, r[0])))
		r[REG_SYSCALL] = nr;
}

static __always_inline bool arch_in_exit_call(struct pt_regs *regs, bool last_thread)
{
	bool compat = regs->pstate & PSTATE_32_BIT;
	long nr = regs->syscallno;

	return nr == (compat ? NR32_EXIT_GROUP : __NR_exit_group) ||
	       (last_thread && nr == (compat ? NR32_EXIT : __NR_exit));
}

static __always_inline void arch_read_syscall(struct syscall *call, struct pt_regs *regs)
{
	call->nr = regs->pstate & PSTATE_32_BIT ? -1 : regs->syscallno;
	call->arg[0] = regs->orig_x0 & ARM64_UNTAGGED;
	call->arg[1] = regs->regs[1];
	call->arg[2] = regs->regs[2];
	call->arg[3] = regs->regs[3];
	call->arg[5] = regs->regs[5];
	call->ip = regs->pc;
}

static __always_inline void arch_read_saved_syscall(struct syscall *call, const struct regs *regs)
{
	call->nr = arch_is_compat(regs) ? -1 : (long)regs->r[REG_SYSCALL];
	call->arg[0] = regs->r[ARM64_ORIG_X0] & ARM64_UNTAGGED;
	call->arg[1] = regs->r[1];
	call->arg[2] = regs->r[2];
	call->arg[3] = regs->r[3];
}

static __always_inline s32 arch_syscall_of(const struct pt_regs *regs)
{
	return BPF_CORE_READ(regs, syscallno);
}

static __always_inline u64 arch_sp_of(const struct pt_regs *regs)
{
	return BPF_CORE_READ(regs, pstate) & PSTATE_32_BIT ? BPF_CORE_READ(regs, regs[COMPAT_SP]) :
							     BPF_CORE_READ(regs, sp);
}

static __always_inline bool arch_was_waiting(const struct regs *regs)
{
	return regs->r[REG_SYSCALL] != -1ULL &&
	       (regs->r[0] == regs->r[ARM64_ORIG_X0] || regs->r[0] == -(u64)EINTR);
}

static __always_inline void arch_describe_refused_call(struct siginfo_head *info,
						       const struct pt_regs *regs)
{
	u64 abi = regs->pstate & PSTATE_32_BIT ? AUDIT_ARCH_ARM : AUDIT_ARCH_AARCH64;

	info->fields[0] = regs->pc;
	info->fields[1] = abi << 32 | (u32)regs->syscallno;
}

static __always_inline void arch_read_trap(struct signal *signal, struct task_struct *task)
{
	signal->trap_details[ARM64_ESR] = task->thread.fault_code;
	signal->trap_details[ARM64_FAR] = task->thread.fault_address;
}

#define PTHREAD_REACH 2560
#define CONTROL_BLOCK 16
#define DTV_FIRST     16
#define LOCALS_REACH  (64 * 1024)

/* glibc's control block points to a table, whose first entry points just past that block. */
static long control_block_step(u32 i, u64 *at)
{
	u64 table = user_word(*at += CONTROL_BLOCK);

	return table >= PIECE_BYTES && !user_word(*at + sizeof(u64)) &&
			       user_word(table + DTV_FIRST) - *at - CONTROL_BLOCK < LOCALS_REACH ?
		       1 :
		       0;
}

/*
 * The register is out of reach, and the kernel saves it only as the thread leaves its CPU. Just
 * after an exec, it has to be found from where glibc keeps the thread's id.
 */
__noinline u64 find_thread_pointer(u64 saved, u64 id_address)
{
	const long most = PTHREAD_REACH / CONTROL_BLOCK;
	u64 start = id_address & -CONTROL_BLOCK, at = start;
	long tried;

	if (!id_address || saved - id_address < PTHREAD_REACH)
		return saved;
	tried = bpf_loop(most, control_block_step, &at, 0);
	return tried == most ? saved : start + tried * CONTROL_BLOCK;
}

static __always_inline u64 arch_thread_pointer(struct task_struct *task)
{
	return find_thread_pointer(BPF_CORE_READ(task, thread.uw.tp_value),
				   (u64)BPF_CORE_READ(task, clear_child_tid));
}

static __always_inline u64 arch_dtv_slot(u64 thread_pointer)
{
	return thread_pointer;
}

#define LOCALS_STEP 8

static __always_inline u64 arch_nearest_locals(u64 thread_pointer, u64 size)
{
	return thread_pointer + CONTROL_BLOCK;
}

#define GO_THREAD_GOROUTINE CONTROL_BLOCK
#define GO_PANIC_FRAME	    512

static __always_inline u64 arch_go_saved_frame(u64 sp)
{
	return sp ? sp - sizeof(u64) : 0;
}

/* The handler puts the place of the fault in the link register, which the callee then saves. */
static __always_inline bool arch_is_go_panic_frame(u64 frame, const struct signal *fault, u64 sp)
{
	u64 ip = fault->regs.r[REG_IP];

	if (fault->trap_details[DETAIL_ADDRESS] == ip)
		ip = fault->regs.r[ARM64_LR];
	return sp - frame < GO_PANIC_FRAME && user_word(frame + sizeof(u64)) == ip;
}

static __always_inline s64 arch_count_branches(void)
{
	return -1;
}

#define PAGE_STRUCT_BYTES 64ULL
#define PAGE_SCALE	  (PAGE_BYTES / PAGE_STRUCT_BYTES)
#define STACK_END_MAGIC	  0x57ac6e9d
#define VMEMMAP_GAP	  (1ULL << 30)

/*
 * Before 6.9 a struct page's address only has to be scaled. Since then it depends on the width of
 * the kernel's addresses too. The page of our stack that has the kernel's mark tells which it is.
 */
__noinline u64 arch_page_address(u64 page)
{
	const u64 widths = 0x30 | 0x2f << 8 | 0x2a << 16 | 0x27 << 24;
	struct task_struct *task = bpf_get_current_task_btf();
	u64 marked, offset = 0;

	if (!bpf_core_field_exists(task->stack_vm_area) ||
	    bpf_core_type_size(struct page) != PAGE_STRUCT_BYTES)
		return 0;
	marked = word_at(BPF_CORE_READ(task, stack_vm_area, pages)) * PAGE_SCALE;
	for (u32 i = 0; i <= sizeof(u32); i++) {
		if (word_at((void *)(marked + offset)) == STACK_END_MAGIC)
			return page * PAGE_SCALE + offset;
		offset = VMEMMAP_GAP * PAGE_SCALE - (1ULL << (widths >> 8 * i & 63) >> 1);
	}
	return 0;
}

#define FRAME_ALIGN 16ULL
/* A frame record, and then the smallest struct rt_sigframe. Vectors can make that larger. */
#define LEAST_FRAME (16 + 4688)

static __always_inline u32 arch_nr_frame_sizes(void)
{
	return (config.sigframe_size - LEAST_FRAME) / FRAME_ALIGN + 1;
}

static __always_inline u64 arch_saved_sp_address(u64 top, u64 i)
{
	return (top & ~(FRAME_ALIGN - 1)) - LEAST_FRAME - i * FRAME_ALIGN + ARM64_FRAME_REGISTERS +
	       ARM64_SP * sizeof(u64);
}

static __always_inline bool arch_frame_is_redirected(u64 frame, const struct signal *signal)
{
	u64 saved_ip;

	return !arch_is_compat(&signal->regs) && signal->code > 0 &&
	       !bpf_probe_read_user(&saved_ip, sizeof(saved_ip), (void *)(frame + sizeof(u64))) &&
	       saved_ip != signal->regs.r[REG_IP];
}

static __always_inline u32 insn_at(const u8 *code)
{
	return code[0] | code[1] << 8 | code[2] << 16 | (u32)code[3] << 24;
}

#define BRK_OF_ABORT 0xd4207d00

static __always_inline bool arch_is_halt(const struct signal *signal)
{
	return signal->code_len && insn_at(signal->code_bytes) == BRK_OF_ABORT;
}

/* Every operand that can fault is reached through a register. */
static __always_inline u64 arch_guess_operand(const struct signal *signal, u32 i)
{
	return 0;
}

/* A global is loaded from the page that an adrp has just given, often into the same register. */
static __always_inline u64 arch_guess_load(const u8 *code, u64 ip, const struct regs *regs)
{
	u32 first = insn_at(code);
	u64 page = (s64)((u64)((first >> 3 & 0x1ffffc) | (first >> 29 & 3)) << 43) >> 31;

	if (ip % sizeof(first))
		return 0;
	if ((first & 0xffc00000) == 0xf9400000) /* ldr */
		return regs->r[first >> 5 & 31] + (first >> 10 & 0xfff) * sizeof(u64);
	if ((first & 0x9f000000) != 0x90000000) /* adrp */
		return 0;
	page += ip & -PIECE_BYTES;
	for (u32 i = 1; i < 4; i++) {
		u32 next = insn_at(code + i * sizeof(next));

		if ((next & 0xffc00000) == 0xf9400000 && (next >> 5 & 31) == (first & 31))
			return page + (next >> 10 & 0xfff) * sizeof(u64);
		if ((next & 0xffc00000) == 0x91000000 && (next >> 5 & 31) == (first & 31)) /* add */
			return page + (next >> 10 & 0xfff);
	}
	return 0;
}

#endif
