/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel's record of an exception on arm64 means. */
#ifndef SEGVMON_ARCH_ARM64_TRAPS_H
#define SEGVMON_ARCH_ARM64_TRAPS_H

#include "arch/arch.h"

struct fault_kind arm64__describe_fault(u64 code);
void arm64__describe_delivery(struct delivery *delivery);
void arm64__list_trap_details(const struct delivery *delivery,
			      struct named_value details[NR_TRAP_DETAILS]);
bool arm64__is_canonical(u64 address);

#endif
