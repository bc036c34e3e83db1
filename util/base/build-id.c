// SPDX-License-Identifier: GPL-2.0-only
#include "base/build-id.h"
#include <elf.h>
#include <stdio.h>
#include "base/cursor.h"
#include "base/files.h"

#define MAX_HEADERS    128 /* of segments, and of sections */
#define SUPPLEMENT     ".debug_sup"
#define MAX_SUPPLEMENT 64

/* An ELF file of either class, with its header in the wide form. */
struct raw_elf {
	int fd;
	bool wide;
	Elf64_Ehdr header;
};

static bool raw_elf__init(struct raw_elf *elf, int fd)
{
	Elf32_Ehdr narrow;

	elf->fd = fd;
	if (read_at(fd, &elf->header, sizeof(elf->header), 0) ||
	    memcmp(elf->header.e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	elf->wide = elf->header.e_ident[EI_CLASS] == ELFCLASS64;
	memcpy(&narrow, &elf->header, sizeof(narrow));
	if (!elf->wide)
		elf->header = (Elf64_Ehdr){ .e_phoff = narrow.e_phoff,
					    .e_phnum = narrow.e_phnum,
					    .e_shoff = narrow.e_shoff,
					    .e_shnum = narrow.e_shnum,
					    .e_shstrndx = narrow.e_shstrndx };
	return true;
}

static bool read_segment(const struct raw_elf *elf, u64 nr, Elf64_Phdr *to)
{
	Elf32_Phdr narrow;

	if (nr >= elf->header.e_phnum)
		return false;
	if (elf->wide)
		return !read_at(elf->fd, to, sizeof(*to), elf->header.e_phoff + nr * sizeof(*to));
	if (read_at(elf->fd, &narrow, sizeof(narrow), elf->header.e_phoff + nr * sizeof(narrow)))
		return false;
	*to = (Elf64_Phdr){ .p_type = narrow.p_type,
			    .p_offset = narrow.p_offset,
			    .p_filesz = narrow.p_filesz };
	return true;
}

static bool read_section(const struct raw_elf *elf, u64 nr, Elf64_Shdr *to)
{
	Elf32_Shdr narrow;

	if (nr >= elf->header.e_shnum)
		return false;
	if (elf->wide)
		return !read_at(elf->fd, to, sizeof(*to), elf->header.e_shoff + nr * sizeof(*to));
	if (read_at(elf->fd, &narrow, sizeof(narrow), elf->header.e_shoff + nr * sizeof(narrow)))
		return false;
	*to = (Elf64_Shdr){ .sh_name = narrow.sh_name,
			    .sh_type = narrow.sh_type,
			    .sh_offset = narrow.sh_offset,
			    .sh_size = narrow.sh_size };
	return true;
}

bool elf_note__find(struct elf_note *wanted, size_t size, u64 align)
{
	size_t name_size = strlen(wanted->owner) + 1;
	struct cursor notes;
	Elf64_Nhdr note;

	align = align == 8 ? 8 : 4;
	notes = cursor__of(wanted->room, size);
	while (cursor__read(&notes, &note)) {
		const char *name = cursor__take(&notes, note.n_namesz);

		cursor__take(&notes, -(size - notes.left) % align);
		wanted->value = cursor__take(&notes, note.n_descsz);
		wanted->size = note.n_descsz;
		if (notes.overrun)
			break;
		if (note.n_type == wanted->type && note.n_namesz == name_size &&
		    !memcmp(name, wanted->owner, name_size))
			return true;
		cursor__take(&notes, -(size - notes.left) % align);
	}
	return false;
}

static bool search_notes(int fd, u64 offset, u64 size, u64 align, struct elf_note *wanted)
{
	size = min(size, sizeof(wanted->room));
	return !read_at(fd, wanted->room, size, offset) && elf_note__find(wanted, size, align);
}

/* eu-strip leaves a debug file's segments pointing where its notes were, and dwz writes none. */
static bool find_note(const struct raw_elf *elf, struct elf_note *note)
{
	Elf64_Phdr segment;
	Elf64_Shdr section;

	for (u64 i = 0; i < MAX_HEADERS && read_segment(elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE &&
		    search_notes(elf->fd, segment.p_offset, segment.p_filesz, segment.p_align,
				 note))
			return true;
	}
	for (u64 i = 0; i < MAX_HEADERS && read_section(elf, i, &section); i++) {
		if (section.sh_type == SHT_NOTE &&
		    search_notes(elf->fd, section.sh_offset, section.sh_size, section.sh_addralign,
				 note))
			return true;
	}
	return false;
}

bool elf_note__read(struct elf_note *note, int fd)
{
	struct raw_elf elf;

	return raw_elf__init(&elf, fd) && find_note(&elf, note);
}

bool supplement__parse(struct supplement *supplement, const void *section, size_t size)
{
	struct cursor from = cursor__of(section, size), checksum;
	u8 is_shared_file;
	u16 version;

	cursor__read(&from, &version);
	cursor__read(&from, &is_shared_file);
	supplement->is_shared_file = is_shared_file;
	supplement->name = cursor__string(&from);
	checksum = cursor__slice(&from, cursor__varint(&from));
	supplement->id = build_id__of(checksum.at, checksum.left);
	return !from.overrun;
}

static void find_supplement(const struct raw_elf *elf, struct build_id *id)
{
	Elf64_Shdr names, section;

	if (!read_section(elf, elf->header.e_shstrndx, &names))
		return;
	for (u64 i = 0; i < MAX_HEADERS && read_section(elf, i, &section); i++) {
		char name[sizeof(SUPPLEMENT)], bytes[MAX_SUPPLEMENT];
		struct supplement found;

		if (section.sh_size <= sizeof(bytes) &&
		    !read_at(elf->fd, name, sizeof(name), names.sh_offset + section.sh_name) &&
		    !memcmp(name, SUPPLEMENT, sizeof(name)) &&
		    !read_at(elf->fd, bytes, section.sh_size, section.sh_offset) &&
		    supplement__parse(&found, bytes, section.sh_size) && found.is_shared_file)
			*id = found.id;
	}
}

bool build_id__read(int fd, struct build_id *id)
{
	struct elf_note note = { ELF_NOTE_GNU, NT_GNU_BUILD_ID };
	struct raw_elf elf;

	*id = (struct build_id){};
	if (!raw_elf__init(&elf, fd))
		return false;
	if (find_note(&elf, &note))
		*id = build_id__of(note.value, note.size);
	else if (!elf.header.e_phnum)
		find_supplement(&elf, id);
	return true;
}

struct build_id build_id__of(const void *bytes, size_t size)
{
	struct build_id id = { min(size, BUILD_ID_MAX) };

	if (size)
		memcpy(id.bytes, bytes, id.size);
	return id;
}

struct build_id build_id__parse(const char *text)
{
	size_t nr = min(strspn(text, "0123456789abcdef") / 2, BUILD_ID_MAX);
	struct build_id id = {};

	for (; id.size < nr; text += 2)
		id.bytes[id.size++] = strtoul((char[]){ text[0], text[1], 0 }, NULL, 16);
	return id;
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
