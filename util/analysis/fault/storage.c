// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/storage.h"

#include "analysis/fault/facts.h"
#include "code/slice/naming.h"
#include "runtimes/frames.h"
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

static void find_local(struct storage *storage, const struct facts *f, const struct frame *frame,
		       u64 address)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) =
		frame__is_runtime(frame) ? NULL : sliced_frame__new(&f->view, f->stack, frame);
	struct naming n;

	if (!m)
		return;
	if (naming__init(&n, m)) {
		bindings__for_each(binding, slice__bindings(m->slice, n.locals, m->point)) {
			struct storage its = { STORAGE_STACK, .name = binding->local->name,
					       .thread = f->thread };

			if (!binding->in_memory || binding->size ||
			    sum__base(&binding->sum) != m->slice->cfa ||
			    !locals__encloses(n.locals, binding->local->scope, n.scope))
				continue;
			its.size = type__size(binding->local->type);
			its.start = sliced_frame__evaluate(m, &binding->sum, ROOT_BLOCK).value;
			if (storage__contains(&its, address) && its.size > storage->size)
				*storage = its;
		}
	}
	naming__exit(&n);
}

static struct storage find_on_stack(const struct facts *f, const struct thread *thread, u64 address)
{
	struct storage storage = { STORAGE_STACK, .thread = thread };
	const struct frame *owner = facts__frame_at(f, address);

	if (thread == f->thread && owner)
		find_local(&storage, f, owner, address);
	return storage;
}

static bool has_address(const struct view *view, const struct module *module, u64 address,
			struct placed_image *placed)
{
	return symbols__place(view->symbols, module, placed) &&
	       address - placed->bias >= image__layout(placed->image)->start &&
	       address - placed->bias < image__layout(placed->image)->end;
}

/* Constants may lie before its code. Zeroed data follows it, and is in no file. */
const struct module *storage__module_at(const struct view *view, u64 address,
					struct placed_image *placed)
{
	const struct vma *vma = space__vma_at(view->space, address);
	const struct module *below = NULL;

	vec__for_each(module, &view->space->modules.list) {
		if (module->info.removed && module->info.removed <= view->tai)
			continue;
		if (vma__allows(vma, MAPPING_FILE) &&
		    file_id__same_inode(&module->info.file, &vma->file) &&
		    has_address(view, module, address, placed))
			return module;
		if (address - module->info.start < GiB &&
		    (!below || module->info.start > below->info.start))
			below = module;
	}
	return has_address(view, below, address, placed) ? below : NULL;
}

static bool find_global(struct storage *storage, const struct facts *f, u64 address)
{
	struct placed_image placed;
	const struct module *module = storage__module_at(&f->view, address, &placed);
	struct image_symbol symbol;

	if (!module)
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
			return find_on_stack(f, thread, address);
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
