// SPDX-License-Identifier: GPL-2.0-only
/*
 * A library was written to in place while loaded. Truncating it discards even the
 * process's private pages, and so its relocations; new contents replace its code.
 */
#include <signal.h>

#include "analysis/causes/finding.h"
#include "analysis/causes/phrases.h"

#define NEAR_FRAMES 3

/* The module's mapping, if its file is one that can be written to while it is loaded. */
static const struct vma *mapping_of(const struct facts *f, const struct module *module)
{
	const struct vma *vma = space__vma_at(f->space, module->info.start);

	if (module->info.removed || !vma__allows(vma, MAPPING_FILE) ||
	    vma->file.ino != module->info.file.ino)
		return NULL;
	/* The kernel lets nobody write to a running program. */
	return vma->flags & (MAPPING_SHARED | MAPPING_EXE) ? NULL : vma;
}

static bool is_in_file(const struct facts *f, u64 address, const struct vma *file)
{
	const struct vma *vma = space__vma_at(f->space, address);

	return vma && vma->file.ino == file->file.ino && vma->file.dev == file->file.dev;
}

static bool is_involved(const struct facts *f, const struct module *module, const struct vma *file)
{
	size_t nr_faults = f->signal->faults.nr;

	for (size_t i = 0; i < min(f->stack->frames.nr, NEAR_FRAMES); i++) {
		if (f->stack->frames.at[i].module == module)
			return true;
	}
	/* A tail call leaves no frame, and the loader may crash on the library's tables. */
	for (size_t back = 1; back <= min(nr_faults, NEAR_FRAMES + 1); back++) {
		if (is_in_file(f, f->signal->faults.at[nr_faults - back].address, file))
			return true;
	}
	return f->has_address && is_in_file(f, f->address, file);
}

static bool reads_in(const struct facts *f, const struct page_fault *fault, const struct vma *file)
{
	/* Of a page that is there, only a write is refused. */
	bool was_missing = fault->kind.reason == FAULT_REASON_UNKNOWN ?
				   fault->kind.access != MAPPING_WRITE :
				   fault->kind.reason == FAULT_NOT_PRESENT;

	return was_missing && is_in_file(f, fault->address, file);
}

/* A page that the thread had written to, and that it later found missing. */
static bool lost_private_page(const struct facts *f, const struct vma *file)
{
	vec__for_each(again, &f->signal->faults) {
		if (!reads_in(f, again, file))
			continue;
		for (const struct page_fault *first = f->signal->faults.at; first < again;
		     first++) {
			if (first->kind.access == MAPPING_WRITE &&
			    facts__page_of(f, first->address) == facts__page_of(f, again->address))
				return !(f->snapshot->process.flags & PROCESS_IS_FORK);
		}
	}
	return false;
}

/* An address as the linker left it: inside the file, were that loaded at 0. */
static bool is_unrelocated(const struct facts *f, const struct vma *file)
{
	return f->is_page_fault && f->access == MAPPING_EXEC && f->address &&
	       f->address - file->offset < file->end - file->start;
}

static bool refaulted_since(const struct facts *f, const struct vma *file)
{
	vec__for_each(fault, &f->signal->faults) {
		if (reads_in(f, fault, file) &&
		    host__utc(&f->snapshot->host, fault->tai) > file->file.mtime &&
		    vma__allows(space__vma_at(f->space, fault->address), MAPPING_WRITTEN))
			return true;
	}
	return false;
}

static bool shows_rewrite(const struct facts *f, const struct module *module,
			  const struct vma *file, struct finding *finding)
{
	typeof(finding->overwritten) signs = {
		module,
		file,
		.resized = file->file.size != module->info.file.size,
		.replaced = (module->info.flags & MODULE_REPLACED) && module->info.build_id.size,
		.unrelocated = is_unrelocated(f, file),
		.lost_page = lost_private_page(f, file),
	};

	finding->overwritten = signs;
	/* A coarse clock may show no new time. */
	if (!signs.resized && file->file.mtime == module->info.file.mtime) {
		finding->likely = !signs.lost_page;
		return signs.unrelocated && (signs.lost_page || !module->info.loaded);
	}
	/* A new time alone may be a touch(1). */
	finding->likely = !signs.resized && !signs.replaced && !signs.unrelocated &&
			  !signs.lost_page;
	return !finding->likely || f->signal->signo == SIGBUS || refaulted_since(f, file);
}

enum support rule_overwritten(const struct facts *f, struct finding *finding)
{
	vec__for_each(module, &f->space->modules.list) {
		const struct vma *file = f->is_trap ? mapping_of(f, module) : NULL;

		if (file && is_involved(f, module, file) && shows_rewrite(f, module, file, finding))
			return SUPPORT_SHOWN;
	}
	return SUPPORT_NONE;
}

void word_overwritten(struct wording *w)
{
	const typeof(w->finding->overwritten) *signs = &w->finding->overwritten;
	u64 now = host__utc(&w->f->snapshot->host, w->f->signal->tai);

	if (signs->resized)
		add_evidence(w, "The file had %llu bytes when it was loaded, and has %llu now.",
			     signs->module->info.file.size, signs->file->file.size);
	if (signs->replaced)
		add_evidence(w, "It now holds another build.");
	if (signs->unrelocated)
		add_evidence(w,
			     "0x%llx is an address in the library without its load address: the "
			     "relocations are gone.",
			     w->f->address);
	if (signs->lost_page)
		add_evidence(
			w, "A page of it that this thread had written to had to be read in again.");
	conclude(w,
		 "Library overwritten: %s was rewritten in place %s earlier, while it was loaded; "
		 "install by renaming a new file over it.",
		 signs->module->path, duration_text(now - min(now, signs->file->file.mtime)).s);
}
