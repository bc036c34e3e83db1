/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the bounds of the block of glibc's that an address is in. */
#ifndef SEGVMON_RUNTIMES_GLIBC_CHUNKS_H
#define SEGVMON_RUNTIMES_GLIBC_CHUNKS_H

#include "runtimes/glibc-heap.h"

/*
 * In use or free, as its state says. The size is 0 if @address is in a header, or if the memory
 * at hand does not show a block that begins within 64 KiB before it.
 */
struct heap_block glibc_heap__block_at(const struct glibc_heap *heap, u64 address);
/* What can be used of a block whose header is lost, by the next that is sound; or 0. */
u64 glibc_heap__size_by_next(const struct glibc_heap *heap, u64 block);

#endif
