/* SPDX-License-Identifier: GPL-2.0-only */
/* One signal as a thread took it, with the trap and the page faults that led to it. */
#ifndef SEGVMON_MODEL_DELIVERY_H
#define SEGVMON_MODEL_DELIVERY_H

#include "base/vec.h"
#include "model/codes.h"
#include "model/registers.h"

#define CODE_BYTES	16
#define NR_TRAP_DETAILS 3
#define CPU_UNKNOWN	(~0U)
#define SIGNAL_UNKNOWN	(-1)

enum fault_reason {
	FAULT_NOT_PRESENT,
	FAULT_PROTECTED,
	FAULT_PROTECTION_KEY,
	FAULT_SHADOW_STACK,
	FAULT_BAD_PAGE_TABLE,
	FAULT_MISALIGNED, /* a fetch */
	FAULT_REASON_UNKNOWN,
};

/* What an architecture's fault code says. */
struct fault_kind {
	u32 access; /* one of MAPPING_READ, MAPPING_WRITE and MAPPING_EXEC; 0 if unknown */
	enum fault_reason reason;
};

struct page_fault {
	u64 tai, address, ip;
	u64 code; /* the CPU's own */
	struct fault_kind kind;
	u32 seq; /* counts this thread's faults from 0 */
	u32 cpu;
};

struct last_branch {
	u64 from, to;
};

enum trap_kind {
	TRAP_NONE, /* no instruction raised the signal */
	TRAP_PAGE_FAULT,
	TRAP_PROTECTION, /* the CPU refused an instruction or an address out of hand */
	TRAP_ALIGNMENT,
	TRAP_DIVIDE,
	TRAP_FLOAT,
	TRAP_BREAKPOINT,
	TRAP_TAG, /* the pointer's tag is not that of the memory */
	TRAP_EARLIER_TAG, /* the same, of some instruction before */
	TRAP_AUTHENTICATION, /* a pointer's signature is wrong */
	TRAP_AFTER_BRANCH, /* it refused the first instruction after an indirect branch */
	TRAP_OTHER,
};

struct trap {
	enum trap_kind kind;
	u64 number; /* the CPU's own */
	u64 address; /* these two are of a page fault, and on some CPUs of any access */
	struct fault_kind fault;
};

/* Whether the kernel forced a signal on failing to write the frame for the one before. */
enum failed_frame {
	FRAME_NOT_FAILED,
	FRAME_FAILED,
	FRAME_PERHAPS_FAILED, /* a real trap at the same place would look the same */
};

/* A signal of any number that went to a handler. */
struct earlier_signal {
	u64 tai, ip, sp;
	int signo;
	u32 flags;
};

/* With signo 0, it is the thread's end by an exit or an exec. */
struct delivery {
	u64 tai;
	int signo, code;
	u32 flags, cpu; /* enum signal_flag */
	u64 info[2]; /* siginfo's union: read it with the functions below */
	u64 trap_details[NR_TRAP_DETAILS]; /* the architecture's own, and often stale */
	u64 altstack, altstack_size;
	enum call send_call; /* with SIGNAL_FROM_SELF */
	struct registers regs;
	struct earlier_signal prior; /* the last before this one */
	u8 code_bytes[CODE_BYTES];
	u32 code_len;
	struct futex_wait wait; /* that the signal interrupted */
	u32 nr_faults; /* since the thread's history began; the list has the last ones */
	VEC(struct page_fault) faults; /* oldest first */
	VEC(struct last_branch) branches; /* newest first */

	/* The architecture works these out from the rest. */
	u64 ip, sp;
	s64 syscall; /* the number of the one that the thread is in, or -1 */
	struct trap trap;
	enum failed_frame failed_frame;
};

static inline u64 delivery__address(const struct delivery *delivery)
{
	return delivery->code > 0 ? delivery->info[0] : 0;
}

/* These two are for a signal that a process sent. */
static inline u32 delivery__sender_pid(const struct delivery *delivery)
{
	return (u32)delivery->info[0];
}

static inline u32 delivery__sender_uid(const struct delivery *delivery)
{
	return delivery->info[0] >> 32;
}

/* These two are for a SIGSYS. The second is an AUDIT_ARCH_ value. */
static inline s32 delivery__refused_call(const struct delivery *delivery)
{
	return (s32)delivery->info[1];
}

static inline u32 delivery__refused_abi(const struct delivery *delivery)
{
	return delivery->info[1] >> 32;
}

static inline bool delivery__is_on_altstack(const struct delivery *delivery, u64 address)
{
	return address - delivery->altstack < delivery->altstack_size;
}

/* As when the kernel forces a second signal without leaving for user space. */
static inline bool delivery__is_where_prior_was(const struct delivery *delivery, u64 syscall_length)
{
	const struct earlier_signal *prior = &delivery->prior;

	return prior->signo && prior->sp == delivery->sp &&
	       (prior->ip == delivery->ip || prior->ip - delivery->ip == syscall_length ||
		delivery->ip - prior->ip == syscall_length) &&
	       delivery->tai - prior->tai < NSEC_PER_SEC;
}

/* The page fault that raised the signal, or NULL if none did or none was recorded. */
static inline const struct page_fault *delivery__own_fault(const struct delivery *delivery)
{
	return delivery->trap.kind == TRAP_PAGE_FAULT && delivery->faults.nr ?
		       vec__last(&delivery->faults) :
		       NULL;
}

#endif
