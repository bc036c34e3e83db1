// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/traps.h"

#include <signal.h>

#include "arch/x86/regs.h"

#define SYSCALL_LENGTH 2

struct fault_kind x86__describe_fault(u64 code)
{
	struct fault_kind kind = { MAPPING_READ, FAULT_NOT_PRESENT };

	if (code & X86_FAULT_EXEC)
		kind.access = MAPPING_EXEC;
	else if (code & X86_FAULT_WRITE)
		kind.access = MAPPING_WRITE;

	if (code & X86_FAULT_RESERVED)
		kind.reason = FAULT_BAD_PAGE_TABLE;
	else if (code & X86_FAULT_SHADOW_STACK)
		kind.reason = FAULT_SHADOW_STACK;
	else if (code & X86_FAULT_KEY)
		kind.reason = FAULT_PROTECTION_KEY;
	else if (code & X86_FAULT_PRESENT)
		kind.reason = FAULT_PROTECTED;
	return kind;
}

static enum failed_frame judge_frame(const struct delivery *delivery, u64 number)
{
	if (delivery->signo != SIGSEGV || delivery->code != SI_KERNEL ||
	    !delivery__is_where_prior_was(delivery, SYSCALL_LENGTH))
		return FRAME_NOT_FAILED;
	if (number != X86_TRAP_PROTECTION)
		return FRAME_FAILED;
	/* A protection fault whose handler returned comes back to the same place too. */
	return delivery->prior.signo == SIGSEGV ? FRAME_NOT_FAILED : FRAME_PERHAPS_FAILED;
}

/* Whether an instruction raised the signal. If not, its trap fields are stale. */
static bool is_trap(const struct delivery *delivery, u64 number)
{
	if (delivery->code <= 0 || delivery->syscall != -1 || (delivery->flags & SIGNAL_AT_DEATH))
		return false;
	switch (delivery->signo) {
	case SIGSEGV:
		return delivery->code != SI_KERNEL ||
		       (number != X86_TRAP_PAGE_FAULT && number != X86_TRAP_DIVIDE &&
			delivery->failed_frame == FRAME_NOT_FAILED);
	case SIGBUS:
		return delivery->code != BUS_MCEERR_AO;
	case SIGILL:
	case SIGFPE:
	case SIGTRAP:
		return true;
	default:
		return false;
	}
}

static enum trap_kind kind_of_trap(const struct delivery *delivery, u64 number)
{
	if (delivery->signo == SIGFPE)
		return number == X86_TRAP_DIVIDE ? TRAP_DIVIDE : TRAP_FLOAT;
	if (delivery->signo == SIGTRAP && number == X86_TRAP_BREAKPOINT)
		return TRAP_BREAKPOINT;
	if (delivery->signo != SIGSEGV && delivery->signo != SIGBUS)
		return TRAP_OTHER;
	if (number == X86_TRAP_PAGE_FAULT && delivery->code != SI_KERNEL)
		return TRAP_PAGE_FAULT;
	if (number == X86_TRAP_PROTECTION || number == X86_TRAP_STACK_SEGMENT)
		return TRAP_PROTECTION;
	return number == X86_TRAP_ALIGNMENT ? TRAP_ALIGNMENT : TRAP_OTHER;
}

void x86__describe_delivery(struct delivery *delivery)
{
	u64 number = delivery->trap_details[X86_TRAP_NUMBER];
	struct trap *trap = &delivery->trap;

	delivery->syscall = (s64)delivery->regs.value[ORIG_RAX];
	delivery->failed_frame = judge_frame(delivery, number);
	*trap = (struct trap){};
	if (!is_trap(delivery, number))
		return;
	trap->kind = kind_of_trap(delivery, number);
	trap->number = number;
	if (trap->kind != TRAP_PAGE_FAULT)
		return;
	trap->address = delivery->trap_details[X86_CR2];
	trap->fault = x86__describe_fault(delivery->trap_details[X86_ERROR_CODE]);
}

void x86__list_trap_details(const struct delivery *delivery,
			    struct named_value details[NR_TRAP_DETAILS])
{
	u64 code = delivery->trap.kind ? delivery->trap_details[X86_ERROR_CODE] : 0;

	details[X86_TRAP_NUMBER] = (struct named_value){ "trapno", delivery->trap.number };
	details[X86_ERROR_CODE] = (struct named_value){ "err", code };
	details[X86_CR2] = (struct named_value){ "cr2", delivery->trap.address };
}
