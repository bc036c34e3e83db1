// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/cpu.h"
#include "base/text.h"

static const struct {
	const char *isa; /* a prefix; the first that matches counts */
	const char *name;
	u8 word, bit;
} features[] = {
	{ "AVX512_BF16", "avx512_bf16", L71_EAX, 5 },
	{ "AVX512_BITALG", "avx512_bitalg", L7_ECX, 12 },
	{ "AVX512_FP16", "avx512_fp16", L7_EDX, 23 },
	{ "AVX512_IFMA", "avx512ifma", L7_EBX, 21 },
	{ "AVX512_VBMI2", "avx512_vbmi2", L7_ECX, 6 },
	{ "AVX512_VBMI", "avx512vbmi", L7_ECX, 1 },
	{ "AVX512_VNNI", "avx512_vnni", L7_ECX, 11 },
	{ "AVX512_VP2INTERSECT", "avx512_vp2intersect", L7_EDX, 8 },
	{ "AVX512_VPOPCNTDQ", "avx512_vpopcntdq", L7_ECX, 14 },
	{ "AVX512BW", "avx512bw", L7_EBX, 30 },
	{ "AVX512CD", "avx512cd", L7_EBX, 28 },
	{ "AVX512DQ", "avx512dq", L7_EBX, 17 },
	{ "AVX512ER", "avx512er", L7_EBX, 27 },
	{ "AVX512PF", "avx512pf", L7_EBX, 26 },
	{ "AVX512", "avx512f", L7_EBX, 16 },
	{ "AVX2", "avx2", L7_EBX, 5 },
	{ "AVX_VNNI", "avx_vnni", L71_EAX, 4 },
	{ "AVX_GFNI", "gfni", L7_ECX, 8 },
	{ "AVX", "avx", L1_ECX, 28 },
	{ "ADOX_ADCX", "adx", L7_EBX, 19 },
	{ "AES", "aes", L1_ECX, 25 },
	{ "AMD3DNOW", "3dnow", EXT_EDX, 31 },
	{ "AMX", "amx_tile", L7_EDX, 24 },
	{ "BMI1", "bmi1", L7_EBX, 3 },
	{ "BMI2", "bmi2", L7_EBX, 8 },
	{ "F16C", "f16c", L1_ECX, 29 },
	{ "FMA4", "fma4", EXT_ECX, 16 },
	{ "FMA", "fma", L1_ECX, 12 },
	{ "GFNI", "gfni", L7_ECX, 8 },
	{ "MOVBE", "movbe", L1_ECX, 22 },
	{ "MOVDIR", "movdiri", L7_ECX, 27 },
	{ "PCLMULQDQ", "pclmulqdq", L1_ECX, 1 },
	{ "POPCNT", "popcnt", L1_ECX, 23 },
	{ "RDRAND", "rdrand", L1_ECX, 30 },
	{ "RDSEED", "rdseed", L7_EBX, 18 },
	{ "RTM", "rtm", L7_EBX, 11 },
	{ "SERIALIZE", "serialize", L7_EDX, 14 },
	{ "SHA", "sha_ni", L7_EBX, 29 },
	{ "SSE42", "sse4_2", L1_ECX, 20 },
	{ "SSE4A", "sse4a", EXT_ECX, 6 },
	{ "SSE4", "sse4_1", L1_ECX, 19 },
	{ "SSSE3", "ssse3", L1_ECX, 9 },
	{ "TBM", "tbm", EXT_ECX, 21 },
	{ "VAES", "vaes", L7_ECX, 9 },
	{ "VPCLMULQDQ", "vpclmulqdq", L7_ECX, 10 },
	{ "WAITPKG", "waitpkg", L7_ECX, 5 },
	{ "XOP", "xop", EXT_ECX, 11 },
};

enum feature_state x86__has_feature(const struct host *host, const char *isa, const char **feature)
{
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		if (!starts_with(isa, features[i].isa))
			continue;
		*feature = features[i].name;
		return host->cpu_features[features[i].word] >> features[i].bit & 1 ?
			       FEATURE_PRESENT :
			       FEATURE_MISSING;
	}
	*feature = NULL;
	return FEATURE_UNKNOWN;
}
