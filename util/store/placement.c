// SPDX-License-Identifier: GPL-2.0-only
#include "store/placement.h"
#include <errno.h>
#include <stdio.h>
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "store/reader.h"

#define MAX_OLDER_FILES 8

void placement__init(struct placement *placement, const char *path,
		     const struct rotation_rule *rule)
{
	const struct rotation_rule keep = { .max_files = MAX_OLDER_FILES + 1, .warns = true };
	char *old __free = xasprintf("%s.old", path);

	*placement = (struct placement){};
	rotation__init(&placement->rotation, path, rule);
	if (rotation__is_on(rule))
		return;
	rotation__init(&placement->older, old, &keep);
	placement->old_worth = rotation__file_worth(&placement->older, old);
}

void placement__exit(struct placement *placement)
{
	rotation__exit(&placement->rotation);
	rotation__exit(&placement->older);
}

static int make_way(struct placement *placement, enum file_worth worth)
{
	const char *path = placement->rotation.path, *old = placement->older.path;
	int err = 0;

	if (access(path, F_OK))
		return 0;
	if (rotation__is_on(&placement->rotation.rule))
		return rotation__archive(&placement->rotation, worth);
	if (placement->old_worth != WORTH_NO_CRASH)
		err = rotation__archive(&placement->older, placement->old_worth);
	if (!err && rename(path, old) && errno != ENOENT)
		return fail(-errno, "cannot keep the previous recording as %s: %m", old);
	placement->old_worth = worth;
	return err;
}

/* The command is running by now. What it has deleted meanwhile is for the writer to put back. */
int placement__install(struct placement *placement, const char *temporary, enum file_worth worth)
{
	const char *path = placement->rotation.path;
	int err = make_way(placement, worth);

	if (!err && rename(temporary, path) && errno != ENOENT)
		return fail(-errno, "cannot write %s: %m", path);
	return err;
}

static bool is_name_of(const char *path, int fd)
{
	struct stat named, held;

	return !lstat(path, &named) && !fstat(fd, &held) && stat__same_inode(&named, &held);
}

enum whereabouts placement__locate(const struct placement *placement, int fd, char **name)
{
	char *found __free = NULL;

	if (is_name_of(placement->rotation.path, fd))
		return FILE_IN_PLACE;
	found = realpath(textf("/proc/self/fd/%d", fd).s, NULL);
	/* NFS hides a deleted file under such a name until it is closed. */
	if (!found || !is_name_of(found, fd) || starts_with(path__base(found), ".nfs"))
		return FILE_DELETED;
	if (name)
		*name = xstrdup(found);
	return FILE_MOVED;
}

bool placement__is_taken(const struct placement *placement)
{
	struct stat st;
	int fd __close = open_regular(placement->rotation.path, &st);

	return fd >= 0 && (st.st_uid == 0 || st.st_uid == geteuid()) && is_being_written(fd);
}
