// SPDX-License-Identifier: GPL-2.0-only
#include "code/debug-files.h"
#include <elfutils/libdwelf.h>
#include <endian.h>
#include <gelf.h>
#include "code/symtab.h"

#define MAX_CANDIDATES	16
#define MAX_DEBUG_BYTES (4 * GiB)
#define FREE_BYTES	(32 * MiB) /* that any file may unpack to */
#define ZDEBUG_MAGIC	"ZLIB"

void debug_files__init(struct debug_files *files, const struct supplier *supplier,
		       const struct module *module, const struct found_file *file, Elf *binary)
{
	*files = (struct debug_files){ supplier, module, file, binary };
	files->separate.file.fd = files->shared.file.fd = files->shortage.search.fd = -1;
}

void debug_files__release(struct debug_files *files)
{
	dwarf_end(files->dwarf);
	dwarf_end(files->shared.dwarf);
	elf_end(files->separate.elf);
	elf_end(files->shared.elf);
}

void debug_files__exit(struct debug_files *files)
{
	found_file__exit(&files->separate.file);
	found_file__exit(&files->shared.file);
	found_file__exit(&files->shortage.search);
	buffer__exit(&files->padded);
	inflated__exit(&files->inflated);
}

static bool has_dwarf(Elf *elf)
{
	return elf__section(elf, ".debug_info") || elf__section(elf, ".zdebug_info");
}

static void debug_file__close(struct debug_file *file)
{
	elf_end(file->elf);
	file->elf = NULL;
	found_file__exit(&file->file);
}

static void note_miss(struct shortage *shortage, struct found_file miss)
{
	if (shortage->search.miss.refusal && !miss.miss.refusal) {
		miss.miss.refusal = shortage->search.miss.refusal;
		miss.path = xstrdup(shortage->search.path);
	}
	found_file__exit(&shortage->search);
	shortage->search = miss;
}

/* Opens the first file that matches and has DWARF; failing that, the first with symbols. */
static void open_best(struct debug_files *files, struct debug_file *best,
		      struct file_request request)
{
	bool wants_symbols = !elf__section(files->binary, ".symtab");

	found_file__exit(&files->shortage.search);
	files->shortage = (struct shortage){ .search.fd = -1, .link = request.name };
	for (; request.nr_rejected < MAX_CANDIDATES; request.nr_rejected++) {
		struct debug_file next = { files->supplier->open(files->supplier->arg, &request) };

		if (next.file.fd < 0) {
			note_miss(&files->shortage, next.file);
			return;
		}
		next.elf = elf_begin(next.file.fd, ELF_C_READ_MMAP, NULL);
		if (has_dwarf(next.elf) ||
		    (request.kind == FILE_SHARED_DEBUG && elf__section(next.elf, ".debug_str"))) {
			debug_file__close(best);
			*best = next;
			return;
		}
		if (wants_symbols && !best->elf && elf__section(next.elf, ".symtab")) {
			*best = next;
			continue;
		}
		/* Section headers come last, so a file that was cut short has none. */
		if (!elf__section(next.elf, ".shstrtab") &&
		    elf__section(files->binary, ".shstrtab"))
			note_miss(&files->shortage, (struct found_file){ -1,
									 xstrdup(next.file.path),
									 { REFUSED_AS_DAMAGED } });
		debug_file__close(&next);
	}
}

Elf *debug_files__separate(struct debug_files *files)
{
	struct file_request request = { FILE_DEBUG, files->module,
					.id = files->module->info.build_id };

	if (!files->sought_separate && !has_dwarf(files->binary)) {
		/* The recorder may never have seen the file. */
		if (!request.id.size)
			build_id__read(files->binary_file->fd, &request.id);
		request.name = dwelf_elf_gnu_debuglink(files->binary, &request.crc);
		open_best(files, &files->separate, request);
	}
	files->sought_separate = true;
	return files->separate.elf;
}

static u64 unpacked_size(Elf_Scn *section)
{
	struct {
		char magic[sizeof(ZDEBUG_MAGIC) - 1];
		u64 size;
	} __attribute__((packed)) old;
	Elf_Data *data = elf_rawdata(section, NULL);
	GElf_Chdr header;

	if (gelf_getchdr(section, &header))
		return header.ch_size;
	if (!data || !data->d_buf || data->d_size < sizeof(old))
		return 0;
	memcpy(&old, data->d_buf, sizeof(old));
	return memcmp(old.magic, ZDEBUG_MAGIC, sizeof(old.magic)) ? 0 : be64toh(old.size);
}

/* libdw unpacks every debug section at once, whatever it claims to need. */
static bool is_of_sane_size(Elf *elf)
{
	size_t file_size = 0;
	u64 total = 0;

	elf_rawfile(elf, &file_size);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		total += min(unpacked_size(section), MAX_DEBUG_BYTES);
	return total < min(FREE_BYTES + file_size * MAX_FILE_EXPANSION, MAX_DEBUG_BYTES);
}

static Elf_Data *unpacked_data(Elf *elf, const char *name)
{
	Elf_Scn *section = elf__section(elf, name);
	GElf_Chdr header;

	if (gelf_getchdr(section, &header) && elf_compress(section, 0, 0) < 0)
		return NULL;
	return elf_getdata(section, NULL);
}

/* libdw refuses a file that has only strings, as dwz's may. This gives them a line table too. */
static Elf *pad_strings(struct buffer *to, const Elf_Data *strings)
{
	static const char names[] = "\0.shstrtab\0.debug_line\0.debug_str";
	enum { NAMES = 1, LINES, STRINGS, NR };
	struct head {
		Elf64_Ehdr header;
		Elf64_Shdr sections[NR];
		char names[sizeof(names)];
	} head = { { { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		     .e_shoff = offsetof(struct head, sections),
		     .e_shentsize = sizeof(Elf64_Shdr),
		     .e_shnum = NR,
		     .e_shstrndx = NAMES } };

	memcpy(head.names, names, sizeof(names));
	for (size_t i = NAMES, name = 1; i < NR; i++, name += strlen(names + name) + 1)
		head.sections[i] = (Elf64_Shdr){ name, i == NAMES ? SHT_STRTAB : SHT_PROGBITS,
						 .sh_offset = offsetof(struct head, names),
						 .sh_size = sizeof(names) };
	head.sections[STRINGS].sh_offset = sizeof(head);
	head.sections[STRINGS].sh_size = strings->d_size;
	buffer__add(to, &head, sizeof(head));
	buffer__add(to, strings->d_buf, strings->d_size);
	return elf_memory((char *)to->data, to->size);
}

static Dwarf *begin_dwarf(struct debug_files *files, Elf **elf)
{
	Dwarf *dwarf = NULL;
	Elf_Data *strings;

	if (is_of_sane_size(*elf)) {
		if (!has_dwarf(*elf) && (strings = unpacked_data(*elf, ".debug_str"))) {
			Elf *padded = pad_strings(&files->padded, strings);

			elf_end(*elf);
			*elf = padded;
		}
		elf__inflate(*elf, &files->inflated);
		dwarf = dwarf_begin_elf(*elf, DWARF_C_READ, NULL);
		if (elf__has_packed_dwarf(*elf))
			files->shortage.lack = LACKS_UNPACKER;
	}
	if (!dwarf && !files->shortage.lack)
		files->shortage.lack = LACKS_SOUND_DWARF;
	return dwarf;
}

/* Returns false if the DWARF in @elf is whole in itself. */
static bool links_to_shared_file(Elf *elf, Dwarf *dwarf, struct file_request *request)
{
	const Elf_Data *section = unpacked_data(elf, ".debug_sup");
	struct supplement supplement;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &request->name, &id);

	if (size > 0) {
		request->id = build_id__of(id, size);
	} else if (section && supplement__parse(&supplement, section->d_buf, section->d_size)) {
		request->name = supplement.name;
		request->id = supplement.id;
	}
	return size || section;
}

static void open_dwarf(struct debug_files *files)
{
	bool is_separate = has_dwarf(debug_files__separate(files));
	Elf *elf = is_separate ? files->separate.elf : files->binary;
	struct file_request request = { FILE_SHARED_DEBUG, files->module,
					.beside = is_separate ? files->separate.file.path :
								files->binary_file->path };

	if (!has_dwarf(elf)) {
		files->shortage.lack = elf__section(elf, ".symtab") || files->separate.elf ?
					       LACKS_DWARF :
					       LACKS_SYMBOLS;
		return;
	}
	files->dwarf = begin_dwarf(files, &elf);
	if (files->shortage.lack || !links_to_shared_file(elf, files->dwarf, &request))
		return;
	open_best(files, &files->shared, request);
	if (files->shared.elf)
		files->shared.dwarf = begin_dwarf(files, &files->shared.elf);
	else
		files->shortage.lack = LACKS_SHARED_FILE;
	dwarf_setalt(files->dwarf, files->shared.dwarf);
}

Dwarf *debug_files__dwarf(struct debug_files *files)
{
	if (!files->sought_dwarf)
		open_dwarf(files);
	files->sought_dwarf = true;
	return files->shortage.lack ? NULL : files->dwarf;
}
