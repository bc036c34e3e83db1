// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/image.h"
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include "base/files.h"
#include "model/event.h"
#include "symbols/guard.h"
#include "symbols/symtab.h"

#define MAX_SEGMENTS	128
#define MAX_DYNAMIC	512
#define MAX_DEBUG_BYTES (4 * GiB)

struct elf_file {
	struct found_file file;
	Elf *elf;
	Dwarf *dwarf;
};

struct image {
	const struct search_paths *paths;
	char *module_path;
	struct build_id build_id;
	struct elf_file main, debug, alt;
	Elf *mini;
	void *mini_memory;
	VEC(GElf_Phdr) loads;
	struct image_layout layout;
	struct symtab own_symbols, debug_symbols;
	struct lines lines;
	Dwarf_CFI *eh_frame;
	struct hashmap rows; /* by address; the image itself stands for "none" */
	Dwarf *dwarf;
	bool broken, has_own_symbols, has_debug_file, has_debug_symbols, has_dwarf;
};

/* The arguments and results of a guarded call. */
struct query {
	struct image *image;
	u64 address;
	struct image_symbol *symbol;
	const struct source_places *places;
	const struct space *memory;
	const struct unwind_regs *regs;
	struct unwind_regs *caller;
	enum cfi_result result;
};

static bool ask(void (*work)(void *query), struct query *query)
{
	query->image->broken = query->image->broken || !guard__run(work, query);
	return !query->image->broken;
}

static void elf_file__open(struct elf_file *file, struct found_file found)
{
	file->file = found;
	file->elf = found.fd >= 0 ? elf_begin(found.fd, ELF_C_READ_MMAP, NULL) : NULL;
}

static void find_debug_slot(struct image *image)
{
	Elf64_Dyn entry;

	for (u64 i = 0, at = image->layout.dynamic; at && i < MAX_DYNAMIC;
	     i++, at += sizeof(entry)) {
		if (image__read(image, at, &entry, sizeof(entry)) != sizeof(entry) ||
		    entry.d_tag == DT_NULL)
			return;
		if (entry.d_tag == DT_DEBUG)
			image->layout.debug_slot = at + offsetof(Elf64_Dyn, d_un);
	}
}

static void read_layout(void *arg)
{
	struct image *image = ((struct query *)arg)->image;
	struct image_layout *layout = &image->layout;
	GElf_Ehdr header;
	GElf_Phdr segment;

	elf_file__open(&image->main, image->main.file);
	if (!image->main.elf || !gelf_getehdr(image->main.elf, &header))
		return;
	layout->entry = header.e_entry;
	layout->nr_headers = header.e_phnum;
	for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(image->main.elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD) {
			if (!image->loads.nr) {
				layout->start = page_of(segment.p_vaddr);
				layout->headers = segment.p_vaddr - segment.p_offset +
						  header.e_phoff;
			}
			layout->end = segment.p_vaddr + segment.p_memsz;
			vec__push(&image->loads, segment);
		} else if (segment.p_type == PT_GNU_RELRO) {
			layout->relro_start = page_of(segment.p_vaddr);
			layout->relro_end = page_of(segment.p_vaddr + segment.p_memsz);
		} else if (segment.p_type == PT_DYNAMIC) {
			layout->dynamic = segment.p_vaddr;
		}
	}
	find_debug_slot(image);
	image->eh_frame = dwarf_getcfi_elf(image->main.elf);
}

struct image *image__open(const struct search_paths *paths, const struct module *module)
{
	struct found_file found = find_binary(paths, module);
	struct image *image;
	struct stat st;

	if (found.fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	image = xzalloc(sizeof(*image));
	image->paths = paths;
	image->module_path = xstrdup(module->path);
	image->build_id = module->info.build_id;
	image->main.file = found;
	image->debug.file.fd = image->alt.file.fd = -1;
	image->layout.file_size = fstat(found.fd, &st) ? 0 : st.st_size;
	ask(read_layout, &(struct query){ .image = image });
	image->broken |= !image->loads.nr;
	return image;
}

static void release_libraries(void *arg)
{
	struct image *image = arg;
	struct elf_file *files[] = { &image->main, &image->debug, &image->alt };

	dwarf_cfi_end(image->eh_frame);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		dwarf_end(files[i]->dwarf);
		elf_end(files[i]->elf);
	}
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
	lines__exit(&image->lines);
	symtab__exit(&image->own_symbols);
	symtab__exit(&image->debug_symbols);
	guard__run(release_libraries, image);
	found_file__exit(&image->main.file);
	found_file__exit(&image->debug.file);
	found_file__exit(&image->alt.file);
	vec__exit(&image->loads);
	free(image->mini_memory);
	free(image->module_path);
	free(image);
}

const char *image__path(const struct image *image)
{
	return image->main.file.path;
}

bool image__is_broken(const struct image *image)
{
	return image->broken;
}

const struct image_layout *image__layout(const struct image *image)
{
	return &image->layout;
}

bool image__bias(const struct image *image, const struct module_info *module, u64 *bias)
{
	const GElf_Phdr *best = NULL;

	/* Two segments can share a page of the file, and then it is the executable one. */
	vec__for_each(load, &image->loads) {
		if (module->offset >= page_of(load->p_offset) &&
		    module->offset < load->p_offset + load->p_filesz &&
		    (!best || (load->p_flags & PF_X)))
			best = load;
	}
	if (best)
		*bias = module->start - module->offset + best->p_offset - best->p_vaddr;
	return best;
}

size_t image__read(const struct image *image, u64 address, void *to, size_t size)
{
	vec__for_each(load, &image->loads) {
		u64 skip = address - load->p_vaddr;

		if (skip >= load->p_filesz)
			continue;
		size = min(size, load->p_filesz - skip);
		return read_at(image->main.file.fd, to, size, load->p_offset + skip) ? 0 : size;
	}
	return 0;
}

static bool elf_has_dwarf(Elf *elf)
{
	return elf__section(elf, ".debug_info") || elf__section(elf, ".zdebug_info");
}

static bool is_debug_file(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	bool useful = elf_has_dwarf(elf) || elf__section(elf, ".debug_str");

	elf_end(elf);
	return useful;
}

static Elf *debug_elf(struct image *image)
{
	GElf_Word crc;

	if (!image->has_debug_file && !elf_has_dwarf(image->main.elf)) {
		const char *link = dwelf_elf_gnu_debuglink(image->main.elf, &crc);

		elf_file__open(&image->debug,
			       find_debug_file(image->paths, &image->build_id, image->module_path,
					       link ? path__base(link) : NULL, is_debug_file));
	}
	image->has_debug_file = true;
	return image->debug.elf;
}

/* libdw unpacks every debug section at once, whatever it claims to need. */
static bool is_of_sane_size(Elf *elf)
{
	GElf_Chdr packed;
	u64 total = 0;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getchdr(section, &packed))
			total += min(packed.ch_size, MAX_DEBUG_BYTES);
	}
	return total < MAX_DEBUG_BYTES;
}

static Dwarf *begin_dwarf(struct elf_file *file)
{
	if (file->elf && is_of_sane_size(file->elf))
		file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	return file->dwarf;
}

static Dwarf *dwarf_of(struct image *image)
{
	struct elf_file *file;
	struct build_id id = {};
	const void *bytes;
	const char *link;
	ssize_t size;

	if (image->has_dwarf)
		return image->dwarf;
	image->has_dwarf = true;
	file = debug_elf(image) ? &image->debug : &image->main;
	if (!begin_dwarf(file))
		return NULL;
	size = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &link, &bytes);
	if (size > 0) {
		/* Left to itself, libdw would open whatever the link names, even a FIFO. */
		id.size = min(size, BUILD_ID_MAX);
		memcpy(id.bytes, bytes, id.size);
		elf_file__open(&image->alt, find_debug_file(image->paths, &id, file->file.path,
							    link, is_debug_file));
		if (!begin_dwarf(&image->alt))
			return NULL;
		dwarf_setalt(file->dwarf, image->alt.dwarf);
	}
	return image->dwarf = file->dwarf;
}

static void find_symbol(void *arg)
{
	struct query *query = arg;
	struct image *image = query->image;
	const struct symbol *own, *found;

	if (!image->has_own_symbols) {
		image->has_own_symbols = true;
		image->mini = elf__mini_debug_info(image->main.elf, &image->mini_memory);
		symtab__add(&image->own_symbols, image->main.elf);
		symtab__add(&image->own_symbols, image->mini);
		symtab__finish(&image->own_symbols);
	}
	own = symtab__find(&image->own_symbols, query->address);
	if (!own && !image->has_debug_symbols) {
		image->has_debug_symbols = true;
		symtab__add(&image->debug_symbols, debug_elf(image));
		symtab__finish(&image->debug_symbols);
	}
	found = own ?: symtab__find(&image->debug_symbols, query->address);
	if (found)
		*query->symbol = (struct image_symbol){ found->name, query->address - found->start,
							own };
}

bool image__symbol(struct image *image, u64 address, struct image_symbol *symbol)
{
	*symbol = (struct image_symbol){};
	return ask(find_symbol, &(struct query){ image, address, .symbol = symbol }) &&
	       symbol->name;
}

static void find_source(void *arg)
{
	struct query *query = arg;

	if (dwarf_of(query->image))
		query->places = lines__find(&query->image->lines, query->image->dwarf,
					    query->address);
}

const struct source_places *image__source(struct image *image, u64 address)
{
	struct query query = { .image = image, .address = address };

	return ask(find_source, &query) ? query.places : NULL;
}

static Dwarf_Frame *find_row(struct image *image, u64 address)
{
	Dwarf_Frame *row;
	Dwarf_CFI *cfi;

	if (image->eh_frame && !dwarf_cfi_addrframe(image->eh_frame, address, &row))
		return row;
	if (!elf__section(image->main.elf, ".debug_frame") &&
	    !elf__section(debug_elf(image), ".debug_frame"))
		return NULL;
	cfi = dwarf_getcfi(dwarf_of(image));
	return cfi && !dwarf_cfi_addrframe(cfi, address, &row) ? row : NULL;
}

static void unwind(void *arg)
{
	struct query *query = arg;
	struct image *image = query->image;
	void *row = hashmap__get(&image->rows, query->address);

	if (!row) {
		row = (void *)find_row(image, query->address) ?: image;
		hashmap__put(&image->rows, query->address, row);
	}
	if (row != image)
		query->result = cfi__step(row, query->memory, query->regs, query->caller);
}

enum cfi_result image__unwind(struct image *image, u64 address, const struct space *memory,
			      const struct unwind_regs *regs, struct unwind_regs *caller)
{
	struct query query = { image, address, .memory = memory, .regs = regs, .caller = caller };

	return ask(unwind, &query) ? query.result : CFI_NO_RULE;
}
