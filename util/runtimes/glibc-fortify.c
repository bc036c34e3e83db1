// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/glibc-fortify.h"

#include "base/text.h"

const struct checked_function *checked_function__find(const char *symbol)
{
	static const struct checked_function functions[] = {
		{ "memcpy", 0, 3, NEED_LENGTH, 2 },
		{ "memmove", 0, 3, NEED_LENGTH, 2 },
		{ "mempcpy", 0, 3, NEED_LENGTH, 2 },
		{ "memset", 0, 3, NEED_LENGTH, 2 },
		{ "explicit_bzero", 0, 2, NEED_LENGTH, 1 },
		{ "strncpy", 0, 3, NEED_LENGTH, 2 },
		{ "stpncpy", 0, 3, NEED_LENGTH, 2 },
		{ "strcpy", 0, 2, NEED_STRING, 1 },
		{ "stpcpy", 0, 2, NEED_STRING, 1 },
		{ "strcat", 0, 2 },
		{ "strncat", 0, 3 },
		{ "strlcpy", 0, 3, NEED_LIMIT, 2 },
		{ "strlcat", 0, 3, NEED_LIMIT, 2 },
		{ "sprintf", 0, 2 },
		{ "vsprintf", 0, 2 },
		{ "snprintf", 0, 3, NEED_LIMIT, 1 },
		{ "vsnprintf", 0, 3, NEED_LIMIT, 1 },
		{ "gets", 0, 1 },
		{ "fgets", 0, 1, NEED_LIMIT, 2 },
		{ "fread", 0, 1 },
		{ "read", 1, 3, NEED_LIMIT, 2 },
		{ "pread", 1, 4, NEED_LIMIT, 2 },
		{ "pread64", 1, 4, NEED_LIMIT, 2 },
		{ "recv", 1, 3, NEED_LIMIT, 2 },
		{ "recvfrom", 1, 3, NEED_LIMIT, 2 },
		{ "readlink", 1, 3, NEED_LIMIT, 2 },
		{ "readlinkat", 2, 4, NEED_LIMIT, 3 },
		{ "getcwd", 0, 2, NEED_LIMIT, 1 },
		{ "gethostname", 0, 2, NEED_LIMIT, 1 },
		{ "realpath", 1, 2 },
		{ "fdelt", .need = NEED_DESCRIPTOR },
	};

	for (size_t i = 0; symbol && i < ARRAY_SIZE(functions); i++) {
		if (!strcmp(symbol, textf("__%s_chk", functions[i].name).s))
			return &functions[i];
	}
	return NULL;
}

bool glibc__reports_small_buffer(const char *message)
{
	return message && contains_any(message, LIST("buffer overflow detected", "on fd_set"));
}
