// SPDX-License-Identifier: GPL-2.0-only
#include "capture/target.h"
#include <errno.h>
#include <linux/magic.h>
#include <mntent.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include "base/hashmap.h"
#include "base/log.h"
#include "base/parse.h"
#include "base/standalone.h"

#define MAX_GENERATIONS 1024

char *cgroup2_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;
	char *found = NULL;

	while (mounts && !found && (entry = getmntent(mounts))) {
		if (!strcmp(entry->mnt_type, "cgroup2"))
			found = xstrdup(entry->mnt_dir);
	}
	if (mounts)
		endmntent(mounts);
	return found;
}

/* A cgroup's id is its directory's inode number. */
static bool read_cgroup_id(const char *path, u64 *id)
{
	struct statfs fs;
	struct stat st;

	if (statfs(path, &fs) || fs.f_type != CGROUP2_SUPER_MAGIC || stat(path, &st) ||
	    !S_ISDIR(st.st_mode))
		return false;
	*id = st.st_ino;
	return true;
}

static int resolve_cgroup(struct target *target)
{
	char *mount __free = cgroup2_mount();
	char *path __free = NULL;

	if (!mount)
		return fail(-ENOENT, "-G needs cgroup v2, which is not mounted; use -p, -u or -a");
	path = xasprintf("%s/%s", mount, target->cgroup);
	if (*target->cgroup && (read_cgroup_id(path, &target->cgroup_id) ||
				read_cgroup_id(target->cgroup, &target->cgroup_id)))
		return 0;
	return fail(-ENOENT, "there is no cgroup '%s' under %s; /proc/PID/cgroup shows a process's",
		    target->cgroup, mount);
}

static int resolve_user(struct target *target)
{
	const struct passwd *user = getpwnam(target->user);
	u64 uid = user ? user->pw_uid : 0;

	if (!user && (!parse_number(target->user, &uid) || uid >= ~0U))
		return fail(-EINVAL, "there is no user '%s'%s; give -u a login name or a uid",
			    target->user, is_standalone() ? " in /etc/passwd" : "");
	target->uid = uid;
	return 0;
}

static int resolve_pids(struct target *target)
{
	if (!proc_is_ours())
		return fail(-ENOENT, "-p needs /proc mounted for this pid namespace");
	vec__for_each(pid, &target->pids.list) {
		u32 process = proc_status_number(*pid, "Tgid:");

		if (!process)
			return fail(-ESRCH, "there is no process %u; check the pid with ps", *pid);
		*pid = process;
	}
	return 0;
}

int target__resolve(struct target *target)
{
	if (target->cgroup)
		return resolve_cgroup(target);
	if (target->user)
		return resolve_user(target);
	return target->pids.list.nr ? resolve_pids(target) : 0;
}

enum target_kind target__kind(const struct target *target)
{
	if (target->cgroup)
		return TARGET_CGROUP;
	if (target->user)
		return TARGET_USER;
	return target->pids.list.nr ? TARGET_TASKS : TARGET_ALL;
}

void target__list_family(const struct target *target, struct pids *family)
{
	struct hashmap parents = {};
	struct pids all = {};
	struct proc_stat stat;

	proc__list("/proc", &all);
	vec__for_each(pid, &all.list) {
		if (proc_stat__read(*pid, &stat) && stat.parent)
			hashmap__put(&parents, *pid, (void *)(size_t)stat.parent);
	}
	vec__for_each(pid, &all.list) {
		u32 ancestor = *pid;

		/* We may be among them, as when a shell names itself; our children are ours. */
		for (int i = 0; ancestor && ancestor != (u32)getpid() && i < MAX_GENERATIONS; i++) {
			if (pids__has(&target->pids, ancestor)) {
				vec__push(&family->list, *pid);
				break;
			}
			ancestor = (size_t)hashmap__get(&parents, ancestor);
		}
	}
	hashmap__exit(&parents, NULL);
	vec__exit(&all.list);
}
