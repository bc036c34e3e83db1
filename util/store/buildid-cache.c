// SPDX-License-Identifier: GPL-2.0-only
#include "store/buildid-cache.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"

#define SLICE	 (8 * MiB)
#define MAX_JOBS 4096

struct entry {
	char *name;
	u64 size, used;
};

void buildid_cache__init(struct buildid_cache *cache, const char *path, u64 limit)
{
	*cache = (struct buildid_cache){
		.path = path && limit ? xstrdup(path) : NULL,
		.dir = -1,
		.limit = limit,
	};
}

void buildid_cache__exit(struct buildid_cache *cache)
{
	while (buildid_cache__work(cache))
		;
	vec__exit(&cache->jobs);
	close_at(&cache->dir);
	free(cache->path);
}

static void warn(struct buildid_cache *cache, int err)
{
	const char *why = strerror(-err);

	if (err == -EPERM || err == -ENOTDIR || err == -ELOOP)
		why = "part of it is a symbolic link or another user's";
	if (!cache->warned)
		say("warning: cannot keep binaries in %s: %s; names will need the original files. "
		    "See --buildid-dir",
		    cache->path, why);
	cache->warned = true;
}

/* Opens a directory that nobody else can have planted, making it if need be. */
static int open_private(int parent, const char *name, int flags)
{
	int fd __close = -1;
	struct stat st;

	if (parent < 0 && parent != AT_FDCWD)
		return parent;
	if (mkdirat(parent, name, 0700) && errno != EEXIST)
		return -errno;
	fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
	if (fd < 0 || fstat(fd, &st))
		return -errno;
	return st.st_uid == geteuid() ? take_fd(&fd) : -EPERM;
}

static void make_parents(const char *path)
{
	char *copy __free = xstrdup(path);

	for (char *slash = strchr(copy + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(copy, 0700);
		*slash = '/';
	}
}

static int open_store(struct buildid_cache *cache)
{
	int fd;

	if (cache->dir < 0) {
		make_parents(cache->path);
		fd = open_private(AT_FDCWD, cache->path, O_NOFOLLOW);
		if (fd < 0)
			return fd;
		cache->dir = fd;
	}
	return open_private(cache->dir, CACHE_SUBDIR, O_NOFOLLOW);
}

static int open_entry(int store, const struct module_info *info)
{
	char *name __free = module__cache_entry(info);

	return open_private(store, path__base(name), O_NOFOLLOW);
}

static int by_use(const void *a, const void *b)
{
	return compare(((const struct entry *)a)->used, ((const struct entry *)b)->used);
}

/* A link to the entry may dangle afterwards; publish() replaces such links. */
static void evict(int store, const char *name)
{
	int dir __close = openat(store, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	unlinkat(dir, "elf", 0);
	unlinkat(store, name, AT_REMOVEDIR);
}

/* Deletes the least recently needed entries until the rest are within the limit. */
static void trim(struct buildid_cache *cache, int store)
{
	DIR *dir = fdopendir(openat(store, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	VEC(struct entry) entries = {};
	struct dirent *found;
	u64 total = 0;

	if (!dir)
		return;
	while ((found = readdir(dir))) {
		char *file __free = xasprintf("%s/elf", found->d_name);
		struct stat st;

		if (found->d_name[0] == '.' || fstatat(store, file, &st, AT_SYMLINK_NOFOLLOW))
			continue;
		vec__push(&entries,
			  (struct entry){ xstrdup(found->d_name), st.st_size, stat__mtime(&st) });
		total += st.st_size;
	}
	closedir(dir);
	vec__sort(&entries, by_use);
	vec__for_each(entry, &entries) {
		if (total > cache->limit) {
			evict(store, entry->name);
			total -= entry->size;
		}
		free(entry->name);
	}
	vec__exit(&entries);
}

/* .build-id/ab/cdef… is where perf looks. The first file to claim it keeps it. */
static void publish(struct buildid_cache *cache, const struct module_info *info)
{
	struct build_id_text id = build_id__text(&info->build_id);
	char *entry __free = module__cache_entry(info);
	char *target __free = xasprintf("../../%s", entry);
	int links __close = open_private(cache->dir, ".build-id", O_NOFOLLOW);
	int dir __close = open_private(links, textf("%.2s", id.s).s, O_NOFOLLOW);

	if (dir < 0 || !faccessat(dir, id.s + 2, F_OK, 0))
		return;
	unlinkat(dir, id.s + 2, 0);
	if (symlinkat(target, dir, id.s + 2))
		say_verbose("cannot link build id %s: %m", id.s);
}

/* Named for this process: two recorders may be copying the same file. */
static struct text partial_name(void)
{
	return textf("partial.%d", getpid());
}

static int start_job(struct buildid_cache *cache, struct cache_job *job)
{
	int store __close = open_store(cache);
	int dir __close = open_entry(store, &job->info);

	if (dir < 0)
		return dir;
	/* Already there: this marks it as needed now. */
	if (!utimensat(dir, "elf", NULL, AT_SYMLINK_NOFOLLOW))
		return 1;
	unlinkat(dir, partial_name().s, 0);
	job->to = openat(dir, partial_name().s, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return job->to < 0 ? -errno : 0;
}

static void end_job(struct buildid_cache *cache, const struct cache_job *job, bool whole)
{
	int store __close = open_store(cache);
	int dir __close = open_entry(store, &job->info);
	char *name __free = module__cache_entry(&job->info);
	struct stat st;

	/* A file that was written to meanwhile may be half one build and half another. */
	if (!whole || fstat(job->from, &st) || stat__mtime(&st) != job->mtime ||
	    renameat(dir, partial_name().s, dir, "elf")) {
		unlinkat(dir, partial_name().s, 0);
		unlinkat(cache->dir, name, AT_REMOVEDIR);
		return;
	}
	if (job->publish && job->info.build_id.size > 1)
		publish(cache, &job->info);
	trim(cache, store);
}

void buildid_cache__add(struct buildid_cache *cache, const struct module_info *info, int fd,
			bool publish)
{
	struct cache_job job = { .info = *info, .to = -1, .publish = publish };
	struct stat st;

	if (!cache->path || cache->jobs.nr == MAX_JOBS || fstat(fd, &st))
		return;
	job.size = st.st_size;
	job.mtime = stat__mtime(&st);
	if (job.size > cache->limit / 2) {
		say_verbose("a binary of %s is too large for the cache", size_text(job.size).s);
		return;
	}
	job.from = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (job.from >= 0)
		vec__push(&cache->jobs, job);
}

/* Returns 0 if the job needs more budget, 1 if it is over, or a negative errno. */
static int advance(struct buildid_cache *cache, struct cache_job *job, u64 *budget)
{
	int err = job->to < 0 ? start_job(cache, job) : 0;

	if (err)
		return err;
	while (job->done < job->size && !err) {
		off_t offset = (off_t)job->done;
		ssize_t got;

		if (!*budget)
			return 0;
		got = sendfile(job->to, job->from, &offset, min(*budget, job->size - job->done));
		if (got <= 0)
			err = got ? -errno : 1;
		job->done = offset;
		*budget -= max(got, 0);
	}
	end_job(cache, job, !err);
	return err ?: 1;
}

bool buildid_cache__work(struct buildid_cache *cache)
{
	u64 budget = SLICE;

	while (cache->jobs.nr) {
		struct cache_job *job = &cache->jobs.at[0];
		int result = advance(cache, job, &budget);

		if (!result)
			break;
		if (result < 0)
			warn(cache, result);
		close_at(&job->from);
		close_at(&job->to);
		vec__remove(&cache->jobs, 0);
	}
	return cache->jobs.nr;
}
