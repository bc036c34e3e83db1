/* SPDX-License-Identifier: GPL-2.0-only */
/* File helpers. Those that return an int give 0 or a descriptor, or a negative errno. */
#ifndef SEGVMON_BASE_FILES_H
#define SEGVMON_BASE_FILES_H

#include <sys/stat.h>
#include "base/buffer.h"

int write_all(int fd, const void *data, size_t size);
int copy_stream(int from, int to);
/* Fails with -ENODATA if the file ends first. */
int read_at(int fd, void *data, size_t size, u64 offset);
/* Appends at most @limit bytes of a trusted file, such as one in /proc. */
int read_file(const char *path, size_t limit, struct buffer *to);
/* The first line of such a file, for the caller to free; or NULL. */
char *read_line(const char *path);
/* Where a symbolic link leads, for the caller to free; or NULL. */
char *read_link(int dir, const char *name);

/*
 * Opens a file that an adversary may have named. Anything but a regular file is
 * refused before it is opened, so no FIFO blocks and no device stirs.
 */
int open_regular(const char *path, struct stat *st);
/* The same, with neither ".." nor a symbolic link leading out of the directory @root. */
int open_regular_in(int root, const char *path, struct stat *st);
/* The same, with no symbolic link at all. */
int open_plain_in(int root, const char *path, struct stat *st);

/*
 * A handle is an O_PATH descriptor. It keeps a file, and neither holding nor closing it asks
 * anything of the file system. Nor do these two, so the first may fail with -EAGAIN.
 */
int cached_handle_in(int root, const char *path);
bool stat_cached(int handle, struct statx *st);
/* A handle on what open_regular_in() would find. This one may wait. */
int open_handle_in(int root, const char *path);
/* Opens its file as open_regular() does. */
int open_handle(int handle, struct stat *st);

/* A file with no name in $TMPDIR, or else in @directory. */
int open_temporary(const char *directory);
/* A copy of the vDSO, which every 64-bit process under this kernel has. */
int open_vdso(void);

/* Opens a directory that nobody else can have planted. A @parent that is an error is returned. */
int open_own_directory(int parent, const char *name);
/* The same, but first makes it, private, if it is not there. */
int make_own_directory(int parent, const char *name);
/* Visits the names in @dir that do not start with a dot. */
void for_each_name(int dir, void (*visit)(int dir, const char *name, void *arg), void *arg);

static inline u64 stat__mtime(const struct stat *st)
{
	return st->st_mtim.tv_sec * NSEC_PER_SEC + st->st_mtim.tv_nsec;
}

static inline bool stat__same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Lifts the limit on open files as far as it goes, and returns it. */
u64 raise_file_limit(void);

#endif
