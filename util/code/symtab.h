/* SPDX-License-Identifier: GPL-2.0-only */
/* ELF symbols by address. A name is given only for an address inside its symbol's size. */
#ifndef SEGVMON_CODE_SYMTAB_H
#define SEGVMON_CODE_SYMTAB_H

#include <libelf.h>
#include "base/vec.h"

struct symbol {
	u64 start, size;
	const char *raw; /* in the ELF file */
	char *name; /* demangled on first use */
	char *tagged; /* likewise, if it has ABI tags */
	int rank; /* among those at one address, the lowest wins */
};

struct symtab {
	VEC(struct symbol) symbols;
	bool is_sorted;
};

/* Which of an ELF file's tables to take. */
enum symbol_tables {
	SYMBOLS_DYNAMIC = 1 << 0,
	SYMBOLS_FULL = 1 << 1, /* the one that strip removes */
	SYMBOLS_ALL = SYMBOLS_DYNAMIC | SYMBOLS_FULL,
};

/* @elf, or @raw, must outlive @symtab. */
void symtab__add(struct symtab *symtab, Elf *elf, enum symbol_tables tables);
void symtab__add_one(struct symtab *symtab, u64 start, u64 size, const char *raw, bool is_local);
void symtab__exit(struct symtab *symtab);
const struct symbol *symtab__find(struct symtab *symtab, u64 address);
const struct symbol *symtab__find_name(struct symtab *symtab, const char *raw);

/* NULL if there is none, or it has no contents. */
Elf_Scn *elf__section(Elf *elf, const char *name);
/* After dwarf_begin_elf(): whether a section that lines need is still compressed. */
bool elf__has_packed_dwarf(Elf *elf);
/* Unpacks .gnu_debugdata into *@memory, for the caller to free after the result. Or NULL. */
Elf *elf__mini_debug_info(Elf *elf, void **memory);

#endif
