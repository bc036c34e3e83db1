// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/features.h"

#define HWCAP2_BIT(bit) (32 * HWCAP2_WORD + (bit))

/* The first that matches counts. */
static const struct {
	u32 mask, value;
	const char *isa, *name; /* the latter as in /proc/cpuinfo */
	u8 bit;
} extensions[] = {
	{ 0x1e000000, 0x04000000, "SVE", "sve", 22 },
	{ 0x9e000000, 0x80000000, "SME", "sme", HWCAP2_BIT(23) },
	{ 0xfffff8ff, 0xd503407f, "SME", "sme", HWCAP2_BIT(23) },
	{ 0x3f20fc00, 0x3820c000, "RCpc", "lrcpc", 15 },
	{ 0x3f200c00, 0x19000000, "RCpc2", "ilrcpc", 26 },
	{ 0x3f200c00, 0x38200000, "LSE", "atomics", 8 },
	{ 0x3fa07c00, 0x08a07c00, "LSE", "atomics", 8 },
	{ 0xbfa07c00, 0x08207c00, "LSE", "atomics", 8 },
	{ 0xfb200c00, 0x19000400, "MOPS", "mops", HWCAP2_BIT(43) },
	{ 0xff200000, 0xd9200000, "MTE", "mte", HWCAP2_BIT(18) },
	{ 0xffe0f800, 0x9ac01000, "MTE", "mte", HWCAP2_BIT(18) },
	{ 0xbfc00000, 0x91800000, "MTE", "mte", HWCAP2_BIT(18) },
	{ 0xffff8000, 0xdac10000, "PAuth", "paca", PACA_BIT },
	{ 0xfe1ff800, 0xd61f0800, "PAuth", "paca", PACA_BIT },
	{ 0xff200400, 0xf8200400, "PAuth", "paca", PACA_BIT },
	{ 0x7fe0e000, 0x1ac04000, "CRC32", "crc32", 7 },
	{ 0xffffcc00, 0x4e284800, "AES", "aes", 3 },
	{ 0xffe0cc00, 0x5e004000, "SHA2", "sha2", 6 },
	{ 0xffe0f000, 0xce608000, "SHA512", "sha512", 21 },
	{ 0xffc08000, 0xce000000, "SHA3", "sha3", 17 },
	{ 0x9fe0fc00, 0x0e809400, "DotProd", "asimddp", 20 },
	{ 0x9fc0f400, 0x0f80e000, "DotProd", "asimddp", 20 },
	{ 0xdfe0f400, 0x4e80a400, "I8MM", "i8mm", HWCAP2_BIT(13) },
	{ 0xbfe0ec00, 0x2e40ec00, "BF16", "bf16", HWCAP2_BIT(14) },
	{ 0x7fc00000, 0x11c00000, "CSSC", "cssc", HWCAP2_BIT(34) },
};

static bool has_bit(const struct host *host, u32 bit)
{
	return host->cpu_features[bit / 32] >> bit % 32 & 1;
}

const char *arm64__isa_of(u32 insn)
{
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++) {
		if ((insn & extensions[i].mask) == extensions[i].value)
			return extensions[i].isa;
	}
	return NULL;
}

enum feature_state arm64__has_feature(const struct host *host, const char *isa,
				      const char **feature)
{
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++) {
		if (strcmp(isa, extensions[i].isa) != 0)
			continue;
		*feature = extensions[i].name;
		return has_bit(host, extensions[i].bit) ? FEATURE_PRESENT : FEATURE_MISSING;
	}
	*feature = NULL;
	return FEATURE_UNKNOWN;
}
