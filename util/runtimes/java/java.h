/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of this folder share. */
#ifndef SEGVMON_RUNTIMES_JAVA_JAVA_H
#define SEGVMON_RUNTIMES_JAVA_JAVA_H

#include "runtimes/written-stack.h"

/* These are as in struct stack_writer. */
void hs_err__excerpt(const char *text, struct buffer *to);
void hs_err__parse(struct script *script, const char *excerpt, const struct snapshot *snapshot,
		   const struct stack *native);

#endif
