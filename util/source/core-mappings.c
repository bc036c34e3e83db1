// SPDX-License-Identifier: GPL-2.0-only
/* Makes mappings and modules of a core's segments, its list of files and their first pages. */
#include <zlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "source/core.h"
#include "source/mappings.h"
#include "model/limits.h"

/* The break begins no further than this above the program, and libraries lie much further off. */
#define BREAK_REACH (2 * GiB)

/* The start of an ELF file, which both the kernel and gdb dump. */
struct head {
	bool is_there;
	u32 crc;
	struct build_id id;
	u64 bias, end; /* of its last segment in memory */
	u64 start;
	VEC(Elf64_Phdr) loads;
};

struct lister {
	struct core *core;
	struct snapshot *snapshot;
	bool is_excerpt; /* its segments are pieces of memory, and not whole mappings */
	struct hashmap heads; /* by the file's number */
};

static void head__delete(void *value)
{
	vec__exit(&((struct head *)value)->loads);
	free(value);
}

static void read_head(struct head *head, struct dump *dump, const struct vma *vma)
{
	struct elf_note note = { ELF_NOTE_GNU, NT_GNU_BUILD_ID };
	u8 page[MODULE_HEAD];
	struct cursor from = cursor__of(page, dump__peek(dump, vma->start, page, sizeof(page)));
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (from.left < sizeof(page) || memcmp(page, ELFMAG, SELFMAG) != 0)
		return;
	memcpy(&header, page, sizeof(header));
	head->is_there = true;
	head->start = vma->start;
	head->crc = crc32_z(0, page, sizeof(page));
	cursor__take(&from, header.e_phoff);
	for (int i = 0; i < header.e_phnum && cursor__read(&from, &segment); i++) {
		size_t size = min(segment.p_filesz, sizeof(note.room));

		if (segment.p_type == PT_LOAD) {
			vec__push(&head->loads, segment);
			head->bias = vma->start -
				     (head->loads.at->p_vaddr - head->loads.at->p_offset);
			head->end = head->bias + segment.p_vaddr + segment.p_memsz;
		} else if (segment.p_type == PT_NOTE && head->loads.nr) {
			u64 at = head->bias + segment.p_vaddr;

			if (elf_note__find(&note, dump__peek(dump, at, note.room, size),
					   segment.p_align))
				head->id = build_id__of(note.value, note.size);
		}
	}
}

static struct head *head_of(struct lister *l, const struct vma *vma)
{
	struct head *head = hashmap__get(&l->heads, vma->file.ino);

	if (!head)
		hashmap__put(&l->heads, vma->file.ino, head = xzalloc(sizeof(*head)));
	if (!head->is_there && !vma->offset)
		read_head(head, &l->core->dump, vma);
	return head;
}

static u32 prot_of(u32 flags)
{
	return (flags & PF_R ? MAPPING_READ : 0) | (flags & PF_W ? MAPPING_WRITE : 0) |
	       (flags & PF_X ? MAPPING_EXEC : 0);
}

/* gdb leaves out what is as its file has it. Then the file's own headers say what it allows. */
static u32 prot_by_head(const struct head *head, const struct vma *vma, u32 page_size)
{
	vec__for_each_reverse(load, &head->loads) {
		u64 start = (head->bias + load->p_vaddr) & -(u64)page_size;

		if (vma->start - start < head->bias + load->p_vaddr + load->p_filesz - start &&
		    vma->offset == (load->p_offset & -(u64)page_size) + vma->start - start)
			return prot_of(load->p_flags);
	}
	return MAPPING_READ;
}

static int by_start(const void *a, const void *b)
{
	return compare(((const struct mapped_file *)a)->start,
		       ((const struct mapped_file *)b)->start);
}

static void add_mapping(struct lister *l, const Elf64_Phdr *load, const struct mapped_file *file)
{
	u32 page_size = l->snapshot->host.page_size;
	struct vma vma = {};

	if (file) {
		vma = (struct vma){ file->start, file->end, file->offset, .flags = MAPPING_FILE };
		vma__set_path(&vma, file->path);
		vma.file = (struct file_id){ hash_string(0, file->path) ?: 1, SIZE_UNKNOWN };
		vma.flags |= load ? 0 : prot_by_head(head_of(l, &vma), &vma, page_size);
		/* Its code must have names, though that cannot be told from its constants. */
		if (!head_of(l, &vma)->is_there && l->is_excerpt)
			vma.flags |= MAPPING_EXEC;
	}
	if (load) {
		vma.start = load->p_vaddr;
		vma.end = load->p_vaddr + load->p_memsz;
		vma.flags |= prot_of(load->p_flags);
		vma.flags |= load->p_filesz > (vma.offset || !file ? 0 : page_size) ?
				     MAPPING_WRITTEN :
				     0;
	}
	/* gdb calls all that it dumps readable, though most such blank pages were guards. */
	if (l->core->is_of_debugger &&
	    (vma.flags & (MAPPING_FILE | MAPPING_PROT)) == MAPPING_READ &&
	    dump__is_blank(&l->core->dump, vma.start))
		vma.flags &= ~MAPPING_READ;
	space__add_vma(&l->snapshot->space, vma);
}

static void join_lists(struct lister *l)
{
	struct core *core = l->core;
	size_t nr = 0;

	vec__sort(&core->files, by_start);
	vec__for_each(load, &core->loads)
		l->is_excerpt |= (load->p_vaddr | load->p_memsz) % BLANK_SIZE != 0;
	if (l->is_excerpt)
		core->loads.nr = 0;
	vec__for_each(load, &core->loads) {
		for (; nr < core->files.nr && core->files.at[nr].start < load->p_vaddr; nr++)
			add_mapping(l, NULL, &core->files.at[nr]);
		add_mapping(l, load,
			    nr < core->files.nr && core->files.at[nr].start == load->p_vaddr ?
				    &core->files.at[nr++] :
				    NULL);
	}
	for (; nr < core->files.nr; nr++)
		add_mapping(l, NULL, &core->files.at[nr]);
}

static void mark_special(struct lister *l)
{
	struct space *space = &l->snapshot->space;
	const struct vma *exe = space__vma_at(space, core__auxiliary(l->core, AT_PHDR));
	u64 vdso = core__auxiliary(l->core, AT_SYSINFO_EHDR), end = 0, heap_end = 0;

	if (vma__allows(exe, MAPPING_FILE)) {
		l->snapshot->process.exe = exe->path;
		end = head_of(l, exe)->end;
	}
	vec__for_each(vma, &space->vmas) {
		if (vma->flags & MAPPING_FILE) {
			vma->flags |= exe && vma->file.ino == exe->file.ino ? MAPPING_EXE : 0;
		} else if (vma__contains(vma, core__auxiliary(l->core, AT_EXECFN))) {
			vma->flags |= MAPPING_STACK;
		} else if (vma->start == vdso) {
			vma->flags |= MAPPING_VDSO;
		} else if (end && end + 2 * BREAK_REACH < vdso && (vma->flags & MAPPING_WRITE) &&
			   vma->end > round_up(end, l->snapshot->host.page_size) &&
			   (heap_end ? vma->start == heap_end : vma->start < end + BREAK_REACH)) {
			vma->flags |= MAPPING_HEAP;
			heap_end = vma->end;
		}
	}
}

static void add_module(struct lister *l, const struct vma *vma)
{
	struct module *module = space__add_module(&l->snapshot->space, vma);
	const struct head *head = module ? head_of(l, vma) : NULL;

	if (!head)
		return;
	module->info.file.size = SIZE_UNKNOWN;
	module->info.build_id = head->id;
	if (!head->id.size) {
		module->info.head_crc = head->crc;
		module->info.file.mtime = l->core->utc;
	}
}

/* A server may move a copy of its code over the original, to get huge pages. */
static void add_moved_code(struct lister *l, const struct vma *first)
{
	const struct head *head = head_of(l, first);
	const struct host *host = &l->snapshot->host;

	vec__for_each(load, &head->loads) {
		u64 start = host__page_of(host, head->bias + load->p_vaddr),
		    end = head->bias + load->p_vaddr + load->p_filesz;

		for (const struct vma *at = space__vma_at(&l->snapshot->space, start);
		     (load->p_flags & PF_X) && at && at->start < end;
		     at = space__vma_above(&l->snapshot->space, at->start)) {
			struct vma code = *first;

			if ((at->flags & (MAPPING_FILE | MAPPING_EXEC)) != MAPPING_EXEC)
				continue;
			code.start = max(at->start, start);
			code.end = min(at->end, round_up(end, host->page_size));
			code.offset = host__page_of(host, load->p_offset) + code.start - start;
			code.flags |= MAPPING_EXEC;
			add_module(l, &code);
		}
	}
}

void core__list_mappings(struct core *core, struct snapshot *snapshot)
{
	struct lister lister = { core, snapshot };

	join_lists(&lister);
	mark_special(&lister);
	snapshot__thin_mappings(snapshot);
	if (lister.is_excerpt)
		snapshot->process.flags &= ~PROCESS_MAPS_WALKED;
	vec__for_each(vma, &snapshot->space.vmas) {
		if (vma->flags & (MAPPING_FILE | MAPPING_VDSO))
			add_module(&lister, vma);
		if ((vma->flags & MAPPING_FILE) && head_of(&lister, vma)->start == vma->start &&
		    snapshot->space.modules.list.nr < MAX_CRASH_MAPPINGS)
			add_moved_code(&lister, vma);
	}
	hashmap__exit(&lister.heads, head__delete);
}
