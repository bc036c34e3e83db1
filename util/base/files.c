// SPDX-License-Identifier: GPL-2.0-only
#include "base/files.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <elf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include "base/text.h"

int write_all(int fd, const void *data, size_t size)
{
	while (size) {
		ssize_t done = write(fd, data, size);

		if (done < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (done < 0 && errno != EINTR)
			return -errno;
		if (done > 0) {
			data = (const u8 *)data + done;
			size -= done;
		}
	}
	return 0;
}

int copy_stream(int from, int to)
{
	u8 *chunk __free = xzalloc(MiB);
	ssize_t got;
	int err = 0;

	while (!err && (got = TEMP_FAILURE_RETRY(read(from, chunk, MiB))))
		err = got < 0 ? -errno : write_all(to, chunk, got);
	return err;
}

int read_at(int fd, void *data, size_t size, u64 offset)
{
	while (size) {
		ssize_t done = TEMP_FAILURE_RETRY(pread(fd, data, size, (off_t)offset));

		if (done <= 0)
			return done ? -errno : -ENODATA;
		data = (u8 *)data + done;
		size -= done;
		offset += done;
	}
	return 0;
}

int read_file(const char *path, size_t limit, struct buffer *to)
{
	int fd __close = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	while (limit) {
		size_t chunk = min(limit, 4 * KiB);
		ssize_t done = TEMP_FAILURE_RETRY(read(fd, buffer__reserve(to, chunk), chunk));

		if (done <= 0)
			return done ? -errno : 0;
		to->size += done;
		limit -= done;
	}
	return 0;
}

char *read_line(const char *path)
{
	struct buffer text __buffer = {};
	const char *line;

	if (read_file(path, 4 * KiB, &text))
		return NULL;
	line = buffer__string(&text);
	return xstrndup(line, strcspn(line, "\n"));
}

char *read_link(int dir, const char *name)
{
	char target[PATH_MAX] = "";

	return readlinkat(dir, name, target, sizeof(target) - 1) > 0 ? xstrdup(target) : NULL;
}

/* O_NONBLOCK: a lease must not stall us. */
int open_handle(int handle, struct stat *st)
{
	int fd;

	if (fstat(handle, st))
		return -errno;
	if (!S_ISREG(st->st_mode))
		return -EINVAL;
	fd = open(textf("/proc/self/fd/%d", handle).s, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return fd < 0 ? -errno : fd;
}

static int open_as(int root, const char *path, u64 flags, u64 resolve)
{
	struct open_how how = { .flags = flags | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT | resolve };

	return root == AT_FDCWD && !resolve ?
		       open(path, (int)how.flags) :
		       (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
}

static int open_if_regular(int root, const char *path, u64 resolve, struct stat *st)
{
	int handle __close = open_as(root, path, O_PATH, resolve);
	int fd __close = handle < 0 ? -errno : open_handle(handle, st);
	struct stat again;

	if (handle < 0 || fd != -ENOENT)
		return take_fd(&fd);
	/* There is no /proc, as in a bare chroot, so only the name leads to the file. */
	fd = open_as(root, path, O_RDONLY | O_NONBLOCK | O_NOCTTY, resolve);
	if (fd < 0 || fstat(fd, &again))
		return -errno;
	return stat__same_inode(&again, st) ? take_fd(&fd) : -ESTALE;
}

int open_regular(const char *path, struct stat *st)
{
	return open_if_regular(AT_FDCWD, path, 0, st);
}

int cached_handle_in(int root, const char *path)
{
	int handle = open_as(root, path, O_PATH, RESOLVE_NO_MAGICLINKS | RESOLVE_CACHED);

	return handle < 0 ? -errno : handle;
}

int open_handle_in(int root, const char *path)
{
	int handle = open_as(root, path, O_PATH, RESOLVE_NO_MAGICLINKS);

	return handle < 0 ? -errno : handle;
}

bool stat_cached(int handle, struct statx *st)
{
	return !statx(handle, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_BASIC_STATS, st);
}

int open_regular_in(int root, const char *path, struct stat *st)
{
	return open_if_regular(root, path, RESOLVE_NO_MAGICLINKS, st);
}

int open_plain_in(int root, const char *path, struct stat *st)
{
	return open_if_regular(root, path, RESOLVE_NO_SYMLINKS, st);
}

int open_vdso(void)
{
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd __close = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd < 0)
		return -ENOENT;
	return write_all(fd, image, image->e_shoff + (u64)image->e_shnum * image->e_shentsize) ?:
		       take_fd(&fd);
}

int open_temporary(const char *directory)
{
	char *path __free = xasprintf("%s/segvmon.XXXXXX", getenv("TMPDIR") ?: directory);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		return -errno;
	unlink(path);
	return fd;
}

int open_own_directory(int parent, const char *name)
{
	int fd __close = -1;
	struct stat st;

	if (parent < 0 && parent != AT_FDCWD)
		return parent;
	fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &st))
		return -errno;
	return st.st_uid == geteuid() ? take_fd(&fd) : -EPERM;
}

int make_own_directory(int parent, const char *name)
{
	if (parent < 0 && parent != AT_FDCWD)
		return parent;
	if (mkdirat(parent, name, 0700) && errno != EEXIST)
		return -errno;
	return open_own_directory(parent, name);
}

void for_each_name(int dir, void (*visit)(int dir, const char *name, void *arg), void *arg)
{
	int fd __close = openat(dir, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *stream = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *found;

	if (!stream)
		return;
	take_fd(&fd);
	while ((found = readdir(stream))) {
		if (found->d_name[0] != '.')
			visit(dir, found->d_name, arg);
	}
	closedir(stream);
}

u64 raise_file_limit(void)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_cur;
}
