// SPDX-License-Identifier: GPL-2.0-only
/* Asks the x86 CPU that we run on about itself. */
#include "arch/native.h"

#include <cpuid.h>
#include <stdio.h>
#include <sys/auxv.h>

#include "arch/x86/cpu.h"
#include "arch/x86/x86.h"

#define BRAND_LEAF 0x80000002

u32 native__code_bits(void)
{
	return 0;
}

void native__describe(struct host *host)
{
	u32 *words = host->cpu_features, brand[13] = {}, unused;
	const char *name = (const char *)brand;

	host->arch = &x86_arch;
	host->page_size = getpagesize();
	__get_cpuid(1, &unused, &unused, &words[L1_ECX], &words[L1_EDX]);
	__get_cpuid_count(7, 0, &unused, &words[L7_EBX], &words[L7_ECX], &words[L7_EDX]);
	__get_cpuid_count(7, 1, &words[L71_EAX], &unused, &unused, &unused);
	__get_cpuid(0x80000001, &unused, &unused, &words[EXT_ECX], &words[EXT_EDX]);
	for (size_t i = 0; i < 3; i++)
		__get_cpuid(BRAND_LEAF + i, &brand[4 * i], &brand[4 * i + 1], &brand[4 * i + 2],
			    &brand[4 * i + 3]);
	snprintf(host->cpu, sizeof(host->cpu), "%s", name + strspn(name, " "));
}

u32 native__signal_frame_size(void)
{
	return round_up(getauxval(AT_MINSIGSTKSZ) ?: 4 * KiB, 256);
}

bool native__reads_branches(void)
{
	return true;
}
