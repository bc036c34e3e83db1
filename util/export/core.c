// SPDX-License-Identifier: GPL-2.0-only
#include "export/core.h"
#include <elf.h>
#include <link.h>
#include <signal.h>
#include <sys/procfs.h>
#include "base/buffer.h"

/* The made-up list of libraries goes where no process has anything. */
#define LINK_MAP_ADDRESS 0x7ffffffff000ULL

struct piece {
	u64 address;
	struct buffer bytes;
};

struct core {
	const struct incident *incident;
	struct symbols *symbols;
	struct buffer notes;
	VEC(struct piece) pieces;
};

static void align(struct buffer *buffer, size_t to)
{
	buffer__add(buffer, &(u64){ 0 }, -buffer->size % to);
}

static void add_note(struct core *core, u32 type, const void *data, size_t size)
{
	buffer__add(&core->notes, &(Elf64_Nhdr){ sizeof("CORE"), size, type }, sizeof(Elf64_Nhdr));
	buffer__add(&core->notes, "CORE", sizeof("CORE"));
	align(&core->notes, 4);
	buffer__add(&core->notes, data, size);
	align(&core->notes, 4);
}

static void add_thread_notes(struct core *core)
{
	const struct crash *crash = &core->incident->crash;
	const struct delivery *signal = incident__signal(core->incident);
	const struct crashed_thread *thread = incident__thread(core->incident);
	struct elf_prstatus status = { .pr_info.si_signo = signal->signo,
				       .pr_cursig = (short)signal->signo,
				       .pr_pid = (pid_t)thread->ns_tid };
	struct elf_prpsinfo process = { .pr_uid = crash->process.uid,
					.pr_pid = (pid_t)crash->process.ns_pid,
					.pr_sname = 'R' };
	siginfo_t info = { .si_signo = signal->signo, .si_code = signal->code };
	struct buffer note __buffer = {};
	u64 words[MAX_REGS + 1];
	size_t nr_words;

	/* Only the registers differ between CPUs. A last word says that no others follow. */
	nr_words = crash->host.arch->fill_core_registers(words, &signal->regs,
							 thread->thread_pointer);
	words[nr_words++] = 0;
	buffer__add(&note, &status, offsetof(struct elf_prstatus, pr_reg));
	buffer__add(&note, words, nr_words * sizeof(*words));
	memcpy(process.pr_fname, crash->process.comm, sizeof(process.pr_fname));
	strncpy(process.pr_psargs, crash->process.exe ?: "", sizeof(process.pr_psargs) - 1);
	memcpy(&info._sifields, signal->info, sizeof(signal->info));
	add_note(core, NT_PRSTATUS, note.data, note.size);
	add_note(core, NT_PRPSINFO, &process, sizeof(process));
	add_note(core, NT_SIGINFO, &info, sizeof(info));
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
	const struct space *space = &core->incident->crash.space;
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
		if (module == exe ||
		    (module->info.removed && module != core->incident->facts.module) ||
		    !symbols__place(core->symbols, module, &placed) || placed.image == previous ||
		    placed.image == program->image)
			continue;
		previous = placed.image;
		last = add_link(list, last, &placed, image__path(placed.image));
	}
}

static void add_program(struct core *core)
{
	struct placed_image placed;

	vec__for_each(module, &core->incident->crash.space.modules.list) {
		if ((module->info.flags & MODULE_EXE) &&
		    symbols__place(core->symbols, module, &placed)) {
			const struct image_layout *layout = image__layout(placed.image);
			const u64 auxv[] = { AT_PAGESZ, core->incident->crash.host.page_size,
					     AT_PHDR,	layout->headers + placed.bias,
					     AT_PHENT,	sizeof(Elf64_Phdr),
					     AT_PHNUM,	layout->nr_headers,
					     AT_ENTRY,	layout->entry + placed.bias,
					     AT_NULL,	0 };

			add_note(core, NT_AUXV, auxv, sizeof(auxv));
			add_link_map(core, module, &placed);
			return;
		}
	}
}

/* Those that were added first win where two overlap: the made-up ones must. */
static void add_memory(struct core *core, u64 address, const u8 *bytes, size_t size)
{
	while (size) {
		size_t chunk = size;
		bool covered = false;

		vec__for_each(piece, &core->pieces) {
			if (address - piece->address < piece->bytes.size) {
				chunk = min(size, piece->address + piece->bytes.size - address);
				covered = true;
				break;
			}
			if (piece->address > address)
				chunk = min(chunk, piece->address - address);
		}
		if (!covered && core->pieces.nr < PN_XNUM - 2)
			add_piece(core, address, bytes, chunk);
		address += chunk;
		bytes += chunk;
		size -= chunk;
	}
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
		.e_machine = core->incident->crash.host.arch->machine,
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

void export_core(struct buffer *out, const struct incident *incident)
{
	const struct delivery *signal = incident__signal(incident);
	struct core core = { .incident = incident, .symbols = incident->symbols };

	add_thread_notes(&core);
	add_program(&core);
	vec__for_each(region, &incident->crash.space.regions)
		add_memory(&core, region->address, region->bytes, region->size);
	add_memory(&core, signal->ip, signal->code_bytes, signal->code_len);
	vec__sort(&core.pieces, by_address);
	write_core(out, &core);
	vec__for_each(piece, &core.pieces)
		buffer__exit(&piece->bytes);
	vec__exit(&core.pieces);
	buffer__exit(&core.notes);
}
