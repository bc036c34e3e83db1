/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads an address space without its lock. bpf_find_vma() works once a hook and
 * not at all under the mmap lock, so this descends the maple tree itself. Each
 * lookup starts from the root: a racing change can spoil one answer, no more.
 */
#ifndef SEGVMON_VMA_BPF_H
#define SEGVMON_VMA_BPF_H

#include "x86.bpf.h"

#define MAPLE_MAX_HEIGHT     8
#define MAPLE_PIVOTS	     15
#define MAPLE_GAP_PIVOTS     9 /* in a node that also tracks gaps */
#define MAPLE_NODE_MASK	     255ULL
#define maple_type_of(entry) ((entry) >> 3 & 15)
#define NAME_BYTES	     256
#define PATH_END	     4096 /* the last offset in scratch.bytes at which a name may start */
#define MAX_PATH_STEPS	     128

static __always_inline u64 node_word(const struct scratch *s, const u64 *node, u64 i)
{
	return HAS_DIRECT_LOADS ? word_at(node + i) : s->node[i & 31];
}

/* Returns the slot of a node that @address is in, and lowers s->vma_last to its pivot. -1 if stale.
 */
__noinline u64 maple_pick(struct scratch *s, u64 entry, u64 address)
{
	u64 i, nr_pivots = maple_type_of(entry) == maple_arange_64 ? MAPLE_GAP_PIVOTS :
								     MAPLE_PIVOTS;
	const u64 *node = (void *)(entry & ~MAPLE_NODE_MASK);

	if (!s)
		return -1ULL;
	if (!HAS_DIRECT_LOADS)
		bpf_probe_read_kernel(s->node, sizeof(s->node), node);
	/* A node that has been replaced is its own parent; one that cannot be read has none. */
	entry = node_word(s, node, 0);
	if (!entry || (entry & ~MAPLE_NODE_MASK) == (u64)node)
		return -1ULL;
	for (i = 0; i < MAPLE_PIVOTS; i++) {
		u64 pivot = node_word(s, node, 1 + i);

		if (i >= nr_pivots || (i && !pivot))
			break;
		if (pivot >= address) {
			s->vma_last = pivot;
			break;
		}
	}
	return node_word(s, node, 1 + nr_pivots + i);
}

/* Sets s->vma to the mapping at @address, or 0, and s->vma_last to the end of it or of the gap. */
__noinline int find_vma(struct scratch *s, u64 mm_address, u64 address)
{
	struct mm_struct *mm = (void *)mm_address;
	u64 entry = read_word(mm, mm_mt.ma_root);

	if (!s)
		return -1;
	s->vma = 0;
	s->vma_last = -1ULL;
	for (int height = 0; height < MAPLE_MAX_HEIGHT; height++) {
		u64 type = maple_type_of(entry);

		entry = maple_pick(s, entry, address);
		if (entry == -1ULL)
			return -1;
		if (type == maple_leaf_64) {
			s->vma = entry > PAGE_BYTES ? entry : 0;
			return 0;
		}
	}
	return -1;
}

static __always_inline u64 inode_mtime(struct inode *inode)
{
	struct inode___6_11 *split = (void *)inode;
	struct inode___6_7 *hidden = (void *)inode;

	if (bpf_core_field_exists(split->i_mtime_sec))
		return BPF_CORE_READ(split, i_mtime_sec) * NSEC_PER_SEC +
		       BPF_CORE_READ(split, i_mtime_nsec);
	if (bpf_core_field_exists(hidden->__i_mtime))
		return BPF_CORE_READ(hidden, __i_mtime.tv_sec) * NSEC_PER_SEC +
		       BPF_CORE_READ(hidden, __i_mtime.tv_nsec);
	return BPF_CORE_READ(inode, i_mtime.tv_sec) * NSEC_PER_SEC +
	       BPF_CORE_READ(inode, i_mtime.tv_nsec);
}

/* Overlayfs maps the file of a layer, and since 6.7 keeps the user's path behind it. */
static __always_inline struct path *user_path(struct file *file)
{
	struct path *behind = (void *)file + bpf_core_type_size(struct file);

	if (BPF_CORE_READ(behind, dentry, d_sb, s_magic) == OVERLAYFS_SUPER_MAGIC)
		return behind;
	return &file->f_path;
}

/* Fills in the range, protection and kind of s->vma: all that is cheap. */
__noinline int glance_at_vma(struct scratch *s)
{
	struct vm_area_struct *vma;
	u64 flags;

	if (!s)
		return -1;
	vma = (void *)s->vma;
	flags = read_word(vma, vm_flags);
	s->file = read_word(vma, vm_file);
	s->mapping.start = read_word(vma, vm_start);
	s->mapping.end = read_word(vma, vm_end);
	s->mapping.flags = flags & VM_PROT;
	if (flags & VM_MAYSHARE)
		s->mapping.flags |= MAPPING_SHARED;
	if (flags & (VM_IO | VM_PFNMAP | VM_UFFD_MISSING | VM_UFFD_WP))
		s->mapping.flags |= MAPPING_SPECIAL;
	if (read_word(vma, anon_vma))
		s->mapping.flags |= MAPPING_WRITTEN;
	if (s->file)
		s->mapping.flags |= MAPPING_FILE;
	return 0;
}

/* Adds the rest to what glance_at_vma() found. */
__noinline int describe_vma(struct scratch *s, u64 mm_address)
{
	struct mm_struct *mm = (void *)mm_address;
	struct vm_area_struct *vma;
	struct inode *inode;
	struct mapping *m;
	struct file *file;
	struct path *path;
	u64 stack;

	if (!s)
		return -1;
	m = &s->mapping;
	vma = (void *)s->vma;
	file = (void *)s->file;
	m->offset = 0;
	m->file = (struct file_id){};
	if (!file) {
		stack = BPF_CORE_READ(mm, start_stack);
		if (m->start <= stack && stack < m->end)
			m->flags |= MAPPING_STACK;
		else if (m->start == (u64)BPF_CORE_READ(mm, context.vdso))
			m->flags |= MAPPING_VDSO;
		else if (m->start < BPF_CORE_READ(mm, brk) && m->end > BPF_CORE_READ(mm, start_brk))
			m->flags |= MAPPING_HEAP;
		return 0;
	}
	inode = BPF_CORE_READ(file, f_inode);
	m->offset = BPF_CORE_READ(vma, vm_pgoff) * PAGE_BYTES;
	m->file.ino = BPF_CORE_READ(inode, i_ino);
	m->file.size = BPF_CORE_READ(inode, i_size);
	m->file.mtime = inode_mtime(inode);
	m->file.dev = BPF_CORE_READ(inode, i_sb, s_dev);
	m->file.fs_magic = BPF_CORE_READ(inode, i_sb, s_magic);
	if (!BPF_CORE_READ(inode, i_nlink))
		m->flags |= MAPPING_DELETED;
	path = user_path(file);
	if (BPF_CORE_READ(path, dentry) == BPF_CORE_READ(mm, exe_file, f_path.dentry))
		m->flags |= MAPPING_EXE;
	return 0;
}

static __always_inline long append_name(struct scratch *s, const void *name)
{
	u64 end = s->path.end;
	long len;

	opaque(end);
	if (end > PATH_END)
		return 1;
	len = bpf_probe_read_kernel_str(s->bytes + end, NAME_BYTES, name);
	if (len <= 0)
		return 1;
	s->path.end = end + len;
	return 0;
}

static __always_inline u64 mount_of(struct vfsmount *mnt)
{
	return (u64)mnt - bpf_core_field_offset(struct mount, mnt);
}

static long path_step(u32 i, struct loop *loop)
{
	struct scratch *s = loop->s;
	struct dentry *dentry = (void *)s->path.dentry, *parent;
	struct mount *mount = (void *)s->path.mount, *above;

	s->path.done = 1;
	if (s->path.dentry == s->path.root_dentry && s->path.mount == s->path.root_mount)
		return 1;
	if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
		above = BPF_CORE_READ(mount, mnt_parent);
		if (above == mount)
			return 1;
		s->path.dentry = (u64)BPF_CORE_READ(mount, mnt_mountpoint);
		s->path.mount = (u64)above;
		s->path.done = 0;
		return 0;
	}
	parent = BPF_CORE_READ(dentry, d_parent);
	s->path.dentry = (u64)parent;
	s->path.done = 0;
	if (append_name(s, BPF_CORE_READ(dentry, d_name.name)))
		return 1;
	/* A memfd or a System V segment is its own parent. */
	s->path.done = parent == dentry;
	return s->path.done ? 1 : 0;
}

/* Writes s->file's path, as seen from @fs_address's root, at @offset. Returns where it ends. */
__noinline u32 write_path(struct scratch *s, u64 fs_address, u32 offset)
{
	struct fs_struct *fs = (void *)fs_address;
	struct loop loop = { .s = s };
	struct path *path;

	if (!s)
		return 0;
	path = user_path((void *)s->file);
	s->path.dentry = (u64)BPF_CORE_READ(path, dentry);
	s->path.mount = mount_of(BPF_CORE_READ(path, mnt));
	s->path.root_dentry = (u64)BPF_CORE_READ(fs, root.dentry);
	s->path.root_mount = mount_of(BPF_CORE_READ(fs, root.mnt));
	s->path.end = offset;
	bpf_loop(MAX_PATH_STEPS, path_step, &loop, 0);
	if (!s->path.done)
		s->mapping.flags |= MAPPING_PATH_CUT;
	return s->path.end;
}

static __always_inline u64 current_mm(void)
{
	return read_word(bpf_get_current_task_btf(), mm);
}

/*
 * Moves the walk to its next mapping and glances at it.
 * Returns 1 with one, 0 after a gap, and -1 at the end.
 */
__noinline int walk_step(struct scratch *s)
{
	if (!s || s->walk.at >= s->walk.end)
		return -1;
	/* The caller's loop limit ends the retries. */
	if (find_vma(s, current_mm(), s->walk.at) || s->vma_last < s->walk.at)
		return 0;
	s->walk.at = s->vma_last == -1ULL ? -1ULL : s->vma_last + 1;
	if (!s->vma)
		return 0;
	glance_at_vma(s);
	return 1;
}

#endif
