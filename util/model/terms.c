// SPDX-License-Identifier: GPL-2.0-only
#include "model/terms.h"

const char *access__name(u32 access)
{
	if (access & MAPPING_EXEC)
		return "exec";
	if (access & MAPPING_WRITE)
		return "write";
	return access ? "read" : NULL;
}

const char *const fault_reason_names[] = {
	[FAULT_NOT_PRESENT] = "not present",	   [FAULT_PROTECTED] = "protected",
	[FAULT_PROTECTION_KEY] = "protection key", [FAULT_SHADOW_STACK] = "shadow stack",
	[FAULT_BAD_PAGE_TABLE] = "bad page table", [FAULT_MISALIGNED] = "misaligned",
	[FAULT_REASON_UNKNOWN] = "fault",
};

const char *const run_state_names[] = {
	[STATE_RUNNING] = "running",
	[STATE_SLEEPING] = "sleeping",
	[STATE_UNINTERRUPTIBLE] = "uninterruptible",
	[STATE_STOPPED] = "stopped",
	[STATE_EXITING] = "exiting",
};

struct prot_text prot_text(u64 prot)
{
	return (struct prot_text){ { prot & MAPPING_READ ? 'r' : '-',
				     prot & MAPPING_WRITE ? 'w' : '-',
				     prot & MAPPING_EXEC ? 'x' : '-' } };
}
