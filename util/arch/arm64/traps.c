// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/traps.h"

#include <signal.h>

#include "arch/arm64/encoding.h"

#define ESR_IS_CACHE_OPERATION (1 << 8)
#define PSTATE_BRANCH_TYPE     (3 << 10)

#define SEGV_TAG_LATE 8
#define SEGV_TAG      9

bool arm64__is_canonical(u64 address)
{
	return untagged(address) <= ARM64_MAX_ADDRESS || ~address <= ARM64_MAX_ADDRESS;
}

struct fault_kind arm64__describe_fault(u64 code)
{
	u32 status = code & ARM64_FAULT_STATUS;
	struct fault_kind kind = { MAPPING_READ, FAULT_NOT_PRESENT };

	if (code & ARM64_FAULT_ANY_ACCESS)
		kind.access = 0;
	else if (code & ARM64_FAULT_EXEC)
		kind.access = MAPPING_EXEC;
	else if (code & ARM64_FAULT_WRITE)
		kind.access = MAPPING_WRITE;

	if (status == ARM64_STATUS_UNKNOWN)
		kind.reason = FAULT_REASON_UNKNOWN;
	else if (status == STATUS_ALIGNMENT)
		kind.reason = FAULT_MISALIGNED;
	else if ((status & ~3) == STATUS_PERMISSION)
		kind.reason = FAULT_PROTECTED;
	return kind;
}

static u64 class_of(const struct delivery *delivery)
{
	return delivery->trap_details[ARM64_ESR] >> ESR_CLASS_SHIFT & 0x3f;
}

/* Whether an instruction raised the signal. If not, its trap fields are stale. */
static bool is_trap(const struct delivery *delivery)
{
	if (delivery->code <= 0 || delivery->code == SI_KERNEL ||
	    (delivery->flags & (SIGNAL_AT_DEATH | SIGNAL_FROM_SELF)))
		return false;
	if (delivery->signo == SIGBUS)
		return delivery->code != BUS_MCEERR_AO;
	return delivery->signo == SIGSEGV || delivery->signo == SIGILL ||
	       delivery->signo == SIGFPE || delivery->signo == SIGTRAP;
}

static u64 fault_code_of(const struct delivery *delivery)
{
	u64 esr = delivery->trap_details[ARM64_ESR], status = esr & ARM64_FAULT_STATUS;

	if (class_of(delivery) == CLASS_PC_ALIGNMENT)
		return STATUS_ALIGNMENT | ARM64_FAULT_EXEC;
	if (class_of(delivery) == CLASS_FETCH)
		return status | ARM64_FAULT_EXEC;
	return status | (esr & ESR_IS_CACHE_OPERATION ? 0 : esr & ARM64_FAULT_WRITE);
}

static enum trap_kind kind_of_memory_trap(const struct delivery *delivery)
{
	u64 class = class_of(delivery);

	if (delivery->signo == SIGSEGV && delivery->code == SEGV_TAG_LATE)
		return TRAP_EARLIER_TAG;
	if (delivery->signo == SIGSEGV && delivery->code == SEGV_TAG)
		return TRAP_TAG;
	if (class == CLASS_SP_ALIGNMENT)
		return TRAP_PROTECTION;
	if (class != CLASS_DATA && class != CLASS_FETCH && class != CLASS_PC_ALIGNMENT)
		return TRAP_OTHER;
	if (!arm64__is_canonical(delivery->info[0]))
		return TRAP_PROTECTION;
	return (fault_code_of(delivery) & ~ARM64_FAULT_WRITE) == STATUS_ALIGNMENT ? TRAP_ALIGNMENT :
										    TRAP_PAGE_FAULT;
}

static enum trap_kind kind_of_trap(const struct delivery *delivery)
{
	switch (delivery->signo) {
	case SIGFPE:
		return TRAP_FLOAT;
	case SIGILL:
		if (class_of(delivery) == CLASS_AUTHENTICATION)
			return TRAP_AUTHENTICATION;
		return delivery->regs.value[ARM64_PSTATE] & PSTATE_BRANCH_TYPE ? TRAP_AFTER_BRANCH :
										 TRAP_OTHER;
	case SIGTRAP:
		return TRAP_OTHER;
	default:
		return kind_of_memory_trap(delivery);
	}
}

/* The history has no reasons, and lacks the faults that the kernel refuses out of hand. */
static void complete_history(struct delivery *delivery)
{
	struct page_fault own = { delivery->tai, delivery->trap.address, delivery->ip,
				  .seq = delivery->nr_faults, .cpu = delivery->cpu };
	struct page_fault *last = vec__last(&delivery->faults);

	if (last->ip != own.ip || (last->address != own.address && own.address)) {
		last = vec__push(&delivery->faults, own);
		delivery->nr_faults++;
	}
	/* Linux 6.1 leaves an address of 0 out of the event. */
	last->address = own.address;
	last->code = fault_code_of(delivery);
}

void arm64__describe_delivery(struct delivery *delivery)
{
	bool was_forced = delivery->signo == SIGSEGV && delivery->code == SI_KERNEL;
	struct trap *trap = &delivery->trap;

	delivery->syscall = is_trap(delivery) ? -1 : (s64)delivery->regs.value[ARM64_SYSCALL];
	delivery->failed_frame = was_forced && delivery__is_where_prior_was(delivery, INSN_SIZE) ?
					 FRAME_FAILED :
					 FRAME_NOT_FAILED;
	*trap = (struct trap){};
	if (!is_trap(delivery))
		return;
	trap->kind = kind_of_trap(delivery);
	trap->number = delivery->signo == SIGTRAP ? CLASS_BREAKPOINT : class_of(delivery);
	if (trap->kind == TRAP_EARLIER_TAG)
		trap->number = 0;
	if (trap->number != CLASS_DATA && trap->number != CLASS_FETCH &&
	    trap->number != CLASS_PC_ALIGNMENT)
		return;
	trap->address = delivery->info[0];
	trap->fault = arm64__describe_fault(fault_code_of(delivery));
	/* What overwrote a return address is told better by all of its bytes. */
	if (trap->kind == TRAP_PROTECTION && is_at_link(&delivery->regs))
		trap->address = delivery->ip = delivery->regs.value[ARM64_LR];
	if (trap->kind != TRAP_PAGE_FAULT)
		return;
	trap->address = untagged(trap->address);
	if (delivery->signo == SIGSEGV && delivery->code == SEGV_PKUERR)
		trap->fault.reason = FAULT_PROTECTION_KEY;
	if (delivery->faults.nr)
		complete_history(delivery);
}

void arm64__list_trap_details(const struct delivery *delivery,
			      struct named_value details[NR_TRAP_DETAILS])
{
	bool is_fresh = delivery->trap.kind && delivery->trap.number == class_of(delivery) &&
			delivery->trap.number;

	details[0] = (struct named_value){ "esr",
					   is_fresh ? delivery->trap_details[ARM64_ESR] : 0 };
	details[1] = (struct named_value){ "far", delivery->trap.address };
}
