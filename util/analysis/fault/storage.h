/* SPDX-License-Identifier: GPL-2.0-only */
/* What is at an address: a block of the heap, a global, a stack, or memory that others write. */
#ifndef SEGVMON_ANALYSIS_FAULT_STORAGE_H
#define SEGVMON_ANALYSIS_FAULT_STORAGE_H

#include "code/symbols.h"

struct facts;

enum storage_kind {
	STORAGE_UNKNOWN,
	STORAGE_BLOCK, /* of glibc's heap */
	STORAGE_GLOBAL, /* a module's data */
	STORAGE_STACK,
	STORAGE_SHARED, /* shared memory, or a file's bytes as they were mapped */
};

struct storage {
	enum storage_kind kind;
	u64 start, size; /* of the block or the variable; the size is 0 if it is not known */
	bool is_free; /* of a block */
	const char *name; /* of a global or a local; or NULL */
	const struct module *module; /* of a global */
	const struct thread *thread; /* whose stack it is */
};

/* @f has all down to its heap. */
struct storage storage__at(const struct facts *f, u64 address);
/* The module whose code or data has @address, which it puts in @placed; or NULL. */
const struct module *storage__module_at(const struct view *view, u64 address,
					struct placed_image *placed);

static inline bool storage__contains(const struct storage *storage, u64 address)
{
	return address - storage->start < storage->size;
}

#endif
