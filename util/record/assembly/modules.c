// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/modules.h"

/* Files to look at, in one address space, for code that has been moved. */
#define MAX_MOVED_TRIES 32

void module_lister__exit(struct module_lister *m)
{
	vec__for_each(binary, &m->pinned)
		(*binary)->pin.refs--;
	vec__exit(&m->pinned);
	vec__exit(&m->needed);
}

static struct binary *pin(struct module_lister *m, struct binary *binary)
{
	binary->pin.refs++;
	return *vec__push(&m->pinned, binary);
}

static struct binary *get(struct module_lister *m, const struct vma *vma, const char *path,
			  struct root *root)
{
	return pin(m, m->has_asked ? binaries__entry(m->binaries, &vma->file, path) :
				     binaries__get(m->binaries, vma, path, root, 0));
}

static void add_module(struct module_lister *m, struct space *space, const struct module *module,
		       struct binary *binary)
{
	if ((module->info.flags & MODULE_EXE) && space == &m->snapshot->space)
		m->snapshot->process.exe = module->path;
	vec__push(&space->modules.list, *module);
	if (!(module->info.flags & MODULE_REPLACED))
		vec__push(&m->needed, (struct needed_binary){ binary, module->info });
}

/* The file has been written to since it was loaded. Returns it as it is now. */
static struct binary *judge_rewrite(struct module_lister *m, struct module *module,
				    const struct loaded_module *then, struct binary *binary)
{
	struct file_id file = module->info.file;

	module->info.file = then->map.file;
	if (binary != then->binary) {
		module->info.flags |= MODULE_READ_LATE;
		return binary;
	}
	binary = pin(m, m->has_asked ? binaries__entry(m->binaries, &file, binary->path) :
				       binaries__get_again(m->binaries, binary, &file));
	if (!binary->build_id.size || !build_id__equal(&binary->build_id, &module->info.build_id))
		module->info.flags |= MODULE_REPLACED;
	return binary;
}

/* Of a file that has gone, what its first page said at the crash. */
static struct build_id build_id_in_memory(const struct space *space, const struct file_id *file)
{
	vec__for_each(vma, &space->vmas) {
		if (vma->build_id.size && file_id__equal(&vma->file, file))
			return vma->build_id;
	}
	return (struct build_id){};
}

static void add_mapped_module(struct module_lister *m, struct space *space, const struct vma *vma)
{
	const struct loaded_module *then = watched_process__module_at(m->process, vma->start);
	bool is_own = space == &m->snapshot->space;
	struct loaded_module now = { .map = *vma };
	struct module module;

	if (then && (!is_own || !file_id__same_inode(&then->map.file, &vma->file)))
		then = NULL;
	if (then && (then->binary->handle >= 0 || then->binary->is_being_read)) {
		now.binary = pin(m, then->binary);
	} else {
		now.binary = get(m, vma, vma->path ?: "", m->process->root);
		if (!is_own)
			get(m, vma, vma->path ?: "", NULL);
	}
	now.loaded = then ? then->loaded : 0;
	module = loaded_module__describe(&now);
	module.path = vma->path ?: module.path;
	if (then && !file_id__equal(&then->map.file, &vma->file))
		now.binary = judge_rewrite(m, &module, then, now.binary);
	else if (!now.binary->was_read)
		module.info.build_id = build_id_in_memory(space, &vma->file);
	add_module(m, space, &module, now.binary);
}

static void add_vdso(struct module_lister *m, struct space *space, const struct vma *vma)
{
	struct loaded_module loaded = { .map = *vma, .binary = &m->binaries->vdso };
	struct module module = loaded_module__describe(&loaded);

	module.path = "[vdso]";
	module.info.flags |= MODULE_VDSO;
	if (!(m->snapshot->process.flags & PROCESS_COMPAT))
		add_module(m, space, &module, loaded.binary);
}

static void add_remembered_module(struct module_lister *m, const struct loaded_module *loaded)
{
	struct binary *binary = pin(m, loaded->binary);
	struct module module;

	/* If it was let go, this holds it again, provided that it is still in its place. */
	if (binary->was_read)
		get(m, &loaded->map, binary->path, m->process->root);
	module = loaded_module__describe(loaded);
	add_module(m, &m->snapshot->space, &module, binary);
}

static void add_mapped_modules(struct module_lister *m, struct space *space)
{
	vec__for_each(vma, &space->vmas) {
		if (vma__allows(vma, MAPPING_EXEC | MAPPING_FILE))
			add_mapped_module(m, space, vma);
		else if (vma->flags & MAPPING_VDSO)
			add_vdso(m, space, vma);
	}
}

/* Only the helper can tell whether code beside a file is a copy of the file's. */
static void want_neighbours(struct module_lister *m)
{
	const struct space *space = &m->snapshot->space;
	u32 tries = 0;

	vec__for_each(vma, &space->vmas) {
		for (int side = -1; side <= 1 && tries < MAX_MOVED_TRIES; side += 2) {
			const struct vma *beside = moved_text__file_beside(space, vma, side);

			if (!beside)
				continue;
			tries++;
			vec__push(&m->needed, (struct needed_binary){ get(m, beside, beside->path,
									  m->process->root),
								      { .file = beside->file } });
		}
	}
}

void module_lister__add_moved(struct module_lister *m, const struct moved_code *moved)
{
	struct module *module = snapshot__add_moved_code(m->snapshot, moved);
	struct binary *binary;

	if (!module)
		return;
	binary = pin(m, binaries__entry(m->binaries, &module->info.file, module->path));
	module->info.build_id = binary->build_id;
	module->info.owner = binary->owner;
	vec__push(&m->needed, (struct needed_binary){ binary, module->info });
}

static int by_start(const void *a, const void *b)
{
	return compare(((const struct vma *)a)->start, ((const struct vma *)b)->start);
}

/* Fills in the code that BPF had no time to look for, from what it has seen being loaded. */
static void add_skipped_code(struct module_lister *m)
{
	struct space *space = &m->snapshot->space;
	VEC(struct vma) skipped = {};

	vec__for_each(loaded, &m->process->history->modules) {
		const struct vma *above = space__vma_above(space, loaded->map.start);

		if (!loaded->removed && !space__vma_at(space, loaded->map.start) &&
		    (!above || above->start >= loaded->map.end))
			vec__push(&skipped, loaded->map)->path = xstrdup(loaded->binary->path);
	}
	vec__for_each(vma, &skipped)
		vec__push(&space->vmas, *vma);
	vec__sort(&space->vmas, by_start);
	vec__exit(&skipped);
}

static void list(struct module_lister *m)
{
	struct snapshot *snapshot = m->snapshot;
	bool walked = snapshot->process.flags & PROCESS_MAPS_WALKED;

	m->needed.nr = snapshot->space.modules.list.nr = 0;
	add_mapped_modules(m, &snapshot->space);
	vec__for_each(sender, &snapshot->senders) {
		sender->space.modules.list.nr = 0;
		add_mapped_modules(m, &sender->space);
	}
	/* Those since unloaded, and those whose mappings were shed. */
	vec__for_each(loaded, &m->process->history->modules) {
		if (loaded->removed ||
		    (!walked && !space__vma_at(&snapshot->space, loaded->map.start)))
			add_remembered_module(m, loaded);
	}
	want_neighbours(m);
}

static bool is_waiting(const struct module_lister *m)
{
	vec__for_each(binary, &m->pinned) {
		if ((*binary)->is_being_read)
			return true;
	}
	return false;
}

/* The first listing finds out which files are needed, and is good if all have been read. */
bool module_lister__list(struct module_lister *m)
{
	if (is_waiting(m))
		return false;
	if (!m->has_asked && (m->snapshot->process.flags & PROCESS_MAPS_SKIPPED))
		add_skipped_code(m);
	list(m);
	m->has_asked = true;
	return !is_waiting(m);
}
