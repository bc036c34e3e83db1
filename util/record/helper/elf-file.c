// SPDX-License-Identifier: GPL-2.0-only
#include "record/helper/elf-file.h"

#include "base/files.h"

#define MAX_SECTIONS 128

bool elf_headers__read(struct elf_headers *headers, int fd)
{
	const Elf64_Ehdr *file = &headers->file;
	Elf64_Phdr segments[MAX_ELF_SEGMENTS];
	size_t nr;

	headers->fd = fd;
	headers->nr_loads = 0;
	if (read_at(fd, &headers->file, sizeof(*file), 0) || file->e_ident[EI_CLASS] != ELFCLASS64)
		return false;
	nr = min(file->e_phnum, MAX_ELF_SEGMENTS);
	if (read_at(fd, segments, nr * sizeof(*segments), file->e_phoff))
		return false;
	for (size_t i = 0; i < nr; i++) {
		if (segments[i].p_type == PT_LOAD)
			headers->loads[headers->nr_loads++] = segments[i];
	}
	return true;
}

bool elf_headers__find_symtab(const struct elf_headers *headers, Elf64_Shdr *symbols,
			      Elf64_Shdr *names)
{
	size_t nr = min(headers->file.e_shnum, MAX_SECTIONS);
	Elf64_Shdr sections[MAX_SECTIONS];

	if (read_at(headers->fd, sections, nr * sizeof(*sections), headers->file.e_shoff))
		return false;
	for (size_t i = 0; i < nr; i++) {
		if (sections[i].sh_type == SHT_SYMTAB && sections[i].sh_link < nr) {
			*symbols = sections[i];
			*names = sections[symbols->sh_link];
			return true;
		}
	}
	return false;
}
