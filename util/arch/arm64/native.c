// SPDX-License-Identifier: GPL-2.0-only
/* Asks the arm64 CPU that we run on about itself. */
#include "arch/native.h"

#include <stdio.h>
#include <sys/auxv.h>

#include "arch/arm64/arm64.h"
#include "arch/arm64/features.h"
#include "base/files.h"

#define LEAST_SIGNAL_FRAME (5 * KiB)

/* The first stack lies at the top of the address space. */
u32 native__code_bits(void)
{
	return getauxval(AT_HWCAP) >> PACA_BIT & 1 ? 64 - __builtin_clzl(getauxval(AT_RANDOM)) : 0;
}

void native__describe(struct host *host)
{
	const u64 capabilities[] = { getauxval(AT_HWCAP), getauxval(AT_HWCAP2) };
	char *id __free = read_line("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");

	host->arch = &arm64_arch;
	host->page_size = getpagesize();
	host->code_bits = native__code_bits();
	memcpy(host->cpu_features + HWCAP_WORD, capabilities, sizeof(capabilities));
	snprintf(host->cpu, sizeof(host->cpu), "arm64, MIDR 0x%llx", strtoull(id ?: "0", NULL, 16));
}

/* The kernel allows for the longest vectors and for SME's matrix, which few threads use. */
u32 native__signal_frame_size(void)
{
	return clamp(round_up(getauxval(AT_MINSIGSTKSZ), 256), LEAST_SIGNAL_FRAME,
		     arm64_arch.max_signal_frame);
}

bool native__reads_branches(void)
{
	return false;
}
