// SPDX-License-Identifier: GPL-2.0-only
#include "store/writer.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"

#define SYNC_PERIOD  (NSEC_PER_SEC / 2)
#define HANGUP_DELAY (5 * NSEC_PER_SEC) /* the most from logrotate's copytruncate to its SIGHUP */
#define QUICK_COPY   (64 * MiB)

static int write_failed(const struct writer *writer, int err)
{
	const char *remedy = "";

	if (err == -ENOSPC || err == -EDQUOT || err == -EFBIG)
		remedy = "; make room, or bound the size with --switch-output and "
			 "--switch-max-files";
	return fail(err, "cannot write %s: %s%s", writer->path, strerror(-err), remedy);
}

static bool made_room(const struct writer *writer, int err)
{
	return (err == -ENOSPC || err == -EDQUOT) &&
	       writer->room_maker.make_room(writer->room_maker.arg);
}

static void begin_file(struct writer *writer)
{
	writer->has_news = false;
	writer->worth = WORTH_NO_CRASH;
	writer->nr_files++;
	writer->nr_crashes = writer->size = 0;
	writer->opened = monotonic_ns();
}

static int create_temporary(struct writer *writer)
{
	int err;

	do {
		free(writer->temporary);
		writer->temporary = xasprintf("%s.new-XXXXXX", writer->path);
		writer->fd = mkostemp(writer->temporary, O_CLOEXEC | O_APPEND);
		err = writer->fd < 0 ? -errno : 0;
	} while (made_room(writer, err));
	if (err) {
		free(writer->temporary);
		writer->temporary = NULL;
		return fail(err, "cannot create %s: %s; choose another place with -o", writer->path,
			    strerror(-err));
	}
	flock(writer->fd, LOCK_EX | LOCK_NB);
	writer->is_file = true;
	begin_file(writer);
	return 0;
}

/* A FIFO opens only once it has a reader. Nothing is recorded yet, so a signal may just kill us. */
static int open_interruptibly(const char *path)
{
	sigset_t set, before;
	int fd;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGHUP);
	sigprocmask(SIG_UNBLOCK, &set, &before);
	fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return fd;
}

/* /dev/null, a FIFO or /dev/fd/N, provided that nobody else put it there. */
static int open_special(struct writer *writer, const struct stat *name)
{
	struct stat st;

	if (S_ISDIR(name->st_mode))
		return fail(-EISDIR, "%s is a directory; give -o the name of a file", writer->path);
	if ((name->st_uid && name->st_uid != geteuid()) || stat(writer->path, &st) ||
	    !(S_ISFIFO(st.st_mode) || S_ISCHR(st.st_mode))) {
		return fail(
			-ELOOP,
			"will not write through %s, which is %s; remove it, or give -o a real file",
			writer->path,
			S_ISLNK(name->st_mode) ? "a symbolic link" : "not a file of yours");
	}
	writer->is_stream = true;
	writer->fd = open_interruptibly(writer->path);
	return writer->fd < 0 ? write_failed(writer, -errno) : 0;
}

static int open_stdout(struct writer *writer)
{
	struct stat st;

	writer->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (writer->fd < 0 || fstat(writer->fd, &st))
		return write_failed(writer, -errno);
	writer->is_stream = !S_ISREG(st.st_mode);
	if (!writer->is_stream)
		flock(writer->fd, LOCK_EX | LOCK_NB);
	return 0;
}

int writer__open(struct writer *writer, const char *path, const struct rotation_rule *rule,
		 struct room_maker room_maker)
{
	bool is_stdout = !strcmp(path, "-");
	struct stat st;

	*writer = (struct writer){ .path = xstrdup(is_stdout ? "standard output" : path),
				   .fd = -1,
				   .room_maker = room_maker };
	if (is_stdout)
		return open_stdout(writer);
	if (!lstat(path, &st) && !S_ISREG(st.st_mode))
		return open_special(writer, &st);
	placement__init(&writer->placement, path, rule);
	if (placement__is_taken(&writer->placement))
		return fail(-EBUSY,
			    "another segvmon is recording to %s; choose another name with -o",
			    path);
	writer->previous_worth = rotation__file_worth(&writer->placement.rotation, path);
	return create_temporary(writer);
}

int writer__commit(struct writer *writer)
{
	int err;

	if (!writer->temporary)
		return 0;
	err = placement__install(&writer->placement, writer->temporary, writer->previous_worth);
	if (err)
		return err;
	free(writer->temporary);
	writer->temporary = NULL;
	return 0;
}

/* Collects the outcome of the sync in flight, if it is over or we must @wait. */
static int finish_sync(struct writer *writer, bool wait)
{
	const struct aiocb *requests[] = { &writer->sync };
	int error;

	if (!writer->syncing)
		return 0;
	while ((error = aio_error(&writer->sync)) == EINPROGRESS && wait)
		aio_suspend(requests, 1, NULL);
	if (error == EINPROGRESS)
		return 0;
	aio_return(&writer->sync);
	close(writer->sync.aio_fildes);
	writer->syncing = false;
	return error && error != EINVAL ? write_failed(writer, -error) : 0;
}

int writer__sync(struct writer *writer)
{
	int err = finish_sync(writer, false);

	if (err || writer->syncing || !writer->dirty ||
	    monotonic_ns() - writer->last_sync < SYNC_PERIOD)
		return err;
	/* Its own descriptor, so that a rotation need not wait for it. */
	writer->sync = (struct aiocb){
		.aio_fildes = fcntl(writer->fd, F_DUPFD_CLOEXEC, 0),
		.aio_sigevent.sigev_notify = SIGEV_NONE,
	};
	writer->syncing = !aio_fsync(O_DSYNC, &writer->sync);
	if (!writer->syncing)
		close_at(&writer->sync.aio_fildes);
	writer->dirty = false;
	writer->last_sync = monotonic_ns();
	return 0;
}

void writer__close(struct writer *writer)
{
	finish_sync(writer, true);
	if (writer->temporary)
		unlink(writer->temporary);
	else if (writer->dirty)
		fdatasync(writer->fd);
	close_at(&writer->fd);
	free(writer->temporary);
	free(writer->path);
	buffer__exit(&writer->header);
	codec__exit(&writer->codec);
	backlog__exit(&writer->backlog);
	placement__exit(&writer->placement);
}

int writer__flush(struct writer *writer)
{
	int err = backlog__flush(&writer->backlog, writer->fd);

	if (!err)
		return 0;
	backlog__exit(&writer->backlog);
	/* A reader that has had every record need not stay for the end. */
	return err == -EPIPE && writer->finished ? 0 : write_failed(writer, err);
}

/* Returns whether the file ends with a whole record again. */
static bool cut_torn_record(const struct writer *writer)
{
	struct stat st;

	if (!writer->is_file || fstat(writer->fd, &st))
		return false;
	if ((u64)st.st_size <= writer->size || !ftruncate(writer->fd, (off_t)writer->size))
		return true;
	say_verbose("the last record of %s stays torn: %m", writer->path);
	return false;
}

static int append(struct writer *writer, const struct buffer *frame)
{
	int err;

	if (writer->is_stream) {
		backlog__add(&writer->backlog, frame);
		writer->total_size += frame->size;
		return writer__flush(writer);
	}
	do
		err = write_all(writer->fd, frame->data, frame->size);
	while (err && cut_torn_record(writer) && made_room(writer, err));
	if (err)
		return write_failed(writer, err);
	writer->size += frame->size;
	writer->total_size += frame->size;
	writer->dirty = writer->is_file;
	return 0;
}

static int append_record(struct writer *writer, const struct record *record)
{
	struct buffer frame __buffer = {};

	codec__pack(&writer->codec, record, &frame);
	return append(writer, &frame);
}

static int append_end(struct writer *writer)
{
	u64 now = tai_ns();

	return append_record(writer, &(struct record){ RECORD_END, .first_tai = now, .tai = now });
}

static int start_next_file(struct writer *writer)
{
	int old __close = writer->fd;

	sync_file_range(old, 0, 0, SYNC_FILE_RANGE_WRITE);
	writer->previous_worth = writer->worth;
	return create_temporary(writer)		       ?:
		       append(writer, &writer->header) ?:
							 writer__commit(writer);
}

static bool is_changed(const struct writer *writer, struct stat *st)
{
	return writer->is_file && !writer->temporary && !fstat(writer->fd, st) &&
	       (u64)st->st_size != writer->size;
}

static int start_over_if_changed(struct writer *writer, bool is_meant)
{
	struct stat st;

	if (!is_changed(writer, &st))
		return 0;
	if (writer->nr_crashes && !is_meant)
		say("warning: another program %s %s, which held %s; recording starts over",
		    st.st_size ? "changed" : "emptied", writer->path,
		    count_text(writer->nr_crashes, "crash", "crashes").s);
	writer->nr_wiped += writer->nr_last_wiped = writer->nr_crashes;
	writer->disturbed = monotonic_ns();
	if (st.st_size)
		return start_next_file(writer);
	begin_file(writer);
	return append(writer, &writer->header);
}

int writer__set_header(struct writer *writer, const struct record *header)
{
	struct record opening = *header;

	opening.flags |= RECORD_OPENS;
	writer->header.size = 0;
	codec__pack(&writer->codec, &opening, &writer->header);
	if (!writer->total_size)
		return append(writer, &writer->header);
	return start_over_if_changed(writer, false) ?: append_record(writer, header);
}

int writer__add(struct writer *writer, const struct buffer *frame, const struct record *record)
{
	int err = start_over_if_changed(writer, false);

	writer->has_news = true;
	writer->nr_crashes += record->type == RECORD_CRASH;
	writer->worth = max(writer->worth, rotation__record_worth(&writer->placement.rotation,
								  record->type, record->flags));
	return err ?: append(writer, frame);
}

bool writer__is_due(const struct writer *writer)
{
	const struct rotation_rule *rule = &writer->placement.rotation.rule;

	if (!writer->is_file || !writer->has_news || writer->temporary)
		return false;
	return (rule->size && writer->size >= rule->size) ||
	       (rule->period && monotonic_ns() - writer->opened >= rule->period);
}

static enum whereabouts locate(const struct writer *writer, char **name)
{
	if (!writer->is_file || writer->temporary)
		return FILE_IN_PLACE;
	return placement__locate(&writer->placement, writer->fd, name);
}

/* The deleted file is still open. Goes on in a copy of it, named after the template @name. */
static int copy_to(struct writer *writer, char *name)
{
	int fd __close = mkostemp(name, O_CLOEXEC | O_APPEND), err;

	if (fd < 0)
		return -errno;
	flock(fd, LOCK_EX | LOCK_NB);
	err = lseek(writer->fd, 0, SEEK_SET) ? -errno : copy_stream(writer->fd, fd);
	if (err) {
		unlink(name);
		return err;
	}
	close(writer->fd);
	writer->fd = take_fd(&fd);
	writer->dirty = true;
	return 0;
}

/* A failure to copy is not logged, since the directory may be back in time for the next try. */
static int put_back(struct writer *writer)
{
	char *name __free = xasprintf("%s.new-XXXXXX", writer->path);
	enum file_worth worth = rotation__file_worth(&writer->placement.rotation, writer->path);
	int err = placement__is_taken(&writer->placement) ? -EBUSY : copy_to(writer, name);

	err = err ?: placement__install(&writer->placement, name, worth);
	if (!err)
		say("warning: %s was deleted or replaced, and has been put back", writer->path);
	return err;
}

static int rescue(struct writer *writer, int err)
{
	char *name __free = xasprintf("%s/%s.XXXXXX", getenv("TMPDIR") ?: "/tmp",
				      path__base(writer->path));

	say("%s was deleted or replaced, and cannot be put back: %s; choose a safer place with -o",
	    writer->path, strerror(-err));
	if (copy_to(writer, name))
		return err;
	free(writer->path);
	writer->path = xstrdup(name);
	writer->is_rescued = true;
	return 0;
}

/* For a file that is about to be closed. */
static int settle(struct writer *writer)
{
	char *name = NULL;
	enum whereabouts where = locate(writer, &name);
	int err = where == FILE_DELETED ? put_back(writer) : 0;

	if (where == FILE_MOVED) {
		say("warning: %s was moved to %s", writer->path, name);
		free(writer->path);
		writer->path = name;
	}
	return err ? rescue(writer, err) : 0;
}

int writer__finish(struct writer *writer)
{
	int err = start_over_if_changed(writer, false) ?: settle(writer);

	writer->finished = true;
	err = err ?: append_end(writer) ?: finish_sync(writer, true);
	if (!err && writer->dirty && fdatasync(writer->fd) && errno != EINVAL)
		err = write_failed(writer, -errno);
	writer->dirty = false;
	return err;
}

int writer__watch(struct writer *writer)
{
	int err = start_over_if_changed(writer, false);

	if (err || locate(writer, NULL) != FILE_DELETED)
		return err;
	if (writer->may_be_deleted) {
		say("warning: %s was deleted, with %s; starting another", writer->path,
		    count_text(writer->nr_crashes, "crash", "crashes").s);
		return start_next_file(writer);
	}
	/* Sooner, it could get in the way of a command that wants the directory empty. */
	if (writer->nr_crashes && writer->size <= QUICK_COPY)
		put_back(writer);
	return 0;
}

int writer__rotate(struct writer *writer)
{
	int err;

	if (!writer->is_file)
		return 0;
	err = start_over_if_changed(writer, false);
	if (!err && !writer->may_be_deleted && locate(writer, NULL) == FILE_DELETED)
		writer->nr_wiped += put_back(writer) ? writer->nr_crashes : 0;
	return err ?: append_end(writer) ?: start_next_file(writer);
}

static bool was_just_disturbed(const struct writer *writer)
{
	return writer->disturbed && monotonic_ns() - writer->disturbed < HANGUP_DELAY;
}

bool writer__is_disturbed(const struct writer *writer)
{
	struct stat st;

	return was_just_disturbed(writer) || is_changed(writer, &st) ||
	       locate(writer, NULL) == FILE_MOVED;
}

int writer__reopen(struct writer *writer)
{
	int err = start_over_if_changed(writer, true);

	if (was_just_disturbed(writer))
		writer->nr_wiped -= writer->nr_last_wiped;
	writer->nr_last_wiped = writer->disturbed = 0;
	if (err || locate(writer, NULL) == FILE_IN_PLACE)
		return err;
	return append_end(writer) ?: start_next_file(writer);
}
