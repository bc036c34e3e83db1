/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the recorder of executable file mappings, so that it can hold on to the files. */
#ifndef SEGVMON_MODULES_BPF_H
#define SEGVMON_MODULES_BPF_H

#include "tasks.bpf.h"
#include "vma.bpf.h"

#define MAX_MODULE_STEPS 256
/* Less than the time for which the recorder keeps an unused file open. */
#define DOORBELL_PERIOD (NSEC_PER_SEC / 2)

/* When the reader was last woken for a file. A collision costs a needless wake-up. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1024);
	__type(key, u32);
	__type(value, u64[2]);
} seen_files SEC(".maps");

/* Turns the mapping just glanced at into a module sample. Returns its size. */
__noinline u32 write_module(struct scratch *s, u64 task_address)
{
	struct task_struct *task = (void *)task_address;
	u32 size;

	if (!s)
		return 0;
	size = write_path(s, (u64)BPF_CORE_READ(task, fs), sizeof(s->module));
	s->module.root = s->path.root_mount ^ s->path.root_dentry << 16;
	s->module.removed = s->walk.removed;
	s->module.local_pid = local_pid(task);
	s->module.old = 0;
	s->module.mapping = s->mapping;
	return size;
}

__noinline int is_new_file(struct scratch *s)
{
	u64 hash, *seen;
	u32 slot;

	if (!s)
		return 0;
	hash = (s->mapping.file.ino ^ s->mapping.file.mtime ^ s->module.root) * GOLDEN_RATIO;
	slot = hash >> 54;
	seen = bpf_map_lookup_elem(&seen_files, &slot);
	if (!seen || (seen[0] == hash && s->sample.tai - seen[1] < DOORBELL_PERIOD))
		return 0;
	seen[0] = hash;
	seen[1] = s->sample.tai;
	return 1;
}

/* A short-lived process may be gone in a millisecond, and its file with it: hence the hurry. */
static __always_inline void push_module(void *ctx, struct scratch *s)
{
	push_scratch(ctx, s, SAMPLE_MODULE, write_module(s, bpf_get_current_task()));
	if (is_new_file(s))
		ring_doorbell(ctx);
}

static __always_inline bool is_module(const struct mapping *mapping)
{
	return (mapping->flags & (MAPPING_EXEC | MAPPING_FILE)) == (MAPPING_EXEC | MAPPING_FILE);
}

static long module_step(u32 i, struct loop *loop)
{
	struct scratch *s = loop->s;
	int found = walk_step(s);

	if (found < 0)
		return 1;
	/* Only modules that begin in the range: the loader trims the ends of others. */
	if (found && is_module(&s->mapping) && s->mapping.start >= s->walk.previous_end) {
		describe_vma(s, current_mm());
		push_module(loop->ctx, s);
		s->walk.nr_pushed++;
	}
	return 0;
}

/* Pushes the modules in a range, as going away at @removed if that is not 0. Returns how many. */
static __always_inline u32 push_modules(void *ctx, struct scratch *s, u64 start, u64 end,
					u64 removed)
{
	struct loop loop = { ctx, s };

	s->walk.at = s->walk.previous_end = start;
	s->walk.end = end;
	s->walk.removed = removed;
	s->walk.nr_pushed = 0;
	bpf_loop(MAX_MODULE_STEPS, module_step, &loop, 0);
	return s->walk.nr_pushed;
}

/* Read once at the start, for the modules of the targets that are already running. */
SEC("iter/task_vma")
int survey_modules(struct bpf_iter__task_vma *ctx)
{
	struct scratch *s = scratch_get(SCRATCH_SURVEY);
	struct vm_area_struct *vma = ctx->vma;
	struct task_struct *task = ctx->task;
	u64 size;

	if (!s || !task || !vma || !(vma->vm_flags & VM_EXEC) || !vma->vm_file)
		return 0;
	/* The iterator skips the other threads, and its task's pointers are not trusted. */
	if (!is_target_in(task, task))
		return 0;
	s->vma = address_of(vma);
	s->walk.removed = 0;
	glance_at_vma(s);
	describe_vma(s, (u64)BPF_CORE_READ(task, mm));
	size = write_module(s, address_of(task));
	opaque(size);
	if (size > sizeof(s->bytes))
		return 0;
	sample_address(&s->sample, task);
	s->sample.tai = bpf_ktime_get_tai_ns();
	s->sample.type = SAMPLE_MODULE;
	s->sample.size = size;
	s->module.old = 1;
	bpf_seq_write(ctx->meta->seq, &s->sample, sizeof(s->sample) + size);
	return 0;
}

#endif
