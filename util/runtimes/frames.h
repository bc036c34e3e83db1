/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells whose code a frame is. Folding, places, identities and groups all go by this. */
#ifndef SEGVMON_RUNTIMES_FRAMES_H
#define SEGVMON_RUNTIMES_FRAMES_H

#include "model/frame.h"

/*
 * Of a frame without its source, the answers ROLE_RUNTIME and ROLE_GIVING_UP rest on the binary
 * alone. Signatures are made of those, so they may change only to part bugs that were merged.
 */
enum frame_role frame__role(const struct frame *frame);

static inline bool frame__is_runtime(const struct frame *frame)
{
	return frame__role(frame) == ROLE_RUNTIME;
}

/* Whether it is code that nobody would look for the bug in. */
static inline bool frame__is_plumbing(const struct frame *frame)
{
	return frame__role(frame) >= ROLE_GIVING_UP;
}

/* These pass over tail calls, which have no variables, and which not every report has. */

/* The first frame outside the runtimes; else the innermost. */
const struct frame *stack__place(const struct stack *stack);
/* The first frame that is not plumbing, or NULL. */
const struct frame *stack__own_frame(const struct stack *stack);
/* The first interpreted frame outside its language's library; else the first; else NULL. */
const struct frame *stack__own_script_frame(const struct stack *script);
/* The frame that stands for a crash. That may be @scripted, a script's own frame or NULL. */
const struct frame *stack__headline(const struct stack *stack, const struct frame *scripted);
/* Whether all of it is the runtime's. */
bool module__is_runtime(const struct module *module);
/* Whether the module is the C library, as a file of its own. Takes NULL. */
bool module__is_libc(const struct module *module);

#endif
