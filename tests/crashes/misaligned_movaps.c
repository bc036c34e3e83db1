// SPDX-License-Identifier: GPL-2.0-only
/* Four floats are loaded with an instruction that needs 16-byte alignment.
 * The address is mapped and readable, but 4 bytes off. */
#define _GNU_SOURCE
#include <unistd.h>
#include "announce.h"

_Alignas(16) float samples[16];

KEEP int load_four_samples(const float *p)
{
	__asm__ volatile("movaps (%0), %%xmm0" : : "r"(p) : "xmm0", "memory");
	return 0;
}
KEEP int mix_channel(const float *p)
{
	return load_four_samples(p) + 1;
}

int main(void)
{
	announce(gettid(), samples + 1, 0);
	return mix_channel(samples + 1) + 1;
}
