/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes an ordinary record of a core or a live process, in the sandbox. It builds the report once
 * with all the memory to hand, and stores what that read.
 */
#ifndef SEGVMON_READ_SERVED_DUMP_H
#define SEGVMON_READ_SERVED_DUMP_H

#include "code/symbols.h"
#include "sandbox/channel.h"

/* Answers ASK_FOR_OUTLINE and ASK_TO_COLLECT. */
void serve_dump(struct symbols *symbols, const struct message *request, struct buffer *to);

#endif
