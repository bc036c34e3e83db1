// SPDX-License-Identifier: GPL-2.0-only
#include "record/helper/moved-text.h"

#include <linux/magic.h>

#include "base/files.h"
#include "record/helper/elf-file.h"

/* A copy may be in several mappings, and take in the data next to the code. */
#define MAX_COPIED_MAPPINGS 4

/* Memory from MAP_HUGETLB, memfd_create() or a shared mapping has a file, though with no name. */
static bool may_be_copy(const struct vma *vma)
{
	if (!(vma->flags & MAPPING_FILE))
		return !(vma->flags & MAPPING_VDSO);
	return vma->file.fs_magic == HUGETLBFS_MAGIC ||
	       (vma->file.fs_magic == TMPFS_MAGIC && (vma->flags & MAPPING_DELETED));
}

const struct vma *moved_text__file_beside(const struct space *space, const struct vma *vma,
					  int direction)
{
	const struct vma *edge = direction < 0 ? space->vmas.at : vec__last(&space->vmas);
	bool touches = true;

	if (!vma__allows(vma, MAPPING_EXEC) || !may_be_copy(vma))
		return NULL;
	for (const struct vma *at = vma; at != edge && labs(at - vma) < MAX_COPIED_MAPPINGS;) {
		touches &= direction < 0 ? at[-1].end == at->start : at->end == at[1].start;
		at += direction;
		if ((at->flags & MAPPING_FILE) && at->file.ino == vma->file.ino)
			return NULL;
		if (!may_be_copy(at))
			return at->path && !(at->flags & MAPPING_SHARED) &&
					       (touches || (at->flags & MAPPING_EXE)) ?
				       at :
				       NULL;
	}
	return NULL;
}

/* Something else may have been put there. Where a thread has stopped, its code is known. */
static bool differs_from_file(const struct snapshot *snapshot, const struct vma *original, int fd)
{
	u8 filed[CODE_BYTES];

	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(signal, &thread->deliveries) {
			size_t size = min(signal->code_len, original->end - signal->ip);

			if (vma__contains(original, signal->ip) &&
			    !read_at(fd, filed, size, vma__file_offset(original, signal->ip)) &&
			    memcmp(filed, signal->code_bytes, size) != 0)
				return true;
		}
	}
	return false;
}

/* Gives @original the part of @vma that is code, if the file was loaded with @bias. */
static bool find_code(const struct host *host, const struct elf_headers *elf, u64 bias,
		      const struct vma *vma, struct vma *original)
{
	for (const Elf64_Phdr *load = elf->loads; load < elf->loads + elf->nr_loads; load++) {
		u64 start = host__page_of(host, bias + load->p_vaddr);
		u64 end = round_up(bias + load->p_vaddr + load->p_filesz, host->page_size);

		original->start = max(start, vma->start);
		original->end = min(end, vma->end);
		original->offset = host__page_of(host, load->p_offset) + original->start - start;
		if ((load->p_flags & PF_X) && original->start < original->end)
			return true;
	}
	return false;
}

/* Two segments can share a page of the file, but not its rights. */
static bool may_map(const struct host *host, const struct vma *vma, const Elf64_Phdr *load)
{
	return !(load->p_flags & PF_X) == !(vma->flags & MAPPING_EXEC) &&
	       vma->offset >= host__page_of(host, load->p_offset) &&
	       vma->offset < load->p_offset + load->p_filesz;
}

bool moved_text__place(const struct snapshot *snapshot, const struct vma *vma,
		       const struct vma *beside, int fd, struct vma *original)
{
	struct elf_headers elf;

	if (!elf_headers__read(&elf, fd))
		return false;
	*original = (struct vma){ .file = beside->file, .flags = beside->flags | MAPPING_EXEC };
	for (const Elf64_Phdr *load = elf.loads; load < elf.loads + elf.nr_loads; load++) {
		u64 bias = beside->start - beside->offset + load->p_offset - load->p_vaddr;

		if (may_map(&snapshot->host, beside, load) &&
		    find_code(&snapshot->host, &elf, bias, vma, original))
			return !differs_from_file(snapshot, original, fd);
	}
	return false;
}

struct module *snapshot__add_moved_code(struct snapshot *snapshot, const struct moved_code *moved)
{
	const struct vma *copy = space__vma_at(&snapshot->space, moved->start),
			 *beside = space__vma_at(&snapshot->space, moved->beside);
	struct modules *modules = &snapshot->space.modules;
	u32 flags = MODULE_MOVED;

	if (!copy || !beside || !beside->path || moved->end <= moved->start ||
	    moved->end > copy->end)
		return NULL;
	for (size_t i = modules->list.nr; i--;) {
		if (!modules->list.at[i].info.removed &&
		    file_id__same_inode(&modules->list.at[i].info.file, &copy->file) &&
		    modules->list.at[i].info.start == copy->start)
			vec__remove(&modules->list, i);
	}
	if (beside->flags & MAPPING_EXE) {
		flags |= MODULE_EXE;
		snapshot->process.exe = beside->path;
	}
	return vec__push(&modules->list, (struct module){ { moved->start, moved->end, moved->offset,
							    .file = beside->file, .flags = flags },
							  beside->path });
}
