/* SPDX-License-Identifier: GPL-2.0-only */
/* What the binary alone says of the memory that a function reads. */
#ifndef SEGVMON_CODE_SLICE_LOADS_H
#define SEGVMON_CODE_SLICE_LOADS_H

#include "code/slice/slice.h"

/* The global that @load reads, also by way of the GOT; or NULL. For the caller to free. */
char *slice__variable_of(const struct slice *slice, const struct node *load);
bool slice__is_thread_local(const struct slice *slice, const struct node *load);
/*
 * Whether a step from @from up to @to may write beyond its own frame, or to the @size bytes at
 * @address, which may be NULL.
 */
bool slice__may_store(struct slice *slice, u32 from, u32 to, const struct sum *address, u64 size);
/*
 * The lowest address on the stack that @load could rightly point to, given @sp at @point. It is 0
 * if the function sets its stack pointer freely, as libffi's trampoline does.
 */
u64 slice__floor(const struct slice *slice, u32 load, u32 point, u64 sp);

#endif
