/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the frames of the C, C++, Rust, Go and Python runtimes from the program's own. */
#ifndef SEGVMON_RUNTIMES_FRAMES_H
#define SEGVMON_RUNTIMES_FRAMES_H

#include "model/frame.h"

/* Signatures rest on this, so its answer may change only to part bugs that it has merged. */
bool frame__is_runtime(const struct frame *frame);
/* The first frame outside the runtimes; else the innermost. */
const struct frame *stack__place(const struct stack *stack);
/* The same with the help of its source, for what is shown and for fingerprints. */
bool frame__is_plumbing(const struct frame *frame);
/* The first frame that is not plumbing, or NULL. */
const struct frame *stack__own_frame(const struct stack *stack);
/* Whether the module is the C library, as a file of its own. Takes NULL. */
bool module__is_libc(const struct module *module);

#endif
