/* SPDX-License-Identifier: GPL-2.0-only */
/* CPython's three encodings of the line that each instruction comes from. */
#ifndef SEGVMON_RUNTIMES_PYTHON_LINES_H
#define SEGVMON_RUNTIMES_PYTHON_LINES_H

#include "base/cursor.h"
#include "model/codes.h"
#include "model/invocation.h"

/* @table may be only the beginning of the invocation's. 0 if it gives no line. */
u32 python__line_of(const struct invocation *invocation, struct cursor table);

#endif
