// SPDX-License-Identifier: GPL-2.0-only
#include "capture/carried-library.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <zlib.h>

#include "base/files.h"
#include "base/log.h"
#include "base/standalone.h"
#include "base/text.h"
#include "heap_shim/log.h"

#define LIBRARY_SIZE ((size_t)(carried_library_end - carried_library))

/* Whether only we and root can rename what is ours in @directory, or anywhere above it. */
static bool is_safe(const char *directory)
{
	char *path __free = xasprintf("%s/", directory), *slash;
	struct stat st;

	while ((slash = strrchr(path, '/'))) {
		*slash = '\0';
		if (lstat(*path ? path : "/", &st) || (st.st_uid && st.st_uid != geteuid()) ||
		    ((st.st_mode & (S_IWGRP | S_IWOTH)) && !(st.st_mode & S_ISVTX)))
			return false;
	}
	return true;
}

bool carried_library__is_at(const char *path)
{
	struct buffer found __buffer = {};

	return !read_file(path, LIBRARY_SIZE + 1, &found) && found.size == LIBRARY_SIZE &&
	       !memcmp(found.data, carried_library, found.size);
}

/* By a rename, for another recorder's command may be loading it just now. */
static int replace(const char *path)
{
	char *temporary __free = xasprintf("%s.XXXXXX", path);
	int fd __close = mkostemp(temporary, O_CLOEXEC);
	int err = fd < 0 ? -errno : write_all(fd, carried_library, LIBRARY_SIZE);

	if (!err && (fchmod(fd, 0644) || rename(temporary, path)))
		err = -errno;
	if (err && fd >= 0)
		unlink(temporary);
	return err;
}

/* Anyone may read it, since a command may change its user. */
static int unpack(const char *directory, const char *path)
{
	int fd __close = make_own_directory(AT_FDCWD, directory);
	struct statvfs fs;

	if (fd < 0)
		return fd;
	if (fstatvfs(fd, &fs) || (fs.f_flag & ST_NOEXEC)) {
		rmdir(directory);
		return -ENOEXEC;
	}
	if (carried_library__is_at(path))
		return 0;
	return fchmod(fd, 0755) ? -errno : replace(path);
}

char *carried_library__unpack(const char *place)
{
	char *parent __free = realpath(place, NULL), *directory __free = NULL, *path;
	int err;

	if (!parent || strpbrk(parent, ": ") || !is_safe(parent))
		return NULL;
	directory = xasprintf("%s/segvmon-heap-%u-%08lx", parent, geteuid(),
			      crc32_z(0, carried_library, LIBRARY_SIZE));
	path = xasprintf("%s/" SHIM_LIBRARY, directory);
	err = unpack(directory, path);
	if (!err)
		return path;
	say_verbose("cannot preload from %s: %s", directory, strerror(-err));
	free(path);
	return NULL;
}
