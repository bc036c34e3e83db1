// SPDX-License-Identifier: GPL-2.0-only
#include "store/sniff.h"
#include <elf.h>
#include <zlib.h>
#include "base/files.h"
#include "base/log.h"
#include "format/format.h"

#define GZIP_MAGIC  "\x1f\x8b"
#define GZIP_WINDOW (16 + MAX_WBITS)
/* Enough for gzip's header, with a file's name, and the tables of its first block. */
#define SNIFF_SIZE (4 * KiB)

#define COMPRESSED(magic, tool, cat)                                                               \
	{                                                                                          \
		magic,                                                                             \
			"is compressed with " tool "; read it with " cat " FILE | segvmon report " \
			"-i -",                                                                    \
			true                                                                       \
	}

static const struct other_kind {
	const char *magic, *description;
	bool is_compressed;
} other_kinds[] = {
	COMPRESSED(GZIP_MAGIC, "gzip", "zcat"),
	COMPRESSED("\x28\xb5\x2f\xfd", "zstd", "zstdcat"),
	COMPRESSED("\3757zXZ", "xz", "xzcat"),
	COMPRESSED("BZh", "bzip2", "bzcat"),
	COMPRESSED("\x04\x22\x4d\x18", "lz4", "lz4cat"),
	{ "PERFILE2", "is a perf.data file, not a segvmon recording; read it with perf report" },
	{ "{\"", "is JSON, not a recording; give the file that segvmon record wrote" },
};

static bool has_magic(const u8 *start, size_t size, const char *magic)
{
	return size >= strlen(magic) && !memcmp(start, magic, strlen(magic));
}

static const struct other_kind *find_kind(const u8 *start, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(other_kinds); i++) {
		if (has_magic(start, size, other_kinds[i].magic))
			return &other_kinds[i];
	}
	return NULL;
}

bool is_recording(const void *start, size_t size)
{
	return size && !memcmp(start, FORMAT_MAGIC, min(size, FORMAT_MAGIC_SIZE));
}

const char *describe_other_file(const u8 *start, size_t size)
{
	const struct other_kind *kind = find_kind(start, size);

	if (!size)
		return "is empty; segvmon record writes a header as soon as it starts";
	if (has_magic(start, size, ELFMAG))
		return "is an ELF program or library, not a segvmon recording or a core";
	return kind ? kind->description : NULL;
}

static bool is_gzipped_recording(u8 *start, size_t size)
{
	u8 inside[FORMAT_MAGIC_SIZE];
	z_stream stream = {
		.next_in = start,
		.avail_in = size,
		.next_out = inside,
		.avail_out = sizeof(inside),
	};

	if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
		die("out of memory");
	inflate(&stream, Z_SYNC_FLUSH);
	inflateEnd(&stream);
	return is_recording(inside, sizeof(inside) - stream.avail_out);
}

bool belongs_to_input(int fd, const char *path)
{
	const struct other_kind *kind;
	u8 start[SNIFF_SIZE];
	ssize_t size = pread(fd, start, sizeof(start), 0);

	if (size <= 0)
		return size < 0;
	/* By name too: a recording whose start is damaged must not be passed over. */
	if (is_recording(start, size) || strstr(strrchr(path, '/') ?: path, DEFAULT_FILE))
		return true;
	/* It is what logrotate uses, and a directory of logs has many that are not ours. */
	if (has_magic(start, size, GZIP_MAGIC))
		return is_gzipped_recording(start, size);
	kind = find_kind(start, size);
	if (kind && kind->is_compressed)
		say("warning: %s was left out, and may be a recording: it %s", path,
		    kind->description);
	return false;
}
