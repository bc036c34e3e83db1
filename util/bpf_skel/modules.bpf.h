/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the recorder of executable file mappings, so that it can hold on to the files. */
#ifndef SEGVMON_MODULES_BPF_H
#define SEGVMON_MODULES_BPF_H

#include "scratch.bpf.h"

#define MAX_MODULE_STEPS 256
/* Less than the time for which the recorder keeps an unused file open. */
#define DOORBELL_PERIOD (NSEC_PER_SEC / 2)

/* When the reader last had reason to open or keep a file. A collision costs a needless wake-up. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1024);
	__type(key, u32);
	__type(value, u64[2]);
} seen_files SEC(".maps");

/* Writes a task's mapping as out->module, going away at @removed unless 0. Returns the size. */
__noinline u32 write_module(struct outbox *out, struct path_walk *path, struct vma_view *view,
			    u64 task_address, u64 removed)
{
	u32 size;

	if (!out || !path || !view)
		return 0;
	size = write_path(out, sizeof(out->module), path, (u64)user_path((void *)view->file),
			  task_address);
	out->module.root = path->root_mount ^ path->root_dentry << 16;
	out->module.removed = removed;
	out->module.local_pid = local_pid((void *)task_address);
	out->module.old = 0;
	out->module.mapping = view->mapping;
	if (!path->done)
		out->module.mapping.flags |= MAPPING_PATH_CUT;
	return size;
}

__noinline int is_new_file(struct module_sample *module, u64 now)
{
	u64 hash, *seen;
	bool is_new;
	u32 slot;

	if (!module)
		return 0;
	hash = (module->mapping.file.ino ^ module->mapping.file.mtime ^ module->root) *
	       GOLDEN_RATIO;
	slot = hash >> 54;
	seen = bpf_map_lookup_elem(&seen_files, &slot);
	if (!seen)
		return 0;
	is_new = seen[0] != hash || now - seen[1] >= DOORBELL_PERIOD;
	/* Each sample makes the recorder keep the file for longer, if it has it. */
	if (is_new || !shared.files_are_missing) {
		seen[0] = hash;
		seen[1] = now;
	}
	return is_new;
}

/* A short-lived process may be gone in a millisecond, and its file with it: hence the hurry. */
static __always_inline void push_module(void *ctx, struct outbox *out, struct path_walk *path,
					struct vma_view *view, u64 removed)
{
	sample_address(&out->sample, bpf_get_current_task_btf());
	push_outbox(ctx, out, SAMPLE_MODULE,
		    write_module(out, path, view, bpf_get_current_task(), removed));
	if (is_new_file(&out->module, out->sample.tai))
		ring_doorbell(ctx);
}

struct module_loop {
	void *ctx;
	struct outbox *out;
	struct walk *walk;
	struct path_walk *path;
	u64 start, removed;
};

static long module_step(u32 i, struct module_loop *loop)
{
	struct vma_view *view = &loop->walk->found;
	int found = walk_step(loop->walk);

	if (found < 0)
		return 1;
	/* Only those that begin in the range go away: the loader trims the ends of others. */
	if (found && is_module(&view->mapping) && view->mapping.start >= loop->start) {
		walk_take(loop->walk);
		push_module(loop->ctx, loop->out, loop->path, view, loop->removed);
	}
	return 0;
}

/* Pushes the modules that @walk finds, as going away at @removed unless 0. Returns how many. */
static __always_inline u32 push_modules(void *ctx, struct outbox *out, struct walk *walk,
					struct path_walk *path, u64 removed)
{
	struct module_loop loop = { ctx, out, walk, path, removed ? walk->at : 0, removed };

	bpf_loop(MAX_MODULE_STEPS, module_step, &loop, 0);
	return walk->nr_taken;
}

/* Read once at the start, for the modules of the targets that are already running. */
SEC("iter/task_vma")
int survey_modules(struct bpf_iter__task_vma *ctx)
{
	struct scratch *s __scratch = scratch_claim(SCRATCH_SURVEY);
	struct vm_area_struct *vma = ctx->vma;
	struct task_struct *task = ctx->task;
	struct vma_view *view;
	struct outbox *out;
	u64 size;

	if (!s || !task || !vma || !(vma->vm_flags & VM_EXEC) || !vma->vm_file)
		return 0;
	/* The iterator skips the other threads, and its task's pointers are not trusted. */
	if (!is_target_in(task, task))
		return 0;
	view = &s->walk.found;
	out = &s->out;
	glance_at_vma(view, address_of(vma));
	describe_vma(view, (u64)BPF_CORE_READ(task, mm));
	size = write_module(out, &s->path, view, address_of(task), 0);
	opaque(size);
	if (size > sizeof(out->bytes))
		return 0;
	sample_address(&out->sample, task);
	out->sample.tai = bpf_ktime_get_tai_ns();
	out->sample.type = SAMPLE_MODULE;
	out->sample.size = size;
	out->module.old = 1;
	bpf_seq_write(ctx->meta->seq, &out->sample, sizeof(out->sample) + size);
	return 0;
}

#endif
