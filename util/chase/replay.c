// SPDX-License-Identifier: GPL-2.0-only
#include "chase/replay.h"

#include <fcntl.h>

#include "base/alloc.h"
#include "base/files.h"
#include "base/log.h"

#define MAX_KEPT GiB

int replay__init(struct replay *replay)
{
	struct stat st = {};

	*replay = (struct replay){ -1, -1, .to = -1, .from = -1 };
	fstat(STDIN_FILENO, &st);
	if (S_ISREG(st.st_mode) || S_ISBLK(st.st_mode))
		replay->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	if (!S_ISFIFO(st.st_mode) && !S_ISSOCK(st.st_mode))
		return 0;
	replay->spool = open_temporary("/tmp");
	if (replay->spool < 0)
		return fail(replay->spool,
			    "cannot keep standard input for the next run: %s; set TMPDIR",
			    strerror(-replay->spool));
	return 0;
}

int replay__begin(struct replay *replay)
{
	int ends[2];

	if (replay->is_spoilt)
		return fail(-EFBIG,
			    "standard input was too much to keep for another run; put it in "
			    "a file, and redirect from that");
	if (replay->start >= 0)
		lseek(STDIN_FILENO, replay->start, SEEK_SET);
	if (replay->spool < 0)
		return 0;
	if (pipe2(ends, O_CLOEXEC))
		return fail(-errno, "cannot make a pipe: %m");
	replay->from = ends[0];
	replay->to = ends[1];
	replay->sent = replay->piece_start = replay->piece_end = 0;
	fcntl(replay->to, F_SETFL, O_NONBLOCK);
	return 0;
}

void replay__connect(struct replay *replay, bool is_child)
{
	if (is_child && replay->from >= 0)
		dup2(replay->from, STDIN_FILENO);
	close_at(&replay->from);
	if (is_child)
		replay__exit(replay);
}

/* Returns false if nothing has come yet. */
static bool take_piece(struct replay *replay)
{
	bool is_new = replay->sent >= replay->kept;
	ssize_t size = 0;

	if (!is_new)
		size = pread(replay->spool, replay->piece,
			     min(sizeof(replay->piece), replay->kept - replay->sent),
			     (off_t)replay->sent);
	else if (!replay->has_ended && !poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 0))
		return false;
	else if (!replay->has_ended)
		size = read(STDIN_FILENO, replay->piece, sizeof(replay->piece));
	if (size < 0 && errno == EAGAIN)
		return false;
	if (size <= 0) {
		replay->has_ended |= is_new;
		close_at(&replay->to);
		return true;
	}
	if (is_new && !replay->is_spoilt) {
		replay->is_spoilt = replay->kept > MAX_KEPT ||
				    write_all(replay->spool, replay->piece, size);
		replay->kept += size;
	}
	replay->sent += size;
	replay->piece_start = 0;
	replay->piece_end = size;
	return true;
}

struct pollfd replay__pump(struct replay *replay)
{
	ssize_t size;

	if (replay->to >= 0 && replay->piece_start == replay->piece_end && !take_piece(replay))
		return (struct pollfd){ STDIN_FILENO, POLLIN };
	if (replay->to < 0)
		return (struct pollfd){ -1 };
	size = write(replay->to, replay->piece + replay->piece_start,
		     replay->piece_end - replay->piece_start);
	if (size >= 0)
		replay->piece_start += size;
	else if (errno != EAGAIN)
		close_at(&replay->to);
	return (struct pollfd){ replay->to, POLLOUT };
}

void replay__end(struct replay *replay)
{
	close_at(&replay->to);
	close_at(&replay->from);
}

void replay__exit(struct replay *replay)
{
	replay__end(replay);
	close_at(&replay->spool);
}
