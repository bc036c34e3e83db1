// SPDX-License-Identifier: GPL-2.0-only
#include "store/writer.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"

#define SYNC_PERIOD (NSEC_PER_SEC / 2)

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
	writer->has_news = false;
	writer->worth = WORTH_NO_CRASH;
	writer->nr_files++;
	writer->size = 0;
	writer->opened = monotonic_ns();
	return 0;
}

static bool is_ours(const struct stat *st)
{
	return st->st_uid == 0 || st->st_uid == geteuid();
}

/* /dev/null, a FIFO or /dev/fd/N, provided that nobody else put it there. */
static int open_special(struct writer *writer, const struct stat *name)
{
	struct stat st;

	if (S_ISDIR(name->st_mode))
		return fail(-EISDIR, "%s is a directory; give -o the name of a file", writer->path);
	if (!is_ours(name) || stat(writer->path, &st) ||
	    !(S_ISFIFO(st.st_mode) || S_ISCHR(st.st_mode))) {
		return fail(
			-ELOOP,
			"will not write through %s, which is %s; remove it, or give -o a real file",
			writer->path,
			S_ISLNK(name->st_mode) ? "a symbolic link" : "not a file of yours");
	}
	writer->fd = open(writer->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	return writer->fd < 0 ? write_failed(writer, -errno) : 0;
}

static bool is_being_recorded(const char *path)
{
	struct stat st;
	int fd __close = open_regular(path, &st);

	return fd >= 0 && is_ours(&st) && flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
}

int writer__open(struct writer *writer, const char *path, const struct rotation_rule *rule,
		 struct room_maker room_maker)
{
	bool is_stdout = !strcmp(path, "-");
	struct stat st;

	*writer = (struct writer){ .path = xstrdup(is_stdout ? "standard output" : path),
				   .fd = -1,
				   .room_maker = room_maker };
	rotation__init(&writer->rotation, path, rule);
	if (is_stdout) {
		writer->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		return writer->fd < 0 ? write_failed(writer, -errno) : 0;
	}
	if (!lstat(path, &st) && !S_ISREG(st.st_mode))
		return open_special(writer, &st);
	if (is_being_recorded(path))
		return fail(-EBUSY,
			    "another segvmon is recording to %s; choose another name with -o",
			    path);
	writer->previous_worth = rotation__file_worth(&writer->rotation, path);
	return create_temporary(writer);
}

static int move_previous(struct writer *writer)
{
	char *old __free = xasprintf("%s.old", writer->path);

	if (access(writer->path, F_OK))
		return 0;
	if (rotation__is_on(&writer->rotation.rule))
		return rotation__archive(&writer->rotation, writer->previous_worth);
	if (rename(writer->path, old))
		return fail(-errno, "cannot keep the previous recording as %s: %m", old);
	return 0;
}

int writer__commit(struct writer *writer)
{
	int err = writer->temporary ? move_previous(writer) : 0;

	if (err || !writer->temporary)
		return err;
	if (rename(writer->temporary, writer->path))
		return write_failed(writer, -errno);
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

int writer__close(struct writer *writer)
{
	int err = finish_sync(writer, true);

	if (writer->temporary)
		unlink(writer->temporary);
	else if (writer->dirty && !err && fdatasync(writer->fd) && errno != EINVAL)
		err = write_failed(writer, -errno);
	close_at(&writer->fd);
	free(writer->temporary);
	free(writer->path);
	buffer__exit(&writer->header);
	rotation__exit(&writer->rotation);
	return err;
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

int writer__set_header(struct writer *writer, const struct buffer *frame)
{
	writer->header.size = 0;
	buffer__add(&writer->header, frame->data, frame->size);
	return append(writer, frame);
}

int writer__add(struct writer *writer, const struct buffer *frame, const struct record *record)
{
	writer->has_news = true;
	writer->worth = max(writer->worth,
			    rotation__record_worth(&writer->rotation, record->type, record->flags));
	return append(writer, frame);
}

bool writer__is_due(const struct writer *writer)
{
	const struct rotation_rule *rule = &writer->rotation.rule;

	if (!writer->is_file || !writer->has_news || writer->temporary)
		return false;
	return (rule->size && writer->size >= rule->size) ||
	       (rule->period && monotonic_ns() - writer->opened >= rule->period);
}

int writer__rotate(struct writer *writer)
{
	int old __close = -1, err;

	if (!writer->is_file)
		return 0;
	old = writer->fd;
	sync_file_range(old, 0, 0, SYNC_FILE_RANGE_WRITE);
	writer->previous_worth = writer->worth;
	err = create_temporary(writer) ?: append(writer, &writer->header);
	return err ?: writer__commit(writer);
}

int writer__reopen(struct writer *writer)
{
	struct stat named, held;

	if (!writer->is_file || fstat(writer->fd, &held))
		return 0;
	if (lstat(writer->path, &named) || named.st_ino != held.st_ino ||
	    named.st_dev != held.st_dev)
		return writer__rotate(writer);
	/* logrotate's copytruncate leaves the same file, empty. */
	writer->size = held.st_size;
	if (writer->size)
		return 0;
	writer->worth = WORTH_NO_CRASH;
	writer->nr_files++;
	return append(writer, &writer->header);
}
