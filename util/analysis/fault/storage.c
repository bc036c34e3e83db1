// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/storage.h"

#include "analysis/fault/facts.h"
#include "runtimes/glibc-chunks.h"

/* A stack that its program has supplied may lie among other data, and has no guard. */
static bool is_stack_of(const struct facts *f, const struct vma *vma, const struct thread *thread)
{
	const struct vma *guard = space__vma_at(f->space, vma->start - 1);

	if (vma->flags & MAPPING_STACK)
		return thread->tid == f->snapshot->process.pid;
	return thread->tid != f->snapshot->process.pid &&
	       vma__contains(vma, thread->thread_pointer) && guard && !vma__is_accessible(guard) &&
	       vma->end - thread->thread_pointer <= 2 * f->page_size;
}

/* Its data follows its code. */
static const struct module *module_below(const struct facts *f, u64 address)
{
	const struct module *found = NULL;

	vec__for_each(module, &f->space->modules.list) {
		bool is_mapped = !module->info.removed || module->info.removed > f->view.tai;

		if (is_mapped && address - module->info.start < GiB &&
		    (!found || module->info.start > found->info.start))
			found = module;
	}
	return found;
}

static bool find_global(struct storage *storage, const struct facts *f, u64 address)
{
	const struct module *module = module_below(f, address);
	struct image_symbol symbol;
	struct placed_image placed;

	if (!symbols__place(f->view.symbols, module, &placed) ||
	    address - placed.bias >= image__layout(placed.image)->end)
		return false;
	*storage = (struct storage){ STORAGE_GLOBAL, .module = module };
	if (image__symbol(placed.image, address - placed.bias, &symbol)) {
		storage->start = address - symbol.offset;
		storage->size = symbol.size;
		storage->name = symbol.name;
	}
	return true;
}

static bool is_of_module(const struct facts *f, const struct vma *vma)
{
	vec__for_each(module, &f->space->modules.list) {
		if (file_id__same_inode(&module->info.file, &vma->file))
			return true;
	}
	return false;
}

static bool is_shared(const struct facts *f, const struct vma *vma)
{
	return (vma->flags & MAPPING_SHARED) ||
	       ((vma->flags & (MAPPING_FILE | MAPPING_WRITTEN)) == MAPPING_FILE &&
		!is_of_module(f, vma));
}

struct storage storage__at(const struct facts *f, u64 address)
{
	const struct vma *vma = space__vma_at(f->space, address);
	struct storage storage = {};
	struct heap_block block;

	if (!vma)
		return storage;
	vec__for_each(thread, &f->snapshot->threads) {
		if (is_stack_of(f, vma, thread))
			return (struct storage){ STORAGE_STACK, .thread = thread };
	}
	if (find_global(&storage, f, address))
		return storage;
	if (is_shared(f, vma))
		return (struct storage){ STORAGE_SHARED };
	block = glibc_heap__block_at(&f->heap.glibc, address);
	if (block.size)
		storage = (struct storage){ STORAGE_BLOCK, block.address, block.size, block.state };
	return storage;
}
