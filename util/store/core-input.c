// SPDX-License-Identifier: GPL-2.0-only
#include "store/core-input.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <zstd.h>

#include "base/alloc.h"
#include "base/files.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"

#define BLOCK	   (4 * KiB)
#define PIECE	   (256 * KiB)
#define LEAST_FREE (128 * MiB) /* is left for others on the disk */
#define TYPE_END   (EI_NIDENT + sizeof(Elf64_Half))

static bool is_zstd(const struct buffer *start)
{
	return start->size >= sizeof(u32) &&
	       !memcmp(start->data, &(u32){ ZSTD_MAGICNUMBER }, sizeof(u32));
}

static bool is_core(const u8 *start, size_t size)
{
	return size >= TYPE_END && !memcmp(start, ELFMAG, SELFMAG) &&
	       start[EI_NIDENT + (start[EI_DATA] == ELFDATA2MSB)] == ET_CORE;
}

/* Reads until @to has @size bytes or the input ends. A file's position is left as it was. */
static void read_start(int fd, struct buffer *to, size_t size)
{
	off_t position = lseek(fd, 0, SEEK_CUR);

	while (to->size < size) {
		size_t left = size - to->size;
		void *room = buffer__reserve(to, left);
		ssize_t got = position < 0 ? read(fd, room, left) :
					     pread(fd, room, left, position + (off_t)to->size);

		if (got <= 0 && (!got || errno != EINTR))
			break;
		to->size += max(got, 0);
	}
}

bool sniff_core(int fd, struct buffer *start)
{
	ZSTD_DCtx *context;
	u8 inside[TYPE_END];
	ZSTD_outBuffer out = { inside, sizeof(inside) };

	read_start(fd, start, TYPE_END);
	if (!is_zstd(start))
		return is_core(start->data, start->size);
	read_start(fd, start, CORE_SNIFF_SIZE);
	context = ZSTD_createDCtx();
	ZSTD_decompressStream(context, &out, &(ZSTD_inBuffer){ start->data, start->size });
	ZSTD_freeDCtx(context);
	return is_core(inside, out.pos);
}

struct sparse_file {
	int fd;
	u64 size;
};

/* Most of a large core is zeros, which take no room. */
static int append(struct sparse_file *file, const u8 *bytes, size_t size)
{
	static const u8 zeros[BLOCK];
	struct statvfs disk;

	for (size_t at = 0, end; at < size; at = end + BLOCK) {
		for (end = at;
		     end < size && memcmp(bytes + end, zeros, min(size - end, BLOCK)) != 0;)
			end = min(end + BLOCK, size);
		if (end == at)
			continue;
		if (!fstatvfs(file->fd, &disk) &&
		    disk.f_bavail * disk.f_frsize <
			    min(LEAST_FREE, disk.f_blocks * disk.f_frsize / 16))
			return -ENOSPC;
		if (lseek(file->fd, (off_t)(file->size + at), SEEK_SET) < 0 ||
		    write_all(file->fd, bytes + at, end - at))
			return -errno;
	}
	file->size += size;
	progress__update("copying the core: %llu MiB", file->size / MiB);
	return 0;
}

/* Returns -EBADMSG where the compressed data is damaged. */
static int unpack(ZSTD_DCtx *context, const struct buffer *piece, u8 *room,
		  struct sparse_file *file)
{
	ZSTD_inBuffer in = { piece->data, piece->size };
	ZSTD_outBuffer out = { room, PIECE, PIECE };
	int err = 0;

	while (!err && (in.pos < in.size || out.pos == out.size)) {
		out.pos = 0;
		if (ZSTD_isError(ZSTD_decompressStream(context, &out, &in)))
			return -EBADMSG;
		err = append(file, room, out.pos);
	}
	return err;
}

static int copy_core(int fd, const struct buffer *start, struct sparse_file *file)
{
	ZSTD_DCtx *context = is_zstd(start) ? ZSTD_createDCtx() : NULL;
	struct buffer piece __buffer = {};
	u8 *room __free = xzalloc(PIECE);
	ssize_t got = 1;
	int err = 0;

	/* A pipe has given those bytes already. */
	if (lseek(fd, 0, SEEK_CUR) < 0)
		buffer__add(&piece, start->data, start->size);
	while (!err && got) {
		err = context ? unpack(context, &piece, room, file) :
				append(file, piece.data, piece.size);
		piece.size = 0;
		progress__wait(fd, INT_MAX);
		got = TEMP_FAILURE_RETRY(read(fd, buffer__reserve(&piece, PIECE), PIECE));
		piece.size = max(got, 0);
		err = err ?: got < 0 ? -errno : 0;
	}
	ZSTD_freeDCtx(context);
	return err ?: ftruncate(file->fd, (off_t)file->size) ? -errno : 0;
}

int core_input__open(int fd, const struct buffer *start, const char *name)
{
	int copy __close = -1, err;

	if (!is_zstd(start) && !lseek(fd, 0, SEEK_CUR))
		return fcntl(fd, F_DUPFD_CLOEXEC, 0);
	/* /tmp is often in memory. */
	copy = open_temporary("/var/tmp");
	err = copy < 0 ? copy : copy_core(fd, start, &(struct sparse_file){ copy });
	if (err == -EBADMSG)
		return fail(err, "cannot read the core %s: its compressed data is damaged", name);
	if (err)
		return fail(err,
			    "cannot unpack the core %s into %s: %s; set TMPDIR to a directory with "
			    "room",
			    name, getenv("TMPDIR") ?: "/var/tmp", strerror(-err));
	return take_fd(&copy);
}

u64 core_input__time(int fd)
{
	char microseconds[24] = "";
	struct stat st;

	if (fgetxattr(fd, "user.coredump.timestamp", microseconds, sizeof(microseconds) - 1) > 0)
		return strtoull(microseconds, NULL, 10) * 1000;
	return !fstat(fd, &st) && S_ISREG(st.st_mode) ? stat__mtime(&st) : 0;
}
