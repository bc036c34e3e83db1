// SPDX-License-Identifier: GPL-2.0-only
#include "store/buildid-cache.h"
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include "base/background.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "store/cache-dir.h"
#include "store/cache-links.h"

#define SLICE	    (4 * MiB)
#define SPARE_SHARE 4
/* No copy takes a disk's last eighth, or this much if that is less. */
#define KEEP_FREE (256 * MiB)
/* Entries go when the recording has less than a sixteenth of its disk left, or this much. */
#define HEADROOM	  (32 * MiB)
#define GIVE_WAY_PATIENCE (2 * NSEC_PER_SEC)
#define EXIT_PATIENCE	  (NSEC_PER_SEC / 2)

struct job {
	struct module_info info;
	struct held_file file;
	enum entry_kind kind;
	bool publish;
};

enum pressure { PRESSURE_NONE, PRESSURE_GROWING, PRESSURE_FULL };

struct buildid_cache {
	char *path, *recording_dir;
	u64 limit;
	size_t max_waiting;
	int event_fd;
	struct cache_dir dir; /* the thread's own */
	atomic_bool warned, quitting;
	_Atomic u64 bytes_copied, nr_rooms_made;
	_Atomic enum pressure pressure;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	pthread_t thread;
	bool has_thread, giving_way;
	VEC(struct job) jobs;
	u64 nr_added, nr_done;
};

struct buildid_cache *buildid_cache__new(const struct cache_options *options)
{
	struct buildid_cache *cache = xzalloc(sizeof(*cache));
	char *recording __free = options->recording ? xstrdup(options->recording) : NULL;

	cache->path = options->path && options->limit ? xstrdup(options->path) : NULL;
	cache->recording_dir = recording ? xstrdup(dirname(recording)) : NULL;
	cache->limit = options->limit;
	cache->max_waiting = options->max_waiting;
	cache->event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	cache_dir__init(&cache->dir);
	pthread_mutex_init(&cache->lock, NULL);
	pthread_cond_init(&cache->changed, NULL);
	return cache;
}

static bool stop_thread(struct buildid_cache *cache)
{
	u64 deadline = monotonic_ns() + EXIT_PATIENCE;
	LOCK_SCOPE(&cache->lock);

	cache->quitting = true;
	pthread_cond_broadcast(&cache->changed);
	while (cache->has_thread && background__wait(&cache->changed, &cache->lock, deadline))
		;
	return !cache->has_thread;
}

void buildid_cache__delete(struct buildid_cache *cache)
{
	/* A thread that is stuck on its disk keeps the memory, and ends with the process. */
	if (!cache || !stop_thread(cache))
		return;
	if (cache->thread)
		pthread_join(cache->thread, NULL);
	vec__for_each(job, &cache->jobs)
		close_at(&job->file.handle);
	vec__exit(&cache->jobs);
	cache_dir__exit(&cache->dir);
	close_at(&cache->event_fd);
	free(cache->recording_dir);
	free(cache->path);
	free(cache);
}

static void warn(struct buildid_cache *cache, int err)
{
	const char *why = strerror(-err);

	if (err == -EPERM || err == -ENOTDIR || err == -ELOOP)
		why = "part of it is a symbolic link or another user's";
	else if (err == -ENOSPC)
		why = "its disk is nearly full";
	else if (err == -ENOBUFS)
		why = "they come faster than they can be copied";
	if (!atomic_exchange(&cache->warned, true))
		say("warning: cannot keep binaries in %s: %s; names will need the original files. "
		    "See --buildid-dir",
		    cache->path, why);
}

/* How much more must be free on the cache's disk before @size may be written to it. */
static u64 shortfall(const struct buildid_cache *cache, u64 size)
{
	struct statvfs fs;
	u64 wanted;

	if (fstatvfs(cache->dir.entries, &fs) || !fs.f_blocks)
		return 0;
	wanted = size + min(fs.f_blocks * fs.f_frsize / 8, KEEP_FREE);
	return wanted - min(wanted, fs.f_bavail * fs.f_frsize);
}

static u64 recording_shortfall(const struct buildid_cache *cache, enum pressure pressure)
{
	struct stat ours, theirs;
	struct statvfs fs;
	u64 wanted;

	if (fstat(cache->dir.entries, &ours) || stat(cache->recording_dir, &theirs) ||
	    ours.st_dev != theirs.st_dev || fstatvfs(cache->dir.entries, &fs))
		return 0;
	wanted = min(fs.f_blocks * fs.f_frsize / 16, HEADROOM);
	/* A quota or a lack of inodes does not show in the count of blocks. */
	if (pressure == PRESSURE_FULL)
		return wanted;
	return wanted - min(wanted, (geteuid() ? fs.f_bavail : fs.f_bfree) * fs.f_frsize);
}

static void shrink_to(struct cache_dir *dir, u64 size)
{
	while (cache_dir__used(dir) > size && cache_dir__evict(dir, false))
		;
}

static void give_way(struct buildid_cache *cache, enum pressure pressure)
{
	struct cache_dir *dir = &cache->dir;
	u64 missing, before;

	if (cache_dir__open(dir, cache->path, false))
		return;
	missing = recording_shortfall(cache, pressure);
	if (!missing || cache_dir__lock(dir))
		return;
	before = cache_dir__used(dir);
	shrink_to(dir, before - min(before, missing));
	if (cache_dir__used(dir) < before) {
		cache->nr_rooms_made++;
		say_verbose("deleted binaries from the cache, to leave the recording room");
	}
}

static bool is_too_large(const struct buildid_cache *cache, enum entry_kind kind, u64 size)
{
	if (size <= (kind == ENTRY_SPARE ? cache->limit / SPARE_SHARE : cache->limit) / 2)
		return false;
	say_verbose("a binary of %s is too large for the cache", size_text(size).s);
	return true;
}

/* Before the copy, so that the cache is within its size whenever we may be killed. */
static int make_room(struct buildid_cache *cache, enum entry_kind kind, u64 size)
{
	u64 cost = cache_dir__cost(size), missing;
	struct cache_dir *dir = &cache->dir;

	while (kind == ENTRY_SPARE && dir->used[ENTRY_SPARE] + cost > cache->limit / SPARE_SHARE &&
	       cache_dir__evict(dir, true))
		;
	shrink_to(dir, cache->limit - min(cache->limit, cost));
	missing = shortfall(cache, cost);
	if (missing > (kind == ENTRY_SPARE ? 0 : cache_dir__used(dir)))
		return -ENOSPC;
	shrink_to(dir, cache_dir__used(dir) - missing);
	return 0;
}

/* A file that has been written to may be half one build and half another. */
static bool is_unchanged(const struct job *job, int fd)
{
	struct stat st;

	return !fstat(fd, &st) && file_id__is_current(&job->file.current, &st);
}

/* Returns 0, -ECANCELED if there is nothing to warn of, or another negative errno. */
static int copy(struct buildid_cache *cache, const struct job *job, int from, int to)
{
	u64 size = job->file.current.size;

	for (off_t done = 0; (u64)done < size;) {
		ssize_t got;

		if (cache->quitting)
			return -ECANCELED;
		if (cache->pressure == PRESSURE_FULL || (done && shortfall(cache, 0))) {
			cache->nr_rooms_made += done != 0; /* the partial copy goes */
			return -ENOSPC;
		}
		got = sendfile(to, from, &done, min(SLICE, size - done));
		if (got <= 0)
			return got ? -errno : -ECANCELED;
		cache->bytes_copied += got;
	}
	return is_unchanged(job, from) ? 0 : -ECANCELED;
}

static int add_entry(struct buildid_cache *cache, const struct job *job, const char *name)
{
	int to __close = -1, err;
	struct stat st;
	int from __close = open_handle(job->file.handle, &st);

	if (from < 0 || !is_unchanged(job, from) || is_too_large(cache, job->kind, st.st_size))
		return -ECANCELED;
	err = make_room(cache, job->kind, st.st_size);
	if (err)
		return err;
	to = cache_dir__begin_entry(&cache->dir, name, job->kind);
	err = to < 0 ? to : copy(cache, job, from, to);
	if (!err)
		err = cache_dir__commit_entry(&cache->dir, name);
	if (err)
		cache_dir__remove_entry(&cache->dir, name);
	return err;
}

static int run_job(struct buildid_cache *cache, const struct job *job)
{
	char *path __free = module__cache_entry(&job->info);
	const char *name = path__base(path);
	int err = cache_dir__open(&cache->dir, cache->path, true) ?: cache_dir__lock(&cache->dir);

	if (err)
		return err;
	if (cache_dir__touch(&cache->dir, name, job->kind))
		shrink_to(&cache->dir, cache->limit);
	else
		err = job->file.handle < 0 ? -ECANCELED : add_entry(cache, job, name);
	if (!err && job->publish)
		cache_links__add(cache->dir.root, name);
	return err;
}

/* These two are called with the lock, and let go of it while they work. */
static void serve_pressure(struct buildid_cache *cache)
{
	enum pressure pressure = atomic_exchange(&cache->pressure, PRESSURE_NONE);

	cache->giving_way = true;
	pthread_mutex_unlock(&cache->lock);
	give_way(cache, pressure);
	cache_dir__close(&cache->dir);
	pthread_mutex_lock(&cache->lock);
	cache->giving_way = false;
	pthread_cond_broadcast(&cache->changed);
}

static void serve_job(struct buildid_cache *cache)
{
	struct job job = cache->jobs.at[0];
	int err;

	vec__remove(&cache->jobs, 0);
	pthread_mutex_unlock(&cache->lock);
	err = run_job(cache, &job);
	cache_dir__close(&cache->dir);
	close_at(&job.file.handle);
	if (err && err != -ECANCELED && job.kind == ENTRY_NEEDED)
		warn(cache, err);
	pthread_mutex_lock(&cache->lock);
	cache->nr_done++;
	eventfd_write(cache->event_fd, 1);
}

static void *run_thread(void *arg)
{
	struct buildid_cache *cache = arg;

	/* Only the rings deserve the recorder's raised priority. */
	setpriority(PRIO_PROCESS, gettid(), max(getpriority(PRIO_PROCESS, gettid()), 0));
	pthread_mutex_lock(&cache->lock);
	while (!cache->quitting) {
		if (cache->pressure != PRESSURE_NONE)
			serve_pressure(cache);
		else if (cache->jobs.nr)
			serve_job(cache);
		else
			pthread_cond_wait(&cache->changed, &cache->lock);
	}
	cache->has_thread = false;
	pthread_cond_broadcast(&cache->changed);
	pthread_mutex_unlock(&cache->lock);
	return NULL;
}

/* Called with the lock. Returns 0 or a negative errno. */
static int wake_thread(struct buildid_cache *cache)
{
	int err = 0;

	if (!cache->has_thread)
		err = background__start(&cache->thread, "segvmon-cache", run_thread, cache);
	cache->has_thread = !err;
	pthread_cond_broadcast(&cache->changed);
	return err;
}

static int queue_job(struct buildid_cache *cache, struct job job)
{
	int handle = job.file.handle;
	size_t max_waiting = job.kind == ENTRY_SPARE ? cache->max_waiting / SPARE_SHARE :
						       cache->max_waiting;
	int err;
	LOCK_SCOPE(&cache->lock);

	if (!cache->path)
		return 0;
	err = cache->jobs.nr >= max_waiting ? -ENOBUFS : wake_thread(cache);
	if (err)
		return err;
	job.file.handle = handle < 0 ? -1 : fcntl(handle, F_DUPFD_CLOEXEC, 0);
	if (handle >= 0 && job.file.handle < 0)
		return -errno;
	vec__push(&cache->jobs, job);
	cache->nr_added++;
	return 0;
}

void buildid_cache__add(struct buildid_cache *cache, const struct module_info *info,
			struct held_file file, bool publish)
{
	int err = queue_job(cache, (struct job){ *info, file, ENTRY_NEEDED, publish });

	if (err)
		warn(cache, err);
}

void buildid_cache__add_spare(struct buildid_cache *cache, const struct module_info *info,
			      struct held_file file)
{
	queue_job(cache, (struct job){ *info, file, ENTRY_SPARE });
}

int buildid_cache__event_fd(const struct buildid_cache *cache)
{
	return cache->event_fd;
}

struct cache_progress buildid_cache__progress(struct buildid_cache *cache)
{
	LOCK_SCOPE(&cache->lock);

	return (struct cache_progress){ cache->nr_added, cache->nr_done, cache->bytes_copied };
}

/* Called with the lock. Returns whether the thread will answer. */
static bool press(struct buildid_cache *cache, enum pressure pressure)
{
	if (!cache->path || !cache->recording_dir || wake_thread(cache))
		return false;
	if (cache->pressure != PRESSURE_FULL)
		cache->pressure = pressure;
	return true;
}

void buildid_cache__give_way(struct buildid_cache *cache)
{
	LOCK_SCOPE(&cache->lock);

	press(cache, PRESSURE_GROWING);
}

bool buildid_cache__give_way_now(struct buildid_cache *cache)
{
	u64 deadline = monotonic_ns() + GIVE_WAY_PATIENCE, before = cache->nr_rooms_made;
	LOCK_SCOPE(&cache->lock);

	if (!press(cache, PRESSURE_FULL))
		return false;
	while ((cache->pressure != PRESSURE_NONE || cache->giving_way) &&
	       background__wait(&cache->changed, &cache->lock, deadline))
		;
	return cache->nr_rooms_made != before;
}
