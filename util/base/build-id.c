// SPDX-License-Identifier: GPL-2.0-only
#include "base/build-id.h"
#include <elf.h>
#include <stdio.h>
#include "base/cursor.h"
#include "base/files.h"

#define MAX_SEGMENTS   128
#define MAX_NOTE_BYTES 4096

static bool search_notes(int fd, const Elf64_Phdr *segment, struct build_id *id)
{
	size_t size = min(segment->p_filesz, MAX_NOTE_BYTES), align = segment->p_align == 8 ? 8 : 4;
	u8 bytes[MAX_NOTE_BYTES];
	struct cursor notes = cursor__of(bytes, size);
	Elf64_Nhdr note;

	if (segment->p_type != PT_NOTE || read_at(fd, bytes, size, segment->p_offset))
		return false;
	while (cursor__read(&notes, &note)) {
		const char *name = cursor__take(&notes, note.n_namesz);
		const u8 *value;

		cursor__take(&notes, -(size - notes.left) % align);
		value = cursor__take(&notes, note.n_descsz);
		if (notes.overrun)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU))) {
			id->size = min(note.n_descsz, BUILD_ID_MAX);
			memcpy(id->bytes, value, id->size);
			return true;
		}
		cursor__take(&notes, -(size - notes.left) % align);
	}
	return false;
}

static int read_segment32(int fd, u64 offset, Elf64_Phdr *segment)
{
	Elf32_Phdr narrow = {};
	int err = read_at(fd, &narrow, sizeof(narrow), offset);

	*segment = (Elf64_Phdr){
		.p_type = narrow.p_type,
		.p_offset = narrow.p_offset,
		.p_filesz = narrow.p_filesz,
	};
	return err;
}

bool build_id__read(int fd, struct build_id *id)
{
	union {
		Elf64_Ehdr wide;
		Elf32_Ehdr narrow;
	} header;
	Elf64_Phdr segment;
	u64 offset, count;
	bool wide;

	*id = (struct build_id){};
	if (read_at(fd, &header, sizeof(header), 0) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	offset = wide ? header.wide.e_phoff : header.narrow.e_phoff;
	count = wide ? header.wide.e_phnum : header.narrow.e_phnum;
	for (u64 i = 0; i < min(count, MAX_SEGMENTS); i++) {
		int err = wide ? read_at(fd, &segment, sizeof(segment), offset) :
				 read_segment32(fd, offset, &segment);

		if (err || search_notes(fd, &segment, id))
			break;
		offset += wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
	}
	return true;
}

bool build_id__equal(const struct build_id *a, const struct build_id *b)
{
	return a->size == b->size && !memcmp(a->bytes, b->bytes, min(a->size, BUILD_ID_MAX));
}

struct build_id_text build_id__text(const struct build_id *id)
{
	struct build_id_text text = {};

	for (size_t i = 0; i < min(id->size, BUILD_ID_MAX); i++)
		snprintf(text.s + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}
