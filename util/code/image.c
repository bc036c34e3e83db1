// SPDX-License-Identifier: GPL-2.0-only
#include "code/image.h"
#include <gelf.h>
#include "base/files.h"
#include "base/text.h"
#include "code/go-image.h"
#include "code/split-dwarf.h"
#include "code/symtab.h"
#include "runtimes/glibc.h"

#define MAX_SEGMENTS 128
#define MAX_DYNAMIC  512

struct image {
	const struct supplier *supplier;
	struct module module; /* the first that it was opened for; the path is owned */
	u64 identity;
	struct found_file file;
	Elf *elf, *mini;
	struct debug_files debug;
	struct package package;
	char *installed_package;
	void *mini_memory;
	VEC(GElf_Phdr) loads;
	struct image_layout layout;
	struct symtab own_symbols, debug_symbols;
	struct hashmap learnt; /* the names that own_symbols has from recordings */
	struct go_image *go;
	struct lines lines;
	struct image_cache routines;
	Dwarf_CFI *eh_frame;
	struct hashmap rows; /* by address; the image itself stands for "none" */
	u32 glibc_release;
	bool has_own_symbols, has_debug_symbols, has_installed_package, has_glibc_release;
};

/* These go around each use of libelf or libdw, which trust a file more than we do. */
static bool enter(const struct image *image)
{
	split_dwarf__lend(image->supplier, &image->module);
	return quarantine__enter(image->supplier->quarantine, image->identity);
}

static void leave(const struct image *image)
{
	quarantine__leave(image->supplier->quarantine);
	split_dwarf__lend(NULL, NULL);
}

static void read_dynamic(struct image *image)
{
	struct image_layout *layout = &image->layout;
	Elf64_Dyn entry;

	for (u64 i = 0, at = layout->dynamic; at && i < MAX_DYNAMIC; i++, at += sizeof(entry)) {
		if (!image__read_into(image, at, &entry) || entry.d_tag == DT_NULL)
			return;
		if ((u64)entry.d_tag < DT_NUM)
			layout->tags[entry.d_tag] = entry.d_un.d_val;
		else if (entry.d_tag == DT_GNU_HASH)
			layout->gnu_hash = entry.d_un.d_ptr;
		else if (entry.d_tag == DT_RELACOUNT)
			layout->nr_relative = entry.d_un.d_val;
		layout->needs_libraries |= entry.d_tag == DT_NEEDED;
		if (entry.d_tag == DT_DEBUG)
			layout->debug_slot = at + offsetof(Elf64_Dyn, d_un);
	}
}

static void read_layout(struct image *image)
{
	struct image_layout *layout = &image->layout;
	GElf_Ehdr header;
	GElf_Phdr segment;

	if (!image->elf || !gelf_getehdr(image->elf, &header))
		return;
	layout->entry = header.e_entry;
	layout->nr_headers = header.e_phnum;
	for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD) {
			if (!image->loads.nr) {
				layout->start = segment.p_vaddr;
				layout->headers = segment.p_vaddr - segment.p_offset +
						  header.e_phoff;
			}
			layout->end = segment.p_vaddr + segment.p_memsz;
			vec__push(&image->loads, segment);
		} else if (segment.p_type == PT_GNU_RELRO) {
			layout->relro_start = segment.p_vaddr;
			layout->relro_end = segment.p_vaddr + segment.p_memsz;
		} else if (segment.p_type == PT_DYNAMIC) {
			layout->dynamic = segment.p_vaddr;
		} else if (segment.p_type == PT_GNU_EH_FRAME) {
			layout->unwind_index = segment.p_vaddr;
		}
	}
	read_dynamic(image);
	image->eh_frame = dwarf_getcfi_elf(image->elf);
	image->go = go_image__new(image->elf);
}

struct image *image__open(const struct supplier *supplier, const struct module *module)
{
	struct file_request request = { FILE_BINARY, module };
	struct image *image = xzalloc(sizeof(*image));
	struct stat st;

	image->supplier = supplier;
	image->module = (struct module){ module->info, xstrdup(module->path) };
	image->identity = module__identity(module);
	image->file = supplier->open(supplier->arg, &request);
	if (image->file.fd >= 0 && !fstat(image->file.fd, &st) && enter(image)) {
		image->layout.file_size = st.st_size;
		elf_version(EV_CURRENT);
		image->elf = elf_begin(image->file.fd, ELF_C_READ_MMAP, NULL);
		read_layout(image);
		package__read(&image->package, image->file.fd);
	}
	leave(image);
	debug_files__init(&image->debug, supplier, &image->module, &image->file, image->elf);
	if (image__is_broken(image))
		image->debug.shortage = (struct shortage){
			LACKS_BINARY, { -1, xstrdup(image->file.path ?: ""), image->file.miss }
		};
	return image;
}

static void release_libraries(struct image *image)
{
	dwarf_cfi_end(image->eh_frame);
	debug_files__release(&image->debug);
	elf_end(image->elf);
	elf_end(image->mini);
}

void image__delete(struct image *image)
{
	void *row;

	hashmap__for_each(row, &image->rows) {
		if (row != image)
			free(row);
	}
	hashmap__exit(&image->rows, NULL);
	hashmap__exit(&image->routines.by_address, image->routines.release);
	lines__exit(&image->lines);
	symtab__exit(&image->own_symbols);
	symtab__exit(&image->debug_symbols);
	hashmap__exit(&image->learnt, free);
	go_image__delete(image->go);
	if (enter(image))
		release_libraries(image);
	leave(image);
	found_file__exit(&image->file);
	debug_files__exit(&image->debug);
	package__exit(&image->package);
	free(image->installed_package);
	vec__exit(&image->loads);
	free(image->mini_memory);
	free((char *)image->module.path);
	free(image);
}

const char *image__path(const struct image *image)
{
	return image->file.path;
}

bool image__is_missing(const struct image *image)
{
	return image->file.fd < 0;
}

bool image__is_broken(const struct image *image)
{
	return !image->loads.nr;
}

const struct image_layout *image__layout(const struct image *image)
{
	return &image->layout;
}

/* How well a segment fits a module. Two can share a page of the file. */
static u64 fit_of(const GElf_Phdr *load, const struct module_info *module)
{
	u64 start = max(module->offset, load->p_offset);
	u64 end = min(module->offset + module->end - module->start,
		      load->p_offset + load->p_filesz);

	if (start >= end)
		return 0;
	return (end - start) | (load->p_flags & PF_X ? 1ULL << 63 : 0);
}

bool image__bias(const struct image *image, const struct module_info *module, u64 *bias)
{
	u64 best = 0;

	vec__for_each(load, &image->loads) {
		if (fit_of(load, module) <= best)
			continue;
		best = fit_of(load, module);
		*bias = module->start - module->offset + load->p_offset - load->p_vaddr;
	}
	return best;
}

u64 image__next_loaded(const struct image *image, u64 address, u32 flags)
{
	u64 next = ~0ULL;

	vec__for_each(load, &image->loads) {
		if ((load->p_flags & flags) == flags && address < load->p_vaddr + load->p_filesz)
			next = min(next, max(address, load->p_vaddr));
	}
	return next;
}

size_t image__read(const struct image *image, u64 address, void *to, size_t size)
{
	vec__for_each(load, &image->loads) {
		u64 skip = address - load->p_vaddr;

		if (skip >= load->p_filesz)
			continue;
		size = min(size, load->p_filesz - skip);
		return read_at(image->file.fd, to, size, load->p_offset + skip) ? 0 : size;
	}
	return 0;
}

/* The file that ran may have been stripped of what this one, of the same build, still has. */
static bool has_more_than_ran(const struct image *image)
{
	return image->layout.file_size > image->module.info.file.size;
}

static struct symtab *own_symbols_of(struct image *image)
{
	if (!image->has_own_symbols) {
		image->has_own_symbols = true;
		image->mini = elf__mini_debug_info(image->elf, &image->mini_memory);
		symtab__add(&image->own_symbols, image->elf,
			    has_more_than_ran(image) ? SYMBOLS_DYNAMIC : SYMBOLS_ALL);
		symtab__add(&image->own_symbols, image->mini, SYMBOLS_ALL);
	}
	return &image->own_symbols;
}

static void find_symbol(struct image *image, u64 address, struct image_symbol *symbol)
{
	const struct symbol *own, *found;
	struct go_function function;

	if (image->go && go_table__find(&image->go->table, address, &function)) {
		*symbol = (struct image_symbol){ function.name, address - function.start,
						 function.end - function.start, true };
		return;
	}
	own = symtab__find(own_symbols_of(image), address);
	if (!own && !image->has_debug_symbols) {
		image->has_debug_symbols = true;
		symtab__add(&image->debug_symbols, debug_files__separate(&image->debug),
			    SYMBOLS_ALL);
		if (has_more_than_ran(image))
			symtab__add(&image->debug_symbols, image->elf, SYMBOLS_FULL);
	}
	found = own ?: symtab__find(&image->debug_symbols, address);
	if (found)
		*symbol = (struct image_symbol){ found->name, address - found->start,
						 found->size, own,
						 found->raw,  found->tagged };
}

bool image__symbol(struct image *image, u64 address, struct image_symbol *symbol)
{
	*symbol = (struct image_symbol){};
	if (enter(image))
		find_symbol(image, address, symbol);
	leave(image);
	return symbol->name;
}

bool image__find_symbol(struct image *image, const char *name, u64 *address)
{
	const struct symbol *found = enter(image) ? symtab__find_name(own_symbols_of(image), name) :
						    NULL;

	leave(image);
	*address = found ? found->start : 0;
	return found;
}

void image__learn(struct image *image, const struct noted_symbol *symbol)
{
	u64 key = hash_string(symbol->start, symbol->name);
	char *name;

	if (!symbol->name || hashmap__get(&image->learnt, key))
		return;
	name = xstrdup(symbol->name);
	hashmap__put(&image->learnt, key, name);
	if (enter(image))
		symtab__add_one(own_symbols_of(image), symbol->start, symbol->size, name,
				symbol->is_local);
	leave(image);
}

u32 image__glibc_release(struct image *image)
{
	size_t size = 0;
	const char *bytes = !image->has_glibc_release && enter(image) ?
				    elf_rawfile(image->elf, &size) :
				    NULL;

	if (bytes)
		image->glibc_release = glibc__release(cursor__of(bytes, size));
	leave(image);
	image->has_glibc_release = true;
	return image->glibc_release;
}

const struct go_table *image__go_table(const struct image *image)
{
	return image->go ? &image->go->table : NULL;
}

const struct shortage *image__shortage(struct image *image)
{
	if (!image__is_broken(image) && enter(image))
		debug_files__dwarf(&image->debug);
	leave(image);
	return &image->debug.shortage;
}

const struct package *image__package(const struct image *image)
{
	return &image->package;
}

const char *image__installed_package(struct image *image)
{
	struct file_request request = { FILE_PACKAGE, &image->module };

	if (!image->has_installed_package)
		image->installed_package =
			image->supplier->open(image->supplier->arg, &request).path;
	image->has_installed_package = true;
	return image->installed_package;
}

const struct source_places *image__source(struct image *image, u64 address)
{
	const struct source_places *places = image->go ? go_image__source(image->go, address) :
							 NULL;

	if (!places && enter(image) && debug_files__dwarf(&image->debug))
		places = lines__find(&image->lines, image->debug.dwarf, address);
	leave(image);
	return places;
}

struct lines *image__enter(struct image *image)
{
	if (!enter(image) || !debug_files__dwarf(&image->debug))
		return NULL;
	image->lines.dwarf = image->debug.dwarf;
	return &image->lines;
}

void image__leave(struct image *image)
{
	leave(image);
}

struct image_cache *image__routines(struct image *image)
{
	return &image->routines;
}

static Dwarf_Frame *find_row(struct image *image, u64 address)
{
	Dwarf_Frame *row;
	Dwarf_CFI *cfi;

	if (image->eh_frame && !dwarf_cfi_addrframe(image->eh_frame, address, &row))
		return row;
	if (!elf__section(image->elf, ".debug_frame") &&
	    !elf__section(debug_files__separate(&image->debug), ".debug_frame"))
		return NULL;
	cfi = dwarf_getcfi(debug_files__dwarf(&image->debug));
	return cfi && !dwarf_cfi_addrframe(cfi, address, &row) ? row : NULL;
}

static Dwarf_Frame *row_at(struct image *image, u64 address)
{
	void *row = hashmap__get(&image->rows, address);

	if (!row) {
		row = (void *)find_row(image, address) ?: image;
		hashmap__put(&image->rows, address, row);
	}
	return row == image ? NULL : row;
}

enum cfi_result image__unwind(struct image *image, u64 address,
			      const struct expression_context *callee, struct registers *caller)
{
	Dwarf_Frame *row = enter(image) ? row_at(image, address) : NULL;
	enum cfi_result result = row ? cfi__step(row, callee, caller) : CFI_NO_RULE;

	leave(image);
	return result;
}

bool image__unwind_row(struct image *image, u64 address, struct code_range *range)
{
	Dwarf_Frame *row = enter(image) ? row_at(image, address) : NULL;
	Dwarf_Addr start, end;
	bool found = row && dwarf_frame_info(row, &start, &end, NULL) >= 0;

	leave(image);
	if (found)
		*range = (struct code_range){ start, end };
	return found;
}
