/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the paths of files and cgroups: their components, last first, each ending in NUL. */
#ifndef SEGVMON_PATHS_BPF_H
#define SEGVMON_PATHS_BPF_H

#include "tasks.bpf.h"

#define NAME_BYTES	256
#define PATH_END	4096 /* the last offset in an outbox at which a name may start */
#define MAX_PATH_STEPS	128
#define MAX_HIERARCHIES 16 /* of cgroups */

/* Goes up a tree of names. */
struct path_walk {
	u64 node; /* a dentry, or a cgroup's kernfs_node */
	u64 mount, root_dentry, root_mount;
	u32 end; /* in the outbox's bytes, of what has been written */
	u32 done; /* it has reached the root */
};

struct path_loop {
	struct outbox *out;
	struct path_walk *path;
};

/* Overlayfs maps the file of a layer, and since 6.7 keeps the user's path behind it. */
static __always_inline struct path *user_path(struct file *file)
{
	struct path *behind = (void *)file + bpf_core_type_size(struct file);
	struct super_block *sb = read_pointer(read_pointer(behind, dentry), d_sb);

	if (read_word(sb, s_magic) == OVERLAYFS_SUPER_MAGIC)
		return behind;
	return &file->f_path;
}

/* Returns 1 if the name cannot be read or has no room, which ends a bpf_loop(). */
static __always_inline long append_name(struct outbox *out, struct path_walk *path,
					const void *name)
{
	u64 end = path->end;
	long len;

	opaque(end);
	if (end > PATH_END)
		return 1;
	len = bpf_probe_read_kernel_str(out->bytes + end, NAME_BYTES, name);
	if (len <= 0)
		return 1;
	path->end = end + len;
	return 0;
}

static __always_inline u64 mount_of(struct vfsmount *mnt)
{
	return (u64)mnt - bpf_core_field_offset(struct mount, mnt);
}

static long path_step(u32 i, struct path_loop *loop)
{
	struct path_walk *path = loop->path;
	struct dentry *dentry = (void *)path->node, *parent;
	struct mount *mount = (void *)path->mount, *above;

	path->done = 1;
	if (path->node == path->root_dentry && path->mount == path->root_mount)
		return 1;
	if (dentry == read_pointer(mount, mnt.mnt_root)) {
		above = read_pointer(mount, mnt_parent);
		if (above == mount)
			return 1;
		path->node = read_word(mount, mnt_mountpoint);
		path->mount = (u64)above;
		path->done = 0;
		return 0;
	}
	parent = read_pointer(dentry, d_parent);
	path->node = (u64)parent;
	path->done = 0;
	if (append_name(loop->out, path, read_pointer(dentry, d_name.name)))
		return 1;
	/* A memfd or a System V segment is its own parent. */
	path->done = parent == dentry;
	return stop_if(path->done);
}

/* Writes a struct path, as a task sees it, at @offset of out->bytes. Returns where it ends. */
__noinline u32 write_path(struct outbox *out, u32 offset, struct path_walk *path, u64 path_address,
			  u64 task_address)
{
	struct task_struct *task = (void *)task_address;
	struct path_loop loop = { out, path };
	struct fs_struct *fs;
	struct path *from = (void *)path_address;

	if (!out || !path)
		return 0;
	fs = read_pointer(task, fs);
	path->node = read_word(from, dentry);
	path->mount = mount_of(read_pointer(from, mnt));
	path->root_dentry = read_word(fs, root.dentry);
	path->root_mount = mount_of(read_pointer(fs, root.mnt));
	path->end = offset;
	bpf_loop(MAX_PATH_STEPS, path_step, &loop, 0);
	return path->end;
}

static long cgroup_step(u32 i, struct path_loop *loop)
{
	struct kernfs_node *node = (void *)loop->path->node, *parent;
	struct kernfs_node___6_15 *renamed = (void *)node;

	if (bpf_core_field_exists(renamed->__parent))
		parent = BPF_CORE_READ(renamed, __parent);
	else
		parent = BPF_CORE_READ(node, parent);
	loop->path->node = (u64)parent;
	return parent ? append_name(loop->out, loop->path, BPF_CORE_READ(node, name)) : 1;
}

/* The current task's cgroup in hierarchy @nr, where 0 is that of v2; or NULL. */
__noinline u64 cgroup_in_hierarchy(u32 nr)
{
	struct css_set *set = read_pointer((struct task_struct *)bpf_get_current_task(), cgroups);
	struct list_head *head = &set->cgrp_links, *node = head;
	struct cgrp_cset_link *link;

	if (!nr)
		return read_word(set, dfl_cgrp);
	for (u32 i = 0; i < MAX_HIERARCHIES && i < nr; i++) {
		node = read_pointer(node, next);
		if (node == head)
			return 0;
	}
	link = (void *)node - bpf_core_field_offset(struct cgrp_cset_link, cgrp_link);
	return read_word(link, cgrp) == read_word(set, dfl_cgrp) ? 0 : read_word(link, cgrp);
}

/* Writes that cgroup as out->payload. Returns its size, which for the root is 0. */
__noinline int write_cgroup(struct outbox *out, struct path_walk *path, u32 nr)
{
	struct path_loop loop = { out, path };
	struct cgroup *cgroup;

	if (!out || !path)
		return 0;
	cgroup = (void *)cgroup_in_hierarchy(nr);
	if (!cgroup)
		return 0;
	path->node = read_word(cgroup, kn);
	path->end = sizeof(out->section);
	bpf_loop(MAX_CGROUP_DEPTH, cgroup_step, &loop, 0);
	return (int)(path->end - sizeof(out->section));
}

#endif
