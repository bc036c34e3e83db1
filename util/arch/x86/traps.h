/* SPDX-License-Identifier: GPL-2.0-only */
/* What the trap fields of x86-64 mean. struct arch has the contracts. */
#ifndef SEGVMON_ARCH_X86_TRAPS_H
#define SEGVMON_ARCH_X86_TRAPS_H

#include "arch/arch.h"

extern const struct outside_view x86_outside;

struct fault_kind x86__describe_fault(u64 code);
void x86__describe_delivery(struct delivery *delivery);
void x86__list_trap_details(const struct delivery *delivery,
			    struct named_value details[NR_TRAP_DETAILS]);

#endif
