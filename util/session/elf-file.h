/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The little that the recorder reads of a 64-bit ELF file itself: tables of entries of a fixed
 * size, in bounded reads. Whatever takes libelf is for the sandbox.
 */
#ifndef SEGVMON_SESSION_ELF_FILE_H
#define SEGVMON_SESSION_ELF_FILE_H

#include <elf.h>

#include "base/types.h"

#define MAX_ELF_SEGMENTS 32

struct elf_headers {
	int fd;
	Elf64_Ehdr file;
	Elf64_Phdr loads[MAX_ELF_SEGMENTS];
	size_t nr_loads;
};

bool elf_headers__read(struct elf_headers *headers, int fd);
/* False if the file has been stripped. */
bool elf_headers__find_symtab(const struct elf_headers *headers, Elf64_Shdr *symbols,
			      Elf64_Shdr *names);

#endif
