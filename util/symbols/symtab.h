/* SPDX-License-Identifier: GPL-2.0-only */
/* ELF symbols by address. A name is given only for an address inside its symbol's size. */
#ifndef SEGVMON_SYMBOLS_SYMTAB_H
#define SEGVMON_SYMBOLS_SYMTAB_H

#include <libelf.h>
#include "base/vec.h"

struct symbol {
	u64 start, size;
	const char *raw; /* in the ELF file */
	char *name; /* demangled on first use */
	int rank; /* among those at one address, the lowest wins */
};

struct symtab {
	VEC(struct symbol) symbols;
};

/* @elf must outlive @symtab. Call symtab__finish() after the last. */
void symtab__add(struct symtab *symtab, Elf *elf);
void symtab__finish(struct symtab *symtab);
void symtab__exit(struct symtab *symtab);
const struct symbol *symtab__find(struct symtab *symtab, u64 address);

/* NULL if there is none, or it has no contents. */
Elf_Scn *elf__section(Elf *elf, const char *name);
/* Unpacks .gnu_debugdata into *@memory, for the caller to free after the result. Or NULL. */
Elf *elf__mini_debug_info(Elf *elf, void **memory);

#endif
