// SPDX-License-Identifier: GPL-2.0-only
/*
 * A library was written to in place while loaded. Truncating it discards even the
 * process's private pages, and so its relocations; new contents replace its code.
 */
#include <signal.h>
#include "analysis/rules.h"

#define NEAR_FRAMES 3

static const struct vma *mapping_of(const struct facts *f, const struct module *module)
{
	const struct vma *vma = space__vma_at(f->space, module->info.start);

	return !module->info.removed && vma && vma->map.file.ino == module->info.file.ino &&
			       (vma->map.flags & MAPPING_FILE) ?
		       vma :
		       NULL;
}

static bool is_in_file(const struct facts *f, u64 address, const struct vma *file)
{
	const struct vma *vma = space__vma_at(f->space, address);

	return vma && vma->map.file.ino == file->map.file.ino &&
	       vma->map.file.dev == file->map.file.dev;
}

static bool is_involved(const struct facts *f, const struct module *module, const struct vma *file)
{
	for (size_t i = 0; i < min(f->stack->frames.nr, NEAR_FRAMES); i++) {
		if (f->stack->frames.at[i].module == module)
			return true;
	}
	if (f->has_address && is_in_file(f, f->address, file))
		return true;
	/* A tail call leaves no frame, and the loader may crash on the library's tables. */
	for (size_t i = f->delivery->faults.nr;
	     i-- && f->delivery->faults.nr - i <= NEAR_FRAMES + 1;) {
		if (is_in_file(f, f->delivery->faults.at[i].address, file))
			return true;
	}
	return false;
}

/* A page that the thread had written to, and that it later found missing. */
static bool lost_private_page(const struct facts *f, const struct vma *file)
{
	vec__for_each(again, &f->delivery->faults) {
		if ((again->err & FAULT_PRESENT) || !is_in_file(f, again->address, file))
			continue;
		for (const struct fault *first = f->delivery->faults.at; first < again; first++) {
			if ((first->err & FAULT_WRITE) &&
			    page_of(first->address) == page_of(again->address))
				return !(f->crash->victim.flags & VICTIM_FORKED);
		}
	}
	return false;
}

/* An address as the linker left it: inside the file, were that loaded at 0. */
static bool is_unrelocated(const struct facts *f, const struct vma *file)
{
	return f->is_page_fault && f->access == MAPPING_EXEC && f->address >= file->map.offset &&
	       f->address && f->address - file->map.offset < file->map.end - file->map.start;
}

static bool refaulted_since(const struct facts *f, const struct vma *file)
{
	vec__for_each(fault, &f->delivery->faults) {
		if (!(fault->err & FAULT_PRESENT) && is_in_file(f, fault->address, file) &&
		    host__utc(&f->crash->host, fault->tai) > file->map.file.mtime &&
		    (space__vma_at(f->space, fault->address)->map.flags & MAPPING_WRITTEN))
			return true;
	}
	return false;
}

static bool explain(const struct facts *f, const struct module *module, const struct vma *file,
		    struct cause *cause)
{
	u64 now = host__utc(&f->crash->host, f->signal->tai);
	bool resized = file->map.file.size != module->info.file.size;
	bool written = resized || file->map.file.mtime != module->info.file.mtime;
	bool unrelocated = is_unrelocated(f, file), lost = lost_private_page(f, file);
	bool replaced = (module->info.flags & MODULE_REPLACED) && module->info.build_id.size;

	/* A new time alone may be a touch(1); and a coarse clock may show none. */
	if (written ? !(resized || replaced || unrelocated || lost || f->signal->signo == SIGBUS ||
			refaulted_since(f, file)) :
		      !(unrelocated && (lost || !module->info.loaded)))
		return false;
	if (resized)
		add_evidence(cause, "The file had %llu bytes when it was loaded, and has %llu now.",
			     module->info.file.size, file->map.file.size);
	if (replaced)
		add_evidence(cause, "It now holds another build.");
	if (unrelocated)
		add_evidence(cause,
			     "0x%llx is an address in the library without its load address: the "
			     "relocations are gone.",
			     f->address);
	if (lost)
		add_evidence(
			cause,
			"A page of it that this thread had written to had to be read in again.");
	return conclude(
		cause,
		"Library overwritten: %s was rewritten in place %s earlier, while it was loaded; "
		"install by renaming a new file over it.",
		module->path,
		duration_text(now > file->map.file.mtime ? now - file->map.file.mtime : 0).s);
}

bool rule_overwritten(const struct facts *f, struct cause *cause)
{
	vec__for_each(module, &f->space->modules.list) {
		const struct vma *file = f->is_trap ? mapping_of(f, module) : NULL;

		/* The kernel lets nobody write to a running program. */
		if (file && !(file->map.flags & (MAPPING_SHARED | MAPPING_EXE)) &&
		    is_involved(f, module, file) && explain(f, module, file, cause))
			return true;
	}
	return false;
}
