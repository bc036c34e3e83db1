// SPDX-License-Identifier: GPL-2.0-only
#include "export/core.h"
#include <elf.h>
#include <link.h>
#include <signal.h>
#include <sys/procfs.h>
#include "base/files.h"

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

static void align4(struct buffer *buffer)
{
	buffer__add(buffer, "\0\0\0", -buffer->size % 4);
}

static void add_note(struct core *core, u32 type, const void *data, size_t size)
{
	buffer__add(&core->notes, &(Elf64_Nhdr){ sizeof("CORE"), size, type }, sizeof(Elf64_Nhdr));
	buffer__add(&core->notes, "CORE", sizeof("CORE"));
	align4(&core->notes);
	buffer__add(&core->notes, data, size);
	align4(&core->notes);
}

static void add_thread_notes(struct core *core)
{
	const struct crash *crash = &core->incident->crash;
	const struct signal *signal = incident__signal(core->incident);
	struct elf_prstatus status = { .pr_info.si_signo = signal->signo,
				       .pr_cursig = (short)signal->signo,
				       .pr_pid = (pid_t)crash->victim.ns_tid };
	struct elf_prpsinfo process = { .pr_uid = crash->victim.uid,
					.pr_pid = (pid_t)crash->victim.ns_pid,
					.pr_sname = 'R' };
	siginfo_t info = { .si_signo = signal->signo, .si_code = signal->code };

	/* A core's registers begin as pt_regs does, and the thread pointer comes next. */
	memcpy(status.pr_reg, &signal->regs, sizeof(signal->regs));
	status.pr_reg[NR_REGS] = crash->victim.thread_pointer;
	memcpy(process.pr_fname, crash->victim.process_comm, sizeof(process.pr_fname));
	strncpy(process.pr_psargs, crash->exe ?: "", sizeof(process.pr_psargs) - 1);
	memcpy(&info._sifields, signal->info, sizeof(signal->info));
	add_note(core, NT_PRSTATUS, &status, sizeof(status));
	add_note(core, NT_PRPSINFO, &process, sizeof(process));
	add_note(core, NT_SIGINFO, &info, sizeof(info));
}

static struct buffer *add_piece(struct core *core, u64 address, const void *bytes, size_t size)
{
	struct piece *piece = vec__push(&core->pieces, (struct piece){ .address = address });

	buffer__add(&piece->bytes, bytes, size);
	return &piece->bytes;
}

/* Its own path while that still holds the same build; else the copy that we found. */
static const char *path_for_debugger(const struct module *module, const struct image *image)
{
	struct build_id id;
	struct stat st;
	int fd __close = open_regular(module->path, &st);

	return fd >= 0 && build_id__read(fd, &id) && build_id__equal(&id, &module->info.build_id) ?
		       module->path :
		       image__path(image);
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
	sections__append(list, name, strlen(name) + 1);
	return address;
}

/*
 * A debugger finds the libraries through the loader's list, which we did not copy.
 * So write one from the modules, and point the program's DT_DEBUG at it.
 */
static void add_link_map(struct core *core, const struct module *exe,
			 const struct placed_image *program)
{
	const struct space *space = crash__space(&core->incident->crash);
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
		last = add_link(list, last, &placed, path_for_debugger(module, placed.image));
	}
}

static void add_program(struct core *core)
{
	struct placed_image placed;

	vec__for_each(module, &crash__space(&core->incident->crash)->modules.list) {
		if ((module->info.flags & MODULE_EXE) &&
		    symbols__place(core->symbols, module, &placed)) {
			const struct image_layout *layout = image__layout(placed.image);
			const u64 auxv[] = { AT_PAGESZ, PAGE_BYTES,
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
		.e_machine = EM_X86_64,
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

void export_core(struct buffer *out, const struct incident *incident, struct symbols *symbols)
{
	const struct signal *signal = incident__signal(incident);
	struct core core = { .incident = incident, .symbols = symbols };

	add_thread_notes(&core);
	add_program(&core);
	vec__for_each(region, &crash__space(&incident->crash)->regions)
		add_memory(&core, region->address, region->bytes, region->size);
	add_memory(&core, regs__ip(&signal->regs), signal->code_bytes, signal->code_len);
	vec__sort(&core.pieces, by_address);
	write_core(out, &core);
	vec__for_each(piece, &core.pieces)
		buffer__exit(&piece->bytes);
	vec__exit(&core.pieces);
	buffer__exit(&core.notes);
}
