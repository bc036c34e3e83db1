/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads an address space without its lock. bpf_find_vma() works once a hook and
 * not at all under the mmap lock, so this descends the maple tree itself. Each
 * lookup starts from the root: a racing change can spoil one answer, no more.
 */
#ifndef SEGVMON_VMA_BPF_H
#define SEGVMON_VMA_BPF_H

#include "paths.bpf.h"

#define MAPLE_MAX_HEIGHT     8
#define MAPLE_PIVOTS	     15
#define MAPLE_GAP_PIVOTS     9 /* in a node that also tracks gaps */
#define MAPLE_NODE_MASK	     255ULL
#define maple_type_of(entry) ((entry) >> 3 & 15)

/* What is at an address. */
struct lookup {
	u64 vma; /* or 0 in a gap */
	u64 last; /* the last address of the mapping or gap */
	u64 node[32]; /* a copy of the maple node in hand, without HAS_DIRECT_LOADS */
};

struct vma_view {
	u64 vma, file; /* the kernel's addresses */
	struct mapping mapping;
};

/* Goes up through the mappings of the current process. */
struct walk {
	u64 at, end;
	struct vma_view found;
	u64 previous_end, previous_file, previous_flags; /* of the mapping before that */
	u64 nr_taken, last_file_taken; /* kept by walk_take() */
	struct lookup lookup;
};

static __always_inline u64 node_word(const struct lookup *lookup, const u64 *node, u64 i)
{
	return HAS_DIRECT_LOADS ? word_at(node + i) : lookup->node[i & 31];
}

/* Returns the slot that @address is in, or -1 if the node is stale. Lowers lookup->last. */
__noinline u64 maple_pick(struct lookup *lookup, u64 entry, u64 address)
{
	u64 i, nr_pivots = maple_type_of(entry) == maple_arange_64 ? MAPLE_GAP_PIVOTS :
								     MAPLE_PIVOTS;
	const u64 *node = (void *)(entry & ~MAPLE_NODE_MASK);

	if (!lookup)
		return -1ULL;
	if (!HAS_DIRECT_LOADS)
		bpf_probe_read_kernel(lookup->node, sizeof(lookup->node), node);
	/* A node that has been replaced is its own parent; one that cannot be read has none. */
	entry = node_word(lookup, node, 0);
	if (!entry || (entry & ~MAPLE_NODE_MASK) == (u64)node)
		return -1ULL;
	for (i = 0; i < MAPLE_PIVOTS; i++) {
		u64 pivot = node_word(lookup, node, 1 + i);

		if (i >= nr_pivots || (i && !pivot))
			break;
		if (pivot >= address) {
			lookup->last = pivot;
			break;
		}
	}
	return node_word(lookup, node, 1 + nr_pivots + i);
}

/* Returns 0, or -1 if a change to the tree got in the way. */
static __always_inline int descend_to_vma(struct lookup *lookup, u64 mm_address, u64 address)
{
	struct mm_struct *mm = (void *)mm_address;
	u64 entry = read_word(mm, mm_mt.ma_root);

	lookup->vma = 0;
	lookup->last = -1ULL;
	for (int height = 0; height < MAPLE_MAX_HEIGHT; height++) {
		u64 type = maple_type_of(entry);

		entry = maple_pick(lookup, entry, address);
		if (entry == -1ULL)
			return -1;
		if (type == maple_leaf_64) {
			lookup->vma = entry > PIECE_BYTES ? entry : 0;
			return 0;
		}
	}
	return -1;
}

/* The same, for callers that can spare a frame: a chain of calls may have 8. */
__noinline int find_vma(struct lookup *lookup, u64 mm_address, u64 address)
{
	return lookup ? descend_to_vma(lookup, mm_address, address) : -1;
}

static __always_inline u64 inode_mtime(struct inode *inode)
{
	struct inode___6_11 *split = (void *)inode;
	struct inode___6_7 *hidden = (void *)inode;

	if (bpf_core_field_exists(split->i_mtime_sec))
		return read_word(split, i_mtime_sec) * NSEC_PER_SEC + read_u32(split, i_mtime_nsec);
	if (bpf_core_field_exists(hidden->__i_mtime))
		return BPF_CORE_READ(hidden, __i_mtime.tv_sec) * NSEC_PER_SEC +
		       BPF_CORE_READ(hidden, __i_mtime.tv_nsec);
	return BPF_CORE_READ(inode, i_mtime.tv_sec) * NSEC_PER_SEC +
	       BPF_CORE_READ(inode, i_mtime.tv_nsec);
}

/* Fills in the range, protection and kind of a mapping: all that is cheap. */
__noinline int glance_at_vma(struct vma_view *view, u64 vma_address)
{
	struct vm_area_struct *vma = (void *)vma_address;
	u64 flags;

	if (!view)
		return -1;
	view->vma = vma_address;
	flags = read_word(vma, vm_flags);
	view->file = read_word(vma, vm_file);
	view->mapping.start = read_word(vma, vm_start);
	view->mapping.end = read_word(vma, vm_end);
	view->mapping.flags = flags & VM_PROT;
	if (flags & VM_MAYSHARE)
		view->mapping.flags |= MAPPING_SHARED;
	if (flags & (VM_IO | VM_PFNMAP | VM_UFFD_MISSING | VM_UFFD_WP))
		view->mapping.flags |= MAPPING_SPECIAL;
	if (flags & config.vm_maybe_guard)
		view->mapping.flags |= MAPPING_MAY_HAVE_GUARDS;
	if (flags & VM_DONTDUMP)
		view->mapping.flags |= MAPPING_DONT_DUMP;
	if (read_word(vma, anon_vma))
		view->mapping.flags |= MAPPING_WRITTEN;
	if (view->file)
		view->mapping.flags |= MAPPING_FILE;
	return 0;
}

/* Adds the rest to what glance_at_vma() found. */
__noinline int describe_vma(struct vma_view *view, u64 mm_address)
{
	struct mm_struct *mm = (void *)mm_address;
	struct vm_area_struct *vma;
	struct inode *inode;
	struct mapping *m;
	struct file *file;
	struct path *path;
	u64 stack;

	if (!view)
		return -1;
	m = &view->mapping;
	vma = (void *)view->vma;
	file = (void *)view->file;
	m->offset = 0;
	m->file = (struct file_id){};
	if (!file) {
		stack = read_word(mm, start_stack);
		if (m->start <= stack && stack < m->end)
			m->flags |= MAPPING_STACK;
		else if (m->start == read_word(mm, context.vdso))
			m->flags |= MAPPING_VDSO;
		else if (m->start < read_word(mm, brk) && m->end > read_word(mm, start_brk))
			m->flags |= MAPPING_HEAP;
		return 0;
	}
	inode = read_pointer(file, f_inode);
	m->offset = read_word(vma, vm_pgoff) * PAGE_BYTES;
	m->file.ino = read_word(inode, i_ino);
	m->file.size = read_word(inode, i_size);
	m->file.mtime = inode_mtime(inode);
	m->file.dev = read_u32(read_pointer(inode, i_sb), s_dev);
	m->file.fs_magic = read_word(read_pointer(inode, i_sb), s_magic);
	if (!read_u32(inode, i_nlink))
		m->flags |= MAPPING_DELETED;
	path = user_path(file);
	if (read_word(path, dentry) == read_word(read_pointer(mm, exe_file), f_path.dentry))
		m->flags |= MAPPING_EXE;
	return 0;
}

static __always_inline u64 current_mm(void)
{
	return read_word(bpf_get_current_task_btf(), mm);
}

/* Reading a device may act on it, and a program marks its secrets as not to be dumped. */
static __always_inline bool is_hands_off(u64 vm_flags)
{
	return vm_flags & (VM_IO | VM_PFNMAP | VM_DONTDUMP);
}

static __always_inline bool is_module(const struct mapping *mapping)
{
	return (mapping->flags & (MAPPING_EXEC | MAPPING_FILE)) == (MAPPING_EXEC | MAPPING_FILE);
}

static __always_inline void walk_begin(struct walk *walk, u64 start, u64 end)
{
	walk->at = start;
	walk->end = end;
	walk->found.mapping.end = walk->nr_taken = walk->last_file_taken = 0;
}

/*
 * Moves the walk to its next mapping and glances at it.
 * Returns 1 with one, 0 after a gap, and -1 at the end.
 */
__noinline int walk_step(struct walk *walk)
{
	if (!walk || walk->at >= walk->end)
		return -1;
	/* The caller's loop limit ends the retries. */
	if (find_vma(&walk->lookup, current_mm(), walk->at) || walk->lookup.last < walk->at)
		return 0;
	walk->at = walk->lookup.last == -1ULL ? -1ULL : walk->lookup.last + 1;
	if (!walk->lookup.vma)
		return 0;
	walk->previous_end = walk->found.mapping.end;
	walk->previous_file = walk->found.file;
	walk->previous_flags = walk->found.mapping.flags;
	glance_at_vma(&walk->found, walk->lookup.vma);
	return 1;
}

/* Describes in full the mapping just found. Returns whether the last one taken had its file. */
static __always_inline bool walk_take(struct walk *walk)
{
	bool same_file = walk->found.file && walk->found.file == walk->last_file_taken;

	describe_vma(&walk->found, current_mm());
	walk->last_file_taken = walk->found.file;
	walk->nr_taken++;
	return same_file;
}

#endif
