// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"

#include <limits.h>
#include <seccomp.h>

#include "arch/arm64/arm64.h"
#include "arch/x86/x86.h"

static const struct arch *const architectures[] = { &x86_arch, &arm64_arch };

/* In place of a register that was not recorded. Zero would pass for a null pointer. */
#define WITHHELD_VALUE 0xbadc0ffee0ddf00dULL

const struct arch *arch__find(u64 machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++) {
		if (architectures[i]->machine == machine)
			return architectures[i];
	}
	return NULL;
}

int arch__dwarf_register(const struct arch *arch, u64 nr)
{
	return nr < arch->dwarf.nr ? arch->dwarf.at[nr] : NO_REG;
}

void arch__complete(const struct arch *arch, struct delivery *delivery)
{
	register_list__for_each(reg, &arch->general) {
		if (!registers__has(&delivery->regs, *reg))
			delivery->regs.value[*reg] = WITHHELD_VALUE;
	}
	delivery->ip = delivery->regs.value[arch->ip];
	delivery->sp = delivery->regs.value[arch->sp];
	arch->describe_delivery(delivery);
	/* A siginfo does not tell a read from a write. */
	if ((delivery->flags & SIGNAL_TRAP_INFERRED) && delivery->trap.fault.access != MAPPING_EXEC)
		delivery->trap.fault.access = 0;
	vec__for_each(fault, &delivery->faults)
		fault->kind = arch->describe_fault(fault->code);
}

char *syscall__name(u32 audit_arch, s64 nr)
{
	/* To libseccomp, an architecture of 0 is its own, and negative calls are made up. */
	if (!audit_arch || nr < 0 || nr > INT_MAX)
		return NULL;
	return seccomp_syscall_resolve_num_arch(audit_arch, (int)nr);
}
