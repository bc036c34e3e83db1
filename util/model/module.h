/* SPDX-License-Identifier: GPL-2.0-only */
/* An executable mapping of a file, and what identifies that file for good. */
#ifndef SEGVMON_MODEL_MODULE_H
#define SEGVMON_MODEL_MODULE_H

#include "base/build-id.h"
#include "base/files.h"
#include "base/vec.h"
#include "model/codes.h"

#define MODULE_HEAD (4 * KiB)

enum module_flag {
	MODULE_EXE = 1 << 0,
	MODULE_VDSO = 1 << 1,
	MODULE_UNREAD = 1 << 2, /* the recorder could not open the file */
	MODULE_READ_LATE = 1 << 3, /* it had been rewritten by then: the build id is the new one */
	MODULE_REPLACED = 1 << 4, /* at the crash, the file held another build */
	MODULE_MOVED = 1 << 5, /* a copy of its code had been mapped in its place */
};

struct module_info {
	u64 start, end, offset;
	u64 loaded; /* 0 if unknown */
	u64 removed; /* 0 if it is still mapped */
	struct file_id file; /* when it was loaded, or first seen */
	struct build_id build_id;
	u32 owner;
	u32 flags;
	u32 head_crc; /* in place of a build id and a size, that of its first page; or 0 */
};

struct module {
	struct module_info info;
	const char *path;
};

/* A module's file, as the recorder holds it. */
struct held_file {
	int handle; /* -1 if it was let go and cannot be had again */
	struct file_id current; /* as it was when last known to hold the module's build */
};

struct modules {
	VEC(struct module) list;
};

static inline bool file_id__same_inode(const struct file_id *a, const struct file_id *b)
{
	return a->dev == b->dev && a->ino == b->ino;
}

static inline bool file_id__equal(const struct file_id *a, const struct file_id *b)
{
	return file_id__same_inode(a, b) && a->size == b->size && a->mtime == b->mtime;
}

/* Whether nothing has been written to the file since. The vDSO's has no inode, and no time. */
static inline bool file_id__is_current(const struct file_id *file, const struct stat *st)
{
	return !file->ino || ((u64)st->st_size == file->size && stat__mtime(st) == file->mtime);
}

static inline bool module__contains(const struct module *module, u64 address)
{
	return address >= module->info.start && address < module->info.end;
}

/* Equal for modules of the very same file, wherever it is mapped. Never 0. */
u64 module__identity(const struct module *module);
/* The program, or NULL. */
const struct module *modules__find_exe(const struct modules *modules);
/* The module that was at @address at time @tai, or NULL. */
const struct module *modules__find(const struct modules *modules, u64 address, u64 tai);

/*
 * The directory, under the cache's, for this very file. Anyone can forge a build
 * id, so the name also has the owner and the inode. For the caller to free.
 */
char *module__cache_entry(const struct module_info *info);
#define CACHE_SUBDIR "segvmon"

#endif
