/* SPDX-License-Identifier: GPL-2.0-only */
/* The walk of glibc's chunks, over the current task's memory, which it reads a piece at a time. */
#ifndef SEGVMON_BPF_SKEL_HEAP_READER_BPF_H
#define SEGVMON_BPF_SKEL_HEAP_READER_BPF_H

#include "pointees.bpf.h"

struct heap_reader {
	struct range readable;
	struct lookup lookup;
	u64 buffered; /* the address, or 0 */
	u64 buffer[MAX_PIECE / sizeof(u64)];
};

#define HEAP_WALK_FUNCTION __noinline
#include "../runtimes/glibc-walk.h"

__noinline int fill_heap_buffer(struct heap_reader *reader, u64 address)
{
	struct vm_area_struct *vma;

	if (!reader)
		return false;
	reader->buffered = 0;
	if (address < reader->readable.start || address >= reader->readable.end) {
		if (!may_be_pointer(address) ||
		    descend_to_vma(&reader->lookup, current_mm(), address))
			return false;
		vma = (void *)reader->lookup.vma;
		if (!vma || kind_of_vma(vma) < AREA_DATA)
			return false;
		reader->readable.start = read_word(vma, vm_start);
		reader->readable.end = read_word(vma, vm_end);
	}
	if (bpf_probe_read_user(reader->buffer, sizeof(reader->buffer), (void *)address))
		return false;
	reader->buffered = address;
	return true;
}

static __always_inline int load_heap_word(struct chunk_walk *walk, u64 address)
{
	u64 piece = address & -MAX_PIECE, nr = address % MAX_PIECE / sizeof(u64);

	if (!piece || (piece != walk->reader.buffered && !fill_heap_buffer(&walk->reader, piece)))
		return false;
	opaque(nr);
	if (nr >= MAX_PIECE / sizeof(u64))
		return false;
	walk->word = walk->reader.buffer[nr];
	return true;
}

#endif
