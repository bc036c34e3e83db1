/* SPDX-License-Identifier: GPL-2.0-only */
/* cmocka, with what it needs before it. */
#ifndef SEGVMON_TESTS_UNIT_UNIT_H
#define SEGVMON_TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include "synthetic.h"
#undef fail
#include <cmocka.h>

#define TEST(name) static void name(void **state __maybe_unused)

#define assert_contains(text, part)                                  \
	do {                                                         \
		if (!strstr(text, part))                             \
			fail_msg("'%s' is not in '%s'", part, text); \
	} while (0)

#endif
