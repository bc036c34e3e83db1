/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel's record of an exception on arm64 means. */
#ifndef SEGVMON_ARCH_ARM64_TRAPS_H
#define SEGVMON_ARCH_ARM64_TRAPS_H

#include "arch/arch.h"

/* An ESR's class. */
enum {
	CLASS_AUTHENTICATION = 0x1c,
	CLASS_FETCH = 0x20,
	CLASS_PC_ALIGNMENT = 0x22,
	CLASS_DATA = 0x24,
	CLASS_SP_ALIGNMENT = 0x26,
	CLASS_BREAKPOINT = 0x3c,
};

/* Its status, of which the low two bits may be a level of the page table. */
enum {
	STATUS_TRANSLATION = 0x04,
	STATUS_PERMISSION = 0x0c,
	STATUS_ALIGNMENT = 0x21,
};

#define ESR_CLASS_SHIFT 26

extern const struct outside_view arm64_outside;

struct fault_kind arm64__describe_fault(u64 code);
void arm64__describe_delivery(struct delivery *delivery);
void arm64__list_trap_details(const struct delivery *delivery,
			      struct named_value details[NR_TRAP_DETAILS]);
bool arm64__is_canonical(u64 address);

#endif
