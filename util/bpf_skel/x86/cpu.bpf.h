/* SPDX-License-Identifier: GPL-2.0-only */
/* All that the BPF programs know of x86-64. */
#ifndef SEGVMON_BPF_SKEL_X86_CPU_BPF_H
#define SEGVMON_BPF_SKEL_X86_CPU_BPF_H

#include <asm/unistd_64.h>
#include <linux/audit.h>
#include "../common.bpf.h"

enum {
	REG_GOROUTINE = 1, /* r14, in Go code */
	REG_FP = 4,
	REG_R10 = 7,
	REG_AX = 10,
	REG_DX = 12,
	REG_SI,
	REG_DI,
	NR_GPRS,
	REG_SYSCALL = 15,
	REG_IP,
	REG_CS,
	REG_FLAGS,
	REG_SP
};

enum { DETAIL_TRAP, DETAIL_ERROR, DETAIL_ADDRESS };

#define PAGE_BYTES	4096ULL
#define CODE_MASK	(~0ULL)
#define RED_ZONE	128
#define USER32_CS	0x23
#define FAULT_WRITE	0x2
#define USER_ADDR_LIMIT (1ULL << 56)
#define HUGE_PAGE_BYTES (2ULL << 20)

#define FPU_ALIGN	   64ULL
#define SAVED_SP_BELOW_FPU 288

#define NR32_EXIT	1
#define NR32_EXIT_GROUP 252

#define FAULT_HOOK "tp_btf/page_fault_user"

/* Fills in the address, ip and err. */
static __always_inline void arch_read_fault(struct fault *fault, u64 *ctx)
{
	fault->address = ctx[0];
	fault->ip = ((struct pt_regs *)ctx[1])->ip;
	fault->err = ctx[2];
}

static __always_inline u64 arch_ip(const struct pt_regs *regs)
{
	return regs->ip;
}

static __always_inline u64 arch_sp(const struct pt_regs *regs)
{
	return regs->sp;
}

/* The register that a call leaves its return address in, or 0 if there is none. */
static __always_inline u64 arch_link(const struct pt_regs *regs)
{
	return 0;
}

/* Field by field, which needs no helper call. */
static __always_inline void arch_copy_regs(struct regs *to, const struct pt_regs *from)
{
	u64 *r = to->r;

	*r++ = from->r15, *r++ = from->r14, *r++ = from->r13, *r++ = from->r12;
	*r++ = from->bp, *r++ = from->bx, *r++ = from->r11, *r++ = from->r10;
	*r++ = from->r9, *r++ = from->r8, *r++ = from->ax, *r++ = from->cx;
	*r++ = from->dx, *r++ = from->si, *r++ = from->di, *r++ = from->orig_ax;
	*r++ = from->ip, *r++ = from->cs, *r++ = from->flags, *r++ = from->sp, *r = from->ss;
}

/* Mends a copy that was made as a signal is delivered, if the kernel has blurred it by then. */
static __always_inline void arch_recall_syscall(struct regs *regs)
{
}

static __always_inline bool arch_is_compat(const struct regs *regs)
{
	return (u16)regs->r[REG_CS] == USER32_CS;
}

static __always_inline bool arch_in_exit_call(struct pt_regs *regs, bool last_thread)
{
	bool compat = (u16)regs->cs == USER32_CS;
	long nr = (long)regs->orig_ax;

	return nr == (compat ? NR32_EXIT_GROUP : __NR_exit_group) ||
	       (last_thread && nr == (compat ? NR32_EXIT : __NR_exit));
}

static __always_inline void arch_read_syscall(struct syscall *call, struct pt_regs *regs)
{
	call->nr = (u16)regs->cs == USER32_CS ? -1 : (long)regs->orig_ax;
	call->arg[0] = regs->di;
	call->arg[1] = regs->si;
	call->arg[2] = regs->dx;
	call->arg[3] = regs->r10;
	call->arg[5] = regs->r9;
	call->ip = regs->ip;
}

/* The same from a copy of the registers; only the first four arguments. */
static __always_inline void arch_read_saved_syscall(struct syscall *call, const struct regs *regs)
{
	call->nr = arch_is_compat(regs) ? -1 : (long)regs->r[REG_SYSCALL];
	call->arg[0] = regs->r[REG_DI];
	call->arg[1] = regs->r[REG_SI];
	call->arg[2] = regs->r[REG_DX];
	call->arg[3] = regs->r[REG_R10];
}

/* These three take registers that the verifier knows nothing of. */
static __always_inline s32 arch_syscall_of(const struct pt_regs *regs)
{
	return (s32)BPF_CORE_READ(regs, orig_ax);
}

static __always_inline u64 arch_sp_of(const struct pt_regs *regs)
{
	return BPF_CORE_READ(regs, sp);
}

static __always_inline void arch_read_regs(struct regs *to, const struct pt_regs *from)
{
	bpf_probe_read_kernel(to, sizeof(*to), from);
	to->r[REG_CS] = (u16)to->r[REG_CS];
}

/* Whether a signal has cut short a system call that was waiting. */
static __always_inline bool arch_was_waiting(const struct regs *regs)
{
	u64 error = -regs->r[REG_AX];

	return regs->r[REG_SYSCALL] != -1ULL &&
	       (error == EINTR || (error >= ERESTARTSYS && error <= ERESTART_RESTARTBLOCK));
}

/* The fields of a SIGSYS: where the call was made, its number, and its ABI. */
static __always_inline void arch_describe_refused_call(struct siginfo_head *info,
						       const struct pt_regs *regs)
{
	u64 abi = (u16)regs->cs == USER32_CS ? AUDIT_ARCH_I386 : AUDIT_ARCH_X86_64;

	info->fields[0] = regs->ip;
	info->fields[1] = abi << 32 | (u32)regs->orig_ax;
}

static __always_inline void arch_read_trap(struct signal *signal, struct task_struct *task)
{
	signal->trap_details[DETAIL_TRAP] = task->thread.trap_nr;
	signal->trap_details[DETAIL_ERROR] = task->thread.error_code;
	signal->trap_details[DETAIL_ADDRESS] = task->thread.cr2;
}

static __always_inline u64 arch_thread_pointer(struct task_struct *task)
{
	return BPF_CORE_READ(task, thread.fsbase);
}

/* Where libc keeps the address of a thread's table of each module's locals. */
static __always_inline u64 arch_dtv_slot(u64 thread_pointer)
{
	return thread_pointer + sizeof(u64);
}

#define LOCALS_STEP (-8) /* from the thread pointer, through the locals */

/* The @size bytes of the program's own locals that are nearest to the thread pointer. */
static __always_inline u64 arch_nearest_locals(u64 thread_pointer, u64 size)
{
	return thread_pointer - size;
}

#define GO_THREAD_GOROUTINE (-8) /* from the thread pointer */

/* Of a goroutine that its thread left at @sp; or 0 if the thread's own frames lead there. */
static __always_inline u64 arch_go_saved_frame(u64 sp)
{
	return 0;
}

/* Whether @frame is that of the call which Go's handler made up for @fault, whose sp is now @sp. */
static __always_inline bool arch_is_go_panic_frame(u64 frame, const struct signal *fault, u64 sp)
{
	u64 ip = fault->regs.r[REG_IP];

	if (frame == sp - 2 * sizeof(u64))
		return user_word(sp - sizeof(u64)) == ip;
	/* After a call to nowhere it adds no return address, and takes the callee's place. */
	return frame == sp - sizeof(u64) && fault->trap_details[DETAIL_ADDRESS] == ip;
}

extern const struct cpu_hw_events cpu_hw_events __ksym __weak;

/* How many entries this CPU's last snapshot of its branches has; or -1 if they are not recorded. */
static __always_inline s64 arch_count_branches(void)
{
	const struct cpu_hw_events *pmu = bpf_this_cpu_ptr(&cpu_hw_events);

	return pmu->lbr_users > pmu->lbr_pebs_users ? (s64)pmu->lbr_stack.nr : -1;
}

#define PAGE_STRUCT_BYTES 64ULL
#define PAGE_SCALE	  (PAGE_BYTES / PAGE_STRUCT_BYTES)
#define REGION_ALIGN	  (1ULL << 30) /* of the direct map, and of the array of struct pages */
#define MAX_REGION_STEPS  2048

/* What to add to a scaled struct page's address, to get its bytes; with bit 0 once it is known. */
u64 direct_map_offset;

struct page_search {
	u64 guess, mm, pgd;
};

static long page_search_step(u32 i, struct page_search *search)
{
	u64 distance = (i + 1) / 2 * (REGION_ALIGN / PAGE_SCALE), word;
	u64 page = search->guess + (i % 2 ? -distance : distance);

	for (u64 at = 0; at < PAGE_STRUCT_BYTES; at += sizeof(word)) {
		if (bpf_probe_read_kernel(&word, sizeof(word), (void *)(page + at)))
			break;
		if (word == search->mm) {
			direct_map_offset = (search->pgd - page * PAGE_SCALE) | 1;
			return 1;
		}
	}
	return 0;
}

/*
 * Where the kernel has the bytes of a struct page, or 0. Not every kernel names the two bases
 * that this takes, but both are aligned, and the struct page of our page table points to our mm.
 */
__noinline u64 arch_page_address(u64 page)
{
	struct mm_struct *mm = BPF_CORE_READ(bpf_get_current_task_btf(), mm);
	struct page_search search = { .mm = (u64)mm, .pgd = (u64)BPF_CORE_READ(mm, pgd) };

	search.guess = (page & -(REGION_ALIGN / PAGE_SCALE)) +
		       search.pgd % REGION_ALIGN / PAGE_SCALE;
	if (!direct_map_offset && bpf_core_type_size(struct page) == PAGE_STRUCT_BYTES)
		bpf_loop(MAX_REGION_STEPS, page_search_step, &search, 0);
	return direct_map_offset ? page * PAGE_SCALE + direct_map_offset - 1 : 0;
}

/* How many sizes a signal frame can have. */
static __always_inline u32 arch_nr_frame_sizes(void)
{
	return config.sigframe_size / FPU_ALIGN + 1;
}

/* Where a frame below @top has the interrupted rsp, if its FPU state is of the @i-th size. */
static __always_inline u64 arch_saved_sp_address(u64 top, u64 i)
{
	return (top & ~(FPU_ALIGN - 1)) - i * FPU_ALIGN - SAVED_SP_BELOW_FPU;
}

/* Whether the frame that has its rsp at @frame would resume somewhere else than at the trap. */
static __always_inline bool arch_frame_is_redirected(u64 frame, const struct signal *signal)
{
	u64 saved_ip;

	return !arch_is_compat(&signal->regs) && signal->regs.r[REG_SYSCALL] == -1ULL &&
	       !bpf_probe_read_user(&saved_ip, sizeof(saved_ip), (void *)(frame + sizeof(u64))) &&
	       saved_ip != signal->regs.r[REG_IP];
}

/* The hlt with which abort() ends in a namespace's init, whose SIGABRT is ignored. */
static __always_inline bool arch_is_halt(const struct signal *signal)
{
	return signal->code_len && signal->code_bytes[0] == 0xf4;
}

/*
 * Where the instruction's operand is, if byte @i is a rip-relative ModRM; else 0.
 * A wrong guess only copies a few needless bytes.
 */
static __always_inline u64 arch_guess_operand(const struct signal *signal, u32 i)
{
	const u8 *code = signal->code_bytes + i;

	if ((code[0] & 0xc7) != 0x05)
		return 0;
	return signal->regs.r[REG_IP] + i + 5 +
	       (s32)(code[1] | code[2] << 8 | code[3] << 16 | (u32)code[4] << 24);
}

/*
 * If the seven bytes of @code, which are at @ip, are a load of a global or of a far field, where
 * that was from; else 0. The base register may have changed since: it is a guess, as above.
 */
static __always_inline u64 arch_guess_load(const u8 *code, u64 ip, const struct regs *regs)
{
	/* A nibble for each register, by its number in an instruction. */
	const u64 places = 0x01236789ed405cbaULL;
	s32 distance = (s32)(code[3] | code[4] << 8 | code[5] << 16 | (u32)code[6] << 24);
	u32 base = (code[2] & 7) | (code[0] & 1) << 3;

	if ((code[0] & 0xf8) != 0x48 || code[1] != 0x8b)
		return 0;
	if ((code[2] & 0xc7) == 0x05)
		return ip + 7 + distance;
	if (code[2] >> 6 != 2 || (code[2] & 7) == 4)
		return 0;
	return regs->r[places >> 4 * base & 15] + distance;
}

#endif
