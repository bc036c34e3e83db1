/* SPDX-License-Identifier: GPL-2.0-only */
/* All that the BPF programs know of x86-64. */
#ifndef SEGVMON_X86_BPF_H
#define SEGVMON_X86_BPF_H

#include <asm/unistd_64.h>
#include <linux/audit.h>
#include "common.bpf.h"

enum {
	REG_GOROUTINE = 1, /* r14, in Go code */
	REG_BP = 4,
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

#define RED_ZONE	128
#define MIN_SIGFRAME	512
#define USER32_CS	0x23
#define FAULT_WRITE	0x2
#define USER_ADDR_LIMIT (1ULL << 56)
#define HUGE_PAGE_BYTES (2ULL << 20)

#define FPU_ALIGN	   64ULL
#define SAVED_SP_BELOW_FPU 288

#define NR32_EXIT	1
#define NR32_EXIT_GROUP 252

struct syscall {
	long nr; /* -1 outside of a 64-bit system call */
	u64 arg[6];
	u64 ip;
};

static __always_inline struct pt_regs *user_regs(struct task_struct *task)
{
	return (struct pt_regs *)bpf_task_pt_regs(task);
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

static __always_inline long arch_call_nr(const struct pt_regs *regs)
{
	return (long)regs->orig_ax;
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

/* These two take registers that the verifier knows nothing of. */
static __always_inline s32 arch_syscall_of(const struct pt_regs *regs)
{
	return (s32)BPF_CORE_READ(regs, orig_ax);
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

static __always_inline enum call arch_classify_call(const struct syscall *call)
{
	switch (call->nr) {
	case __NR_mmap:
		return CALL_MMAP;
	case __NR_munmap:
		return CALL_MUNMAP;
	case __NR_mremap:
		return CALL_MREMAP;
	case __NR_brk:
		return CALL_BRK;
	case __NR_shmdt:
		return CALL_SHMDT;
	case __NR_mprotect:
		return CALL_MPROTECT;
	case __NR_pkey_mprotect:
		return CALL_PKEY_MPROTECT;
	case __NR_madvise:
		if (call->arg[2] == MADV_GUARD_INSTALL)
			return CALL_GUARD;
		if (call->arg[2] == MADV_DONTFORK)
			return CALL_DONTFORK;
		return call->arg[2] == MADV_DOFORK ? CALL_DOFORK : CALL_NONE;
	case __NR_kill:
		return CALL_KILL;
	case __NR_tkill:
		return CALL_TKILL;
	case __NR_tgkill:
		return CALL_TGKILL;
	case __NR_rt_sigqueueinfo:
		return CALL_SIGQUEUE;
	case __NR_rt_tgsigqueueinfo:
		return CALL_TGSIGQUEUE;
	case __NR_pidfd_send_signal:
		return CALL_PIDFD_SEND;
	default:
		return CALL_NONE;
	}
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

/* The last @size bytes of the program's own locals. */
static __always_inline u64 arch_last_locals(u64 thread_pointer, u64 size)
{
	return thread_pointer - size;
}

/* Offsets from a pthread_t: of itself, of the first keys' values, and of a pointer to those. */
#define GLIBC_THREAD_SELF 16
#define GLIBC_THREAD_KEYS 0x310
#define MUSL_THREAD_KEYS  128

#define GO_THREAD_GOROUTINE (-8) /* from the thread pointer */

static __always_inline u64 arch_pthread_of(u64 thread_pointer)
{
	return thread_pointer;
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

struct frame_search {
	u64 top, sp;
};

/* Where a frame below @top has the interrupted rsp, if its FPU state is of the @i-th size. */
static __always_inline u64 saved_sp_address(u64 top, u64 i)
{
	return (top & ~(FPU_ALIGN - 1)) - i * FPU_ALIGN - SAVED_SP_BELOW_FPU;
}

static long frame_search_step(u32 i, struct frame_search *search)
{
	u64 saved;

	/* If it cannot be read, it may still be there. */
	if (bpf_probe_read_user(&saved, sizeof(saved), (void *)saved_sp_address(search->top, i)))
		return 1;
	return saved == search->sp ? 1 : 0;
}

/* An address in the signal frame below @top that holds @sp, or 0 if that has been overwritten. */
__noinline u64 arch_find_frame(u64 top, u64 sp)
{
	struct frame_search search = { top, sp };
	u32 steps = config.sigframe_size / FPU_ALIGN + 1;
	long tried = bpf_loop(steps, frame_search_step, &search, 0);

	return tried == steps ? 0 : saved_sp_address(top, tried - 1);
}

/* Whether the frame that arch_find_frame() gave would resume somewhere else than at the trap. */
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
