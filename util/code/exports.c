// SPDX-License-Identifier: GPL-2.0-only
#include "code/exports.h"

#include <elf.h>

#define MAX_CHAIN 256

struct gnu_hash {
	u32 nr_buckets, first, nr_filter_words, shift;
};

struct dynamic_symbols image__dynamic_symbols(struct image *image)
{
	const struct image_layout *layout = image__layout(image);
	struct dynamic_symbols table = { image };
	struct gnu_hash hash;

	if (!layout->gnu_hash || !image__read_into(image, layout->gnu_hash, &hash))
		return table;
	table.buckets = layout->gnu_hash + sizeof(hash) + hash.nr_filter_words * sizeof(u64);
	table.nr_buckets = hash.nr_buckets;
	table.first_export = hash.first;
	return table;
}

static Elf64_Sym read_symbol(const struct dynamic_symbols *table, u32 nr,
			     char name[MAX_EXPORT_NAME])
{
	const u64 *tags = image__layout(table->image)->tags;
	Elf64_Sym symbol = {};

	memset(name, 0, MAX_EXPORT_NAME);
	if (image__read_into(table->image, tags[DT_SYMTAB] + nr * sizeof(symbol), &symbol))
		image__read(table->image, tags[DT_STRTAB] + symbol.st_name, name,
			    MAX_EXPORT_NAME - 1);
	return symbol;
}

void dynamic_symbols__name(const struct dynamic_symbols *table, u32 nr, char name[MAX_EXPORT_NAME])
{
	read_symbol(table, nr, name);
}

static u32 hash_of(const char *name)
{
	u32 hash = 5381;

	while (*name)
		hash = hash * 33 + (u8)*name++;
	return hash;
}

bool dynamic_symbols__find(const struct dynamic_symbols *table, const char *name,
			   struct exported *found)
{
	u64 chains = table->buckets + table->nr_buckets * sizeof(u32);
	u32 hash = hash_of(name), nr, link = 0;
	char its[MAX_EXPORT_NAME];
	Elf64_Sym symbol;

	if (!table->nr_buckets ||
	    !image__read_into(table->image, table->buckets + hash % table->nr_buckets * sizeof(u32),
			      &nr))
		return false;
	for (int steps = 0; nr >= table->first_export && !(link & 1) && steps < MAX_CHAIN;
	     steps++, nr++) {
		if (!image__read_into(table->image,
				      chains + (nr - table->first_export) * sizeof(u32), &link))
			break;
		if ((link ^ hash) > 1)
			continue;
		symbol = read_symbol(table, nr, its);
		if (symbol.st_shndx == SHN_UNDEF || strcmp(its, name) != 0)
			continue;
		*found = (struct exported){ symbol.st_value, symbol.st_size,
					    ELF64_ST_TYPE(symbol.st_info) == STT_FUNC,
					    ELF64_ST_BIND(symbol.st_info) != STB_GLOBAL };
		return true;
	}
	return false;
}
