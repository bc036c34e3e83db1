// SPDX-License-Identifier: GPL-2.0-only
#include "code/go-image.h"

#include <gelf.h>

#include "code/symtab.h"
#include "model/registers.h"

#define TABLE_ALIGN 8

/* Bytes of the file, and where they are loaded. */
struct loaded {
	struct cursor bytes;
	u64 address;
};

static struct loaded contents_of(Elf *elf, Elf_Scn *section)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	struct cursor file = cursor__of(bytes, bytes ? size : 0);
	GElf_Shdr header;

	if (!section || !gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
	    !(header.sh_flags & SHF_ALLOC))
		return (struct loaded){};
	cursor__take(&file, header.sh_offset);
	return (struct loaded){ cursor__slice(&file, header.sh_size), header.sh_addr };
}

static struct loaded section_named(Elf *elf, const char *name)
{
	return contents_of(elf, elf__section(elf, name));
}

static void skip(struct loaded *loaded, u64 size)
{
	cursor__take(&loaded->bytes, size);
	loaded->address += size;
}

/* From @address to the end of its section. */
static struct cursor bytes_at(Elf *elf, u64 address)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		struct loaded loaded = contents_of(elf, section);

		if (address - loaded.address < loaded.bytes.left) {
			skip(&loaded, address - loaded.address);
			return loaded.bytes;
		}
	}
	return (struct cursor){};
}

/* In a position-independent file, some linkers leave a pointer's value to its relocation. */
static struct cursor relocations_of(Elf *elf)
{
	struct cursor usual = section_named(elf, ".rela.dyn").bytes;

	return usual.left ? usual : section_named(elf, ".rela").bytes;
}

static u64 pointer_at(Elf *elf, u64 address)
{
	struct cursor bytes = bytes_at(elf, address), relocations = relocations_of(elf);
	Elf64_Rela relocation;
	u64 pointer;

	cursor__read(&bytes, &pointer);
	while (!pointer && cursor__read(&relocations, &relocation)) {
		if (relocation.r_offset == address && !ELF64_R_SYM(relocation.r_info))
			pointer = relocation.r_addend;
	}
	return pointer;
}

/* The runtime.moduledata, which begins with pointers to the @table and to its @names. Or 0. */
static u64 find_module(Elf *elf, u64 table, u64 names)
{
	static const char *const sections[] = { ".go.module", ".noptrdata" };
	struct cursor relocations = relocations_of(elf);
	Elf64_Rela relocation;
	u64 word;

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		struct loaded data = section_named(elf, sections[i]);
		u64 previous = 0;

		for (u64 at = data.address; cursor__read(&data.bytes, &word); at += WORD_SIZE) {
			if (previous == table && word == names)
				return at - WORD_SIZE;
			previous = word;
		}
	}
	while (cursor__read(&relocations, &relocation)) {
		if ((u64)relocation.r_addend != table)
			continue;
		word = pointer_at(elf, relocation.r_offset + GO_MODULE_NAMES * WORD_SIZE);
		return word == names ? relocation.r_offset : 0;
	}
	return 0;
}

static bool try_table(struct go_table *table, Elf *elf, struct loaded place)
{
	u64 module;

	if (!go_table__init(table, place.bytes))
		return false;
	table->release = go__release(section_named(elf, ".go.buildinfo").bytes);
	module = find_module(elf, place.address,
			     place.address + (table->names.at - place.bytes.at));
	if (module) {
		table->text = pointer_at(elf, module + GO_MODULE_TEXT * WORD_SIZE);
		table->function_data = bytes_at(
			elf,
			pointer_at(elf, module + go_table__function_data_word(table) * WORD_SIZE));
	}
	return table->text;
}

static bool find_table(struct go_table *table, Elf *elf)
{
	struct loaded place;

	if (try_table(table, elf, section_named(elf, ".gopclntab")) ||
	    try_table(table, elf, section_named(elf, ".data.rel.ro.gopclntab")))
		return true;
	if (!elf__section(elf, ".go.buildinfo"))
		return false;
	/* The system's linker merges it with the other data that is relocated. */
	for (place = section_named(elf, ".data.rel.ro"); place.bytes.left;
	     skip(&place, TABLE_ALIGN)) {
		if (go_table__init(table, place.bytes))
			return try_table(table, elf, place);
	}
	return false;
}

struct go_image *go_image__new(Elf *elf)
{
	struct go_image image = {};

	return elf && find_table(&image.table, elf) ? xclone(&image, sizeof(image)) : NULL;
}

static void delete_places(void *value)
{
	struct source_places *places = value;

	vec__exit(&places->list);
	free(places);
}

void go_image__delete(struct go_image *image)
{
	if (image)
		hashmap__exit(&image->places, delete_places);
	free(image);
}

const struct source_places *go_image__source(struct go_image *image, u64 address)
{
	struct source_places *places = hashmap__get(&image->places, address);
	struct go_place found[GO_MAX_INLINING];
	struct go_function function;
	size_t nr;

	if (places || !go_table__is_understood(&image->table) ||
	    !go_table__find(&image->table, address, &function))
		return places;
	places = xzalloc(sizeof(*places));
	hashmap__put(&image->places, address, places);
	nr = go_table__places(&image->table, &function, address, found);
	/* The strings stay the file's. */
	for (size_t i = 0; i < nr; i++)
		vec__push(&places->list,
			  (struct source_place){ .function = (char *)found[i].function,
						 .file = (char *)found[i].file,
						 .line = found[i].line });
	return places;
}
