// SPDX-License-Identifier: GPL-2.0-only
#include "render/export/core.h"
#include <elf.h>
#include <link.h>
#include <signal.h>
#include <sys/procfs.h>

/* The made-up list of libraries goes where no process has anything. */
#define LINK_MAP_ADDRESS 0x7ffffffff000ULL

struct piece {
	u64 address;
	struct buffer bytes;
};

struct core {
	const struct analysis *analysis;
	struct buffer notes;
	VEC(struct piece) pieces;
	size_t nr_made_up; /* they come first */
};

static void align(struct buffer *buffer, size_t to)
{
	buffer__add(buffer, &(u64){ 0 }, -buffer->size % to);
}

static void add_note_of(struct core *core, const char *owner, u32 type, const void *data,
			size_t size)
{
	buffer__add(&core->notes, &(Elf64_Nhdr){ strlen(owner) + 1, size, type },
		    sizeof(Elf64_Nhdr));
	buffer__add(&core->notes, owner, strlen(owner) + 1);
	align(&core->notes, 4);
	buffer__add(&core->notes, data, size);
	align(&core->notes, 4);
}

static void add_note(struct core *core, u32 type, const void *data, size_t size)
{
	add_note_of(core, "CORE", type, data, size);
}

static void add_notes_of_cpu(struct core *core, const struct thread *thread)
{
	const struct host *host = &core->analysis->snapshot.host;
	struct core_note notes[MAX_CORE_NOTES];
	size_t nr = host->arch->list_core_notes ?
			    host->arch->list_core_notes(notes, host, thread->thread_pointer) :
			    0;

	for (size_t i = 0; i < nr; i++)
		add_note_of(core, "LINUX", notes[i].type, notes[i].words,
			    notes[i].nr_words * WORD_SIZE);
}

static void add_thread(struct core *core, const struct thread *thread)
{
	int signo = analysis__signal(core->analysis)->signo;
	struct elf_prstatus status = { .pr_info.si_signo = signo,
				       .pr_cursig = (short)signo,
				       .pr_pid = (pid_t)thread->ns_tid };
	struct buffer note __buffer = {};
	u64 words[MAX_REGS + 1];
	size_t nr_words;

	/* Only the registers differ between CPUs. A last word says that no others follow. */
	nr_words = core->analysis->snapshot.host.arch->fill_core_registers(words, &thread->regs,
									   thread->thread_pointer);
	words[nr_words++] = 0;
	buffer__add(&note, &status, offsetof(struct elf_prstatus, pr_reg));
	buffer__add(&note, words, nr_words * sizeof(*words));
	add_note(core, NT_PRSTATUS, note.data, note.size);
	add_notes_of_cpu(core, thread);
}

/* A debugger starts in the first thread, and takes the notes after that one's for its own. */
static void add_threads(struct core *core)
{
	const struct snapshot *snapshot = &core->analysis->snapshot;
	const struct delivery *signal = analysis__signal(core->analysis);
	struct elf_prpsinfo process = { .pr_uid = snapshot->process.uid,
					.pr_pid = (pid_t)snapshot->process.ns_pid,
					.pr_sname = 'R' };
	siginfo_t info = { .si_signo = signal->signo, .si_code = signal->code };

	memcpy(process.pr_fname, snapshot->process.comm, sizeof(process.pr_fname));
	strncpy(process.pr_psargs, snapshot->process.exe ?: "", sizeof(process.pr_psargs) - 1);
	memcpy(&info._sifields, signal->info, sizeof(signal->info));
	add_thread(core, analysis__thread(core->analysis));
	add_note(core, NT_PRPSINFO, &process, sizeof(process));
	add_note(core, NT_SIGINFO, &info, sizeof(info));
	vec__for_each(thread, &snapshot->threads) {
		if (thread != analysis__thread(core->analysis) && thread->regs.known)
			add_thread(core, thread);
	}
}

static bool is_in_core(const struct core *core, const struct module *module)
{
	return !module->info.removed || module == core->analysis->facts.module;
}

struct file_list {
	struct buffer ranges, paths;
	u64 nr, page_size;
};

static void file_list__add(struct file_list *list, u64 start, u64 end, u64 offset, const char *path)
{
	const u64 range[] = { start, end, offset / list->page_size };

	buffer__add(&list->ranges, range, sizeof(range));
	buffer__add(&list->paths, path, strlen(path) + 1);
	list->nr++;
}

static bool is_constant_data_of(const struct vma *vma, const struct module *module)
{
	return (vma->flags & (MAPPING_FILE | MAPPING_PROT | MAPPING_WRITTEN)) ==
		       (MAPPING_FILE | MAPPING_READ) &&
	       file_id__same_inode(&vma->file, &module->info.file);
}

/*
 * Without this note gdb reads whatever the core lacks from the binaries, and shows a global's
 * first value as its last. With it, gdb reads only what it lists: the code and the constants.
 */
static void add_files(struct core *core)
{
	const struct snapshot *snapshot = &core->analysis->snapshot;
	struct file_list list = { .page_size = snapshot->host.page_size };
	struct buffer note __buffer = {};
	const struct image *previous = NULL;
	struct placed_image placed;

	vec__for_each(module, &snapshot->space.modules.list) {
		const struct module_info *info = &module->info;

		if (!is_in_core(core, module) ||
		    !symbols__place(core->analysis->symbols, module, &placed))
			continue;
		file_list__add(&list, info->start, info->end, info->offset,
			       image__path(placed.image));
		vec__for_each(vma, &snapshot->space.vmas) {
			if (placed.image != previous && is_constant_data_of(vma, module))
				file_list__add(&list, vma->start, vma->end, vma->offset,
					       image__path(placed.image));
		}
		previous = placed.image;
	}
	buffer__add(&note, (u64[]){ list.nr, list.page_size }, 2 * sizeof(u64));
	buffer__add(&note, list.ranges.data, list.ranges.size);
	buffer__add(&note, list.paths.data, list.paths.size);
	add_note(core, NT_FILE, note.data, note.size);
	buffer__exit(&list.ranges);
	buffer__exit(&list.paths);
}

static struct buffer *add_piece(struct core *core, u64 address, const void *bytes, size_t size)
{
	struct piece *piece = vec__push(&core->pieces, (struct piece){ .address = address });

	buffer__add(&piece->bytes, bytes, size);
	return &piece->bytes;
}

/* Appends an entry of the loader's list, and its name after it. Returns the entry's address. */
static u64 add_link(struct buffer *list, u64 previous, const struct placed_image *placed,
		    const char *name)
{
	u64 address = LINK_MAP_ADDRESS + list->size,
	    dynamic = image__layout(placed->image)->dynamic;
	u64 entry[] = { placed->bias, address + sizeof(struct link_map), dynamic + placed->bias, 0,
			previous };

	if (previous)
		memcpy(list->data + (previous - LINK_MAP_ADDRESS) +
			       offsetof(struct link_map, l_next),
		       &address, sizeof(address));
	buffer__add(list, entry, sizeof(entry));
	buffer__add(list, name, strlen(name) + 1);
	align(list, WORD_SIZE);
	return address;
}

/*
 * A debugger finds the libraries through the loader's list, which we did not copy.
 * So write one from the modules, and point the program's DT_DEBUG at it.
 */
static void add_link_map(struct core *core, const struct module *exe,
			 const struct placed_image *program)
{
	const struct space *space = &core->analysis->snapshot.space;
	u64 debug[] = { 1, LINK_MAP_ADDRESS + sizeof(struct r_debug), 0, RT_CONSISTENT, 0 };
	u64 slot = image__layout(program->image)->debug_slot, last;
	const struct image *previous = NULL;
	struct placed_image placed;
	struct buffer *list;

	if (!slot)
		return;
	add_piece(core, slot + program->bias, &(u64){ LINK_MAP_ADDRESS }, sizeof(u64));
	list = add_piece(core, LINK_MAP_ADDRESS, debug, sizeof(debug));
	last = add_link(list, 0, program, "");
	vec__for_each(module, &space->modules.list) {
		if (module == exe || !is_in_core(core, module) ||
		    !symbols__place(core->analysis->symbols, module, &placed) ||
		    placed.image == previous || placed.image == program->image)
			continue;
		previous = placed.image;
		last = add_link(list, last, &placed, image__path(placed.image));
	}
}

static const struct module *find_program(const struct analysis *analysis,
					 struct placed_image *placed)
{
	vec__for_each(module, &analysis->snapshot.space.modules.list) {
		if ((module->info.flags & MODULE_EXE) &&
		    symbols__place(analysis->symbols, module, placed))
			return module;
	}
	return NULL;
}

static void add_auxv(struct core *core, const struct placed_image *program)
{
	const struct image_layout *layout = image__layout(program->image);
	const struct host *host = &core->analysis->snapshot.host;
	u64 capabilities = host->arch->core_capabilities ? host->arch->core_capabilities(host) : 0;
	const u64 auxv[] = { AT_PAGESZ, host->page_size,
			     AT_HWCAP,	capabilities,
			     AT_PHDR,	layout->headers + program->bias,
			     AT_PHENT,	sizeof(Elf64_Phdr),
			     AT_PHNUM,	layout->nr_headers,
			     AT_ENTRY,	layout->entry + program->bias,
			     AT_NULL,	0 };

	add_note(core, NT_AUXV, auxv, sizeof(auxv));
}

static void add_copied(struct core *core, u64 address, const u8 *bytes, size_t size)
{
	struct piece *last = core->pieces.nr > core->nr_made_up ? vec__last(&core->pieces) : NULL;

	if (last && last->address + last->bytes.size == address)
		buffer__add(&last->bytes, bytes, size);
	else if (core->pieces.nr < PN_XNUM - 2)
		add_piece(core, address, bytes, size);
}

/* Leaves out what a made-up piece covers. */
static void add_region(struct core *core, const struct region *region)
{
	for (size_t done = 0, chunk; done < region->size; done += chunk) {
		u64 address = region->address + done;
		bool is_covered = false;

		chunk = region->size - done;
		for (size_t i = 0; i < core->nr_made_up; i++) {
			const struct piece *piece = &core->pieces.at[i];
			bool covers = address - piece->address < piece->bytes.size;

			if (covers || piece->address > address)
				chunk = min(chunk, piece->address +
							   (covers ? piece->bytes.size : 0) -
							   address);
			is_covered |= covers;
		}
		if (!is_covered)
			add_copied(core, address, region->bytes + done, chunk);
	}
}

static void add_memory(struct core *core)
{
	const struct delivery *signal = analysis__signal(core->analysis);
	struct memory memory = {};

	memory__add_all(&memory, &core->analysis->snapshot.space.memory);
	memory__add(&memory, signal->ip, cursor__of(signal->code_bytes, signal->code_len));
	memory__sort(&memory);
	core->nr_made_up = core->pieces.nr;
	vec__for_each(region, &memory.regions)
		add_region(core, region);
	memory__exit(&memory);
}

static int by_address(const void *a, const void *b)
{
	return compare(((const struct piece *)a)->address, ((const struct piece *)b)->address);
}

static void write_core(struct buffer *out, const struct core *core)
{
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_CORE,
		.e_machine = core->analysis->snapshot.host.arch->machine,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(header),
		.e_ehsize = sizeof(header),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = 1 + core->pieces.nr,
	};
	u64 offset = sizeof(header) + header.e_phnum * sizeof(Elf64_Phdr);
	Elf64_Phdr segment = {
		.p_type = PT_NOTE, .p_offset = offset, .p_filesz = core->notes.size, .p_align = 4
	};

	buffer__add(out, &header, sizeof(header));
	buffer__add(out, &segment, sizeof(segment));
	vec__for_each(piece, &core->pieces) {
		offset += segment.p_filesz;
		segment = (Elf64_Phdr){
			PT_LOAD,	   PF_R | PF_W,	      offset, piece->address, 0,
			piece->bytes.size, piece->bytes.size, 1
		};
		buffer__add(out, &segment, sizeof(segment));
	}
	buffer__add(out, core->notes.data, core->notes.size);
	vec__for_each(piece, &core->pieces)
		buffer__add(out, piece->bytes.data, piece->bytes.size);
}

void export_core(struct buffer *out, const struct analysis *analysis)
{
	struct core core = { analysis };
	struct placed_image program;
	const struct module *exe = find_program(analysis, &program);

	add_threads(&core);
	add_files(&core);
	if (exe) {
		add_auxv(&core, &program);
		add_link_map(&core, exe, &program);
	}
	add_memory(&core);
	vec__sort(&core.pieces, by_address);
	write_core(out, &core);
	vec__for_each(piece, &core.pieces)
		buffer__exit(&piece->bytes);
	vec__exit(&core.pieces);
	buffer__exit(&core.notes);
}

const char *export_core__program(const struct analysis *analysis)
{
	struct placed_image program;

	return find_program(analysis, &program) ? image__path(program.image) : NULL;
}
