// SPDX-License-Identifier: GPL-2.0-only
#include "code/source-file.h"

#include <fcntl.h>
#include <sys/xattr.h>

#include "base/files.h"
#include "base/text.h"

#define MAX_SOURCE_SIZE (16 * MiB)

/*
 * Whether @uid has the right @other_bit, such as S_IROTH, to @path. Its groups are not
 * known, so it must have that right whether or not it is in the file's group.
 */
static bool may_use(const char *path, u32 uid, mode_t other_bit)
{
	mode_t owner_bit = other_bit << 6, group_bit = other_bit << 3;
	struct stat st;

	if (stat(path, &st))
		return false;
	if (st.st_uid == uid)
		return st.st_mode & owner_bit;
	/* An access list can shut out anyone. */
	return (st.st_mode & group_bit) && (st.st_mode & other_bit) &&
	       getxattr(path, "system.posix_acl_access", NULL, 0) <= 0;
}

/* The directories in the first @trusted bytes of @path are the reader's own choice. */
static bool may_reach(char *path, size_t trusted, u32 uid)
{
	bool may = true;

	for (char *slash = path + trusted; may && *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		may = may_use(path, uid, S_IXOTH);
		*slash = '/';
	}
	return may;
}

/* Judged by where the open file really is, so that no link or ".." leads around a directory. */
static bool could_open(int fd, const char *root, u32 uid)
{
	char *real_root __free = root ? realpath(root, NULL) : xstrdup("");
	struct text link = textf("/proc/self/fd/%d", fd);
	char *path __free = read_link(AT_FDCWD, link.s);

	if (!real_root || !path || !starts_with(path, real_root))
		return false;
	/* Root can open anything, but a program of root's is no reason to print its secrets. */
	if (!uid)
		return may_use(link.s, ~0U, S_IROTH);
	return may_reach(path, strlen(real_root), uid) && may_use(link.s, uid, S_IROTH);
}

static bool may_be_source_of(const struct stat *st, const struct module_info *binary)
{
	return st->st_size > 0 && (u64)st->st_size <= MAX_SOURCE_SIZE &&
	       stat__mtime(st) <= binary->file.mtime;
}

int source_file__open(const char *symfs, const char *path, const struct module_info *binary)
{
	int root __close = symfs ? open(symfs, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	/* An owner that the recorder never learnt may be anyone. */
	u32 owner = binary->flags & MODULE_UNREAD ? ~0U : binary->owner;
	int fd __close = -1;
	struct stat st;

	if (path[0] != '/' || !strchr(path__base(path), '.'))
		return -1;
	if (root >= 0)
		fd = open_regular_in(root, path, &st);
	if (fd < 0) {
		symfs = NULL;
		fd = open_regular(path, &st);
	}
	if (fd < 0 || !may_be_source_of(&st, binary) || !could_open(fd, symfs, owner))
		return -1;
	return take_fd(&fd);
}
