/* SPDX-License-Identifier: GPL-2.0-only */
/* What even a stripped binary says of its code: where functions lie, and what it imports. */
#ifndef SEGVMON_CODE_LINKAGE_H
#define SEGVMON_CODE_LINKAGE_H

#include "code/image.h"

/* The function around @address, by its symbol or else by its unwind table. */
bool image__function_range(struct image *image, u64 address, struct code_range *range);
/* The symbol whose address the loader puts at @slot, demangled; or NULL. For the caller to free. */
char *image__import(struct image *image, u64 slot);
/* The same, as the symbol table spells it. */
char *image__imported_symbol(struct image *image, u64 slot);
/* If the code at @address only jumps through a slot, as in the PLT, that slot; else 0. */
u64 image__stub_slot(struct image *image, const struct arch *arch, u64 address);
/* For a program, as the architecture's tls_offset(). False if it has no such variables. */
bool image__tls_offset(struct image *image, const struct arch *arch, s64 *offset);
/* Whether the loader makes @address read-only once it has relocated it. */
bool image__is_constant(struct image *image, u64 address);
/* The address in the binary itself that the loader puts in such a @slot; or 0. */
u64 image__own_target(struct image *image, u64 slot);

/* Where a call or a jump leads. Both are 0 if a pointer decides that. */
struct destination {
	u64 address; /* in the same binary */
	u64 slot; /* or where the loader puts it */
};

struct destination image__destination(struct image *image, const struct arch *arch,
				      const struct effect *effect);
/* That of the call which returns to @address. */
struct destination image__called_before(struct image *image, const struct arch *arch, u64 address);

#endif
