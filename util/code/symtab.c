// SPDX-License-Identifier: GPL-2.0-only
#include "code/symtab.h"
#include <gelf.h>
#include <lzma.h>
#include "base/bisect.h"
#include "base/buffer.h"
#include "code/demangle.h"

#define MAX_SYMBOLS    (4 * 1024 * 1024)
#define MAX_MINI_DEBUG (64 * MiB)
#define MAX_NESTING    8 /* symbols that start inside another */

/* munmap before __munmap, and then a global name before a local one. */
static int rank_of(const char *name, bool is_local)
{
	return (int)min(strspn(name, "_"), 3UL) * 2 + is_local;
}

void symtab__add_one(struct symtab *symtab, u64 start, u64 size, const char *raw, bool is_local)
{
	vec__push(&symtab->symbols,
		  (struct symbol){ start, size, raw, .rank = rank_of(raw, is_local) });
	symtab->is_sorted = false;
}

static bool covers_addresses(const GElf_Sym *sym)
{
	int type = GELF_ST_TYPE(sym->st_info);

	if (!sym->st_size || sym->st_shndx == SHN_UNDEF || sym->st_shndx == SHN_ABS)
		return false;
	return type == STT_FUNC || type == STT_OBJECT || type == STT_GNU_IFUNC ||
	       type == STT_NOTYPE;
}

static void add_table(struct symtab *symtab, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = header->sh_size / sizeof(Elf64_Sym) < MAX_SYMBOLS ?
				 elf_getdata(section, NULL) :
				 NULL;
	GElf_Sym sym;

	for (int i = 0; data && symtab->symbols.nr < MAX_SYMBOLS && gelf_getsym(data, i, &sym);
	     i++) {
		const char *name;

		if (!covers_addresses(&sym))
			continue;
		name = elf_strptr(elf, header->sh_link, sym.st_name);
		if (name && *name)
			symtab__add_one(symtab, sym.st_value, sym.st_size, name,
					GELF_ST_BIND(sym.st_info) == STB_LOCAL);
	}
}

void symtab__add(struct symtab *symtab, Elf *elf, enum symbol_tables tables)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, &header) &&
		    ((header.sh_type == SHT_SYMTAB && (tables & SYMBOLS_FULL)) ||
		     (header.sh_type == SHT_DYNSYM && (tables & SYMBOLS_DYNAMIC))))
			add_table(symtab, elf, section, &header);
	}
}

/* The best name last, where the search arrives first. */
static int by_start(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return compare(x->start, y->start)		       ?:
		       compare(y->rank, x->rank)	       ?:
		       compare(strlen(y->raw), strlen(x->raw)) ?:
								 strcmp(y->raw, x->raw);
}

static void sort(struct symtab *symtab)
{
	if (!symtab->is_sorted)
		vec__sort(&symtab->symbols, by_start);
	symtab->is_sorted = true;
}

void symtab__exit(struct symtab *symtab)
{
	vec__for_each(symbol, &symtab->symbols) {
		free(symbol->name);
		free(symbol->tagged);
	}
	vec__exit(&symtab->symbols);
}

const struct symbol *symtab__find(struct symtab *symtab, u64 address)
{
	size_t above;

	sort(symtab);
	above = vec__first_above(&symtab->symbols, start, address);
	for (size_t back = 1; back <= min(above, MAX_NESTING); back++) {
		struct symbol *symbol = &symtab->symbols.at[above - back];

		if (address - symbol->start >= symbol->size)
			continue;
		if (!symbol->name) {
			symbol->name = demangle(symbol->raw);
			symbol->tagged = demangle_if_tagged(symbol->raw);
		}
		return symbol;
	}
	return NULL;
}

const struct symbol *symtab__find_name(struct symtab *symtab, const char *raw)
{
	sort(symtab);
	vec__for_each(symbol, &symtab->symbols) {
		if (!strcmp(symbol->raw, raw))
			return symbol;
	}
	return NULL;
}

Elf_Scn *elf__section(Elf *elf, const char *name)
{
	GElf_Shdr header;
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *own = gelf_getshdr(section, &header) ?
					  elf_strptr(elf, names, header.sh_name) :
					  NULL;

		if (own && !strcmp(own, name) && header.sh_type != SHT_NOBITS)
			return section;
	}
	return NULL;
}

/* libdw unpacks the sections that it reads in place, and passes over those that it cannot. */
bool elf__has_packed_dwarf(Elf *elf)
{
	static const char *const names[] = { ".debug_info", ".debug_abbrev", ".debug_line",
					     ".debug_str" };
	GElf_Chdr packed;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (gelf_getchdr(elf__section(elf, names[i]), &packed))
			return true;
	}
	return false;
}

Elf *elf__mini_debug_info(Elf *elf, void **memory)
{
	Elf_Scn *section = elf__section(elf, ".gnu_debugdata");
	Elf_Data *packed = section ? elf_rawdata(section, NULL) : NULL;
	lzma_stream stream = LZMA_STREAM_INIT;
	struct buffer image = {};
	lzma_ret result = LZMA_OK;

	if (!packed || lzma_stream_decoder(&stream, 2 * MAX_MINI_DEBUG, 0) != LZMA_OK)
		return NULL;
	stream.next_in = packed->d_buf;
	stream.avail_in = packed->d_size;
	while (result == LZMA_OK && image.size < MAX_MINI_DEBUG) {
		stream.next_out = buffer__reserve(&image, 64 * KiB);
		stream.avail_out = 64 * KiB;
		result = lzma_code(&stream, LZMA_FINISH);
		image.size = stream.total_out;
	}
	lzma_end(&stream);
	*memory = image.data;
	return result == LZMA_STREAM_END ? elf_memory(*memory, image.size) : NULL;
}
