// SPDX-License-Identifier: GPL-2.0-only
#include "record/helper/crash-log.h"

#include <fcntl.h>

#include "base/files.h"
#include "base/text.h"
#include "record/helper/perf-map.h"
#include "runtimes/written-stack.h"

#define MAX_LOG_BYTES (1 * MiB) /* from the start, where the stack is */
#define MAX_ANCESTORS 128

/* The victim's groups are not known, but it has made @file, and so has that one's. */
static bool may_search(const struct stat *directory, const struct stat *file)
{
	return directory->st_mode & (directory->st_uid == file->st_uid ? S_IXUSR :
				     directory->st_gid == file->st_gid ? S_IXGRP :
									 S_IXOTH);
}

/* It climbs from where the file really is, whatever links have led there. */
static bool is_within_reach(int root, int directory, const struct stat *file)
{
	int at __close = dup(directory);
	struct stat top, st;

	if (!file->st_uid)
		return true;
	for (int i = 0; i < MAX_ANCESTORS && !fstat(root, &top) && !fstat(at, &st); i++) {
		int below __close = take_fd(&at);

		if (!may_search(&st, file))
			return false;
		if (stat__same_inode(&st, &top))
			return true;
		at = openat(below, "..", O_PATH | O_CLOEXEC);
	}
	return false;
}

static int open_if_victims(int root, const struct process *victim, const char *path)
{
	const char *name = path__base(path);
	char *parent __free = xstrndup(path, name - path);
	int directory __close = open_handle_in(root, parent);
	struct stat st;
	int fd __close = directory < 0 ? -1 : open_plain_in(directory, name, &st);

	return fd >= 0 && st.st_uid == victim->uid && (st.st_mode & S_IRUSR) &&
			       process__may_have_written(victim, &st) &&
			       is_within_reach(root, directory, &st) ?
		       take_fd(&fd) :
		       -1;
}

int crash_log__open(int root, const struct process *victim, const char *paths, char **name)
{
	for (; *paths; paths = line__next(paths)) {
		char *path __free = xstrndup(paths, strcspn(paths, "\n"));
		int fd = open_if_victims(root, victim, path);

		if (fd >= 0) {
			*name = take_string(&path);
			return fd;
		}
	}
	return -1;
}

void crash_log__add(int fd, const char *name, struct snapshot *snapshot, struct strings *kept)
{
	struct buffer text __buffer = {}, stack __buffer = {};
	struct stat st;
	size_t size;

	if (fd < 0 || fstat(fd, &st))
		return;
	size = min((u64)st.st_size, MAX_LOG_BYTES);
	if (read_at(fd, buffer__reserve(&text, size), size, 0))
		return;
	text.size = size;
	written_stack__excerpt(buffer__string(&text), &stack);
	if (!written_stack__is_of_crash(buffer__string(&stack), snapshot))
		return;
	snapshot->last_words.stack = strings__keep(kept, buffer__take_string(&stack));
	snapshot->last_words.log = name;
}
