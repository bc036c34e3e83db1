/* SPDX-License-Identifier: GPL-2.0-only */
/* The symbols that a binary offers to the loader, and those that it asks for. Names are mangled. */
#ifndef SEGVMON_CODE_EXPORTS_H
#define SEGVMON_CODE_EXPORTS_H

#include "code/image.h"

#define MAX_EXPORT_NAME 512

struct exported {
	u64 address, size;
	bool is_function;
	bool is_weak; /* many modules are meant to have it, as they do an inline function */
};

/* A binary's GNU hash table. Without one, it seems to have no symbols. */
struct dynamic_symbols {
	struct image *image;
	u64 buckets;
	u32 nr_buckets;
	u32 first_export; /* the imports come before it */
};

struct dynamic_symbols image__dynamic_symbols(struct image *image);
/* Empty if it cannot be read. */
void dynamic_symbols__name(const struct dynamic_symbols *table, u32 nr, char name[MAX_EXPORT_NAME]);
bool dynamic_symbols__find(const struct dynamic_symbols *table, const char *name,
			   struct exported *found);

#endif
