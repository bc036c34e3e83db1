/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the tables of a 64-bit ELF file in bounded pieces, which costs far less than libelf. */
#ifndef SEGVMON_RECORD_HELPER_ELF_FILE_H
#define SEGVMON_RECORD_HELPER_ELF_FILE_H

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
