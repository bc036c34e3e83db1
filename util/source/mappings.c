// SPDX-License-Identifier: GPL-2.0-only
#include "source/mappings.h"

#include "arch/arch.h"
#include "base/alloc.h"
#include "base/text.h"
#include "model/limits.h"

#define DELETED	   " (deleted)"
#define NEIGHBOURS 16

void vma__set_path(struct vma *vma, const char *name)
{
	size_t length = strlen(name);

	if (length > strlen(DELETED) && !strcmp(name + length - strlen(DELETED), DELETED)) {
		length -= strlen(DELETED);
		vma->flags |= MAPPING_DELETED;
	}
	vma->path = xstrndup(name, length);
}

struct module *space__add_module(struct space *space, const struct vma *vma)
{
	u32 flags = (vma->flags & MAPPING_EXE ? MODULE_EXE : 0) |
		    (vma->flags & MAPPING_VDSO ? MODULE_VDSO : 0);

	if (!(vma->flags & MAPPING_EXEC))
		return NULL;
	return vec__push(&space->modules.list,
			 (struct module){ { vma->start, vma->end, vma->offset, .file = vma->file,
					    .flags = flags },
					  vma__name(vma) });
}

static void want_near(const struct space *space, bool *wanted, u64 address, size_t reach)
{
	const struct vma *vma = space__vma_at(space, address) ?: space__vma_above(space, address);
	size_t nr = vma ? (size_t)(vma - space->vmas.at) : space->vmas.nr;

	for (size_t i = nr - min(nr, reach); i <= nr + reach && i < space->vmas.nr; i++)
		wanted[i] = true;
}

void snapshot__thin_mappings(struct snapshot *snapshot)
{
	const struct arch *arch = snapshot->host.arch;
	struct space *space = &snapshot->space;
	bool *wanted __free = xzalloc(space->vmas.nr + 1);
	size_t nr_wanted = 0, kept = 0, nr_spare;

	snapshot->process.flags |= PROCESS_MAPS_WALKED;
	if (space->vmas.nr <= MAX_CRASH_MAPPINGS)
		return;
	snapshot->process.flags |= PROCESS_MAPS_THINNED;
	snapshot__for_each_ended(thread, snapshot) {
		want_near(space, wanted, delivery__address(thread__end(thread)), NEIGHBOURS);
		register_list__for_each(reg, &arch->shown)
			want_near(space, wanted, thread->regs.value[*reg], NEIGHBOURS);
	}
	for (size_t i = 0; i < space->vmas.nr; i++) {
		wanted[i] |= space->vmas.at[i].flags &
			     (MAPPING_EXEC | MAPPING_EXE | MAPPING_STACK | MAPPING_HEAP);
		nr_wanted += wanted[i];
	}
	nr_spare = MAX_CRASH_MAPPINGS - min(nr_wanted, MAX_CRASH_MAPPINGS);
	for (size_t i = 0; i < min(snapshot->threads.nr, nr_spare); i++)
		want_near(space, wanted, snapshot->threads.at[i].regs.value[arch->sp], 0);
	vec__for_each(vma, &space->vmas) {
		if (wanted[vma - space->vmas.at] && kept < MAX_CRASH_MAPPINGS) {
			space->vmas.at[kept++] = *vma;
			continue;
		}
		if (vma->path == snapshot->process.exe)
			snapshot->process.exe = NULL;
		free(vma->path);
	}
	space->vmas.nr = kept;
	if (nr_wanted > MAX_CRASH_MAPPINGS)
		snapshot->process.flags &= ~PROCESS_MAPS_WALKED;
}
