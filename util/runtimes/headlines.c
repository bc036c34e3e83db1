// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/headlines.h"

#include "base/text.h"

#define SEQUEL_REACH 2048

/* A program's own log may have some of these words, but not with what follows them. */
static const struct {
	const char *words; /* with a newline before them, they begin their line */
	const char *sequel;
} headlines[] = {
	{ "\npanic: ", "\ngoroutine " },
	{ "\nfatal error: ", "\ngoroutine " },
	{ "\nSIG", "\nPC=0x" },
	{ " panicked at ", "" },
	{ "==ERROR: ", "Sanitizer: " },
	{ "WARNING: ThreadSanitizer: ", "" },
	{ "WARNING: MemorySanitizer: ", "" },
	{ ": runtime error: ", "    #0 0x" },
	{ "\nterminate called ", "" },
	{ "Check failed: ", "*** Check failure stack trace" },
	{ "\nFatal Python error: ", "" },
	{ " [BUG] ", "\n-- C" },
	{ "\nFATAL ERROR: ", " 1: 0x" },
	{ "\n# A fatal error has been detected by the Java", "" },
};

const char *headline__find(const char *text)
{
	const char *last = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(headlines); i++) {
		bool begins_line = *headlines[i].words == '\n';
		const char *words = headlines[i].words + begins_line, *sequel = headlines[i].sequel;

		for (const char *at = last ?: text; (at = strstr(at, words)); at++) {
			if ((!begins_line || at == text || at[-1] == '\n') &&
			    memmem(at, strnlen(at, SEQUEL_REACH), sequel, strlen(sequel)))
				last = at;
		}
	}
	while (last && last > text && last[-1] != '\n')
		last--;
	return last;
}
