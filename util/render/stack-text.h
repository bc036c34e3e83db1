/* SPDX-License-Identifier: GPL-2.0-only */
/* A stack, with recursion folded. */
#ifndef SEGVMON_RENDER_STACK_TEXT_H
#define SEGVMON_RENDER_STACK_TEXT_H

#include "model/frame.h"
#include "render/page.h"

/* Starts on the line of its label. @instruction, which may be NULL, goes beside the first frame. */
void stack__to_text(struct page *page, const struct stack *stack, const char *instruction);

#endif
