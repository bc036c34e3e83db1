// SPDX-License-Identifier: GPL-2.0-only
#include "store/rotation.h"
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "format/format.h"

/* YYYYMMDDhhmmss and hundredths, as perf has it, but in UTC. */
#define STAMP_DIGITS 16
#define STAMP_UNIT   (NSEC_PER_SEC / 100)

enum file_worth rotation__record_worth(const struct rotation *rotation, u8 type, u8 flags)
{
	if (type != RECORD_CRASH)
		return WORTH_NO_CRASH;
	return rotation->rule.spare_rare && (flags & RECORD_RARE) ? WORTH_RARE_CRASH : WORTH_CRASH;
}

enum file_worth rotation__file_worth(const struct rotation *rotation, const char *path)
{
	enum file_worth most = rotation__record_worth(rotation, RECORD_CRASH, RECORD_RARE);
	enum file_worth worth = WORTH_NO_CRASH;
	struct frame_header header;
	int fd __close = -1;
	struct stat st;

	fd = open_regular(path, &st);
	if (fd == -ENOENT)
		return WORTH_NO_CRASH;
	for (u64 at = 0; worth < most; at += sizeof(header) + header.size) {
		int err = read_at(fd, &header, sizeof(header), at);

		if (err == -ENODATA)
			break;
		if (err || !frame_header__is_sound(&header) || header.version > FORMAT_VERSION)
			return most;
		worth = max(worth, rotation__record_worth(rotation, header.type, header.flags));
	}
	return worth;
}

static void adopt(struct rotation *rotation, const char *path, enum file_worth worth)
{
	vec__push(&rotation->files, (struct archived_file){ xstrdup(path), worth });
}

void rotation__init(struct rotation *rotation, const char *path, const struct rotation_rule *rule)
{
	struct buffer pattern __buffer = {};
	glob_t found = {};

	*rotation = (struct rotation){ .rule = *rule, .path = xstrdup(path) };
	if (!rule->max_files)
		return;
	for (; *path; path++) {
		if (strchr("*?[\\", *path))
			buffer__putc(&pattern, '\\');
		buffer__putc(&pattern, *path);
	}
	buffer__putc(&pattern, '.');
	for (int i = 0; i < STAMP_DIGITS; i++)
		buffer__puts(&pattern, "[0-9]");
	glob(buffer__string(&pattern), 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		adopt(rotation, found.gl_pathv[i],
		      rotation__file_worth(rotation, found.gl_pathv[i]));
	globfree(&found);
}

void rotation__exit(struct rotation *rotation)
{
	vec__for_each(file, &rotation->files)
		free(file->path);
	vec__exit(&rotation->files);
	free(rotation->path);
}

/* A name that is free, and later than the last one even if the clock is not. */
static char *next_name(struct rotation *rotation)
{
	for (;;) {
		u64 stamp = max(clock_ns(CLOCK_REALTIME) / STAMP_UNIT, rotation->last_stamp + 1);
		time_t seconds = (time_t)(stamp / 100);
		char date[STAMP_DIGITS], *name;
		struct tm tm;

		rotation->last_stamp = stamp;
		strftime(date, sizeof(date), "%Y%m%d%H%M%S", gmtime_r(&seconds, &tm));
		name = xasprintf("%s.%s%02llu", rotation->path, date, stamp % 100);
		if (access(name, F_OK))
			return name;
		free(name);
	}
}

static void forget(struct rotation *rotation, size_t index)
{
	free(rotation->files.at[index].path);
	vec__remove(&rotation->files, index);
}

/* Files that someone has taken away must not count against those that are left. */
static void forget_missing(struct rotation *rotation)
{
	for (size_t i = rotation->files.nr; i--;) {
		if (access(rotation->files.at[i].path, F_OK) && errno == ENOENT)
			forget(rotation, i);
	}
}

/* The oldest of those that are worth least. */
static void delete_one(struct rotation *rotation)
{
	const struct archived_file *victim = rotation->files.at;

	vec__for_each(file, &rotation->files) {
		if (file->worth < victim->worth)
			victim = file;
	}
	if (unlink(victim->path) && errno != ENOENT)
		say("warning: cannot delete %s: %m", victim->path);
	else if (rotation->rule.warns)
		say("warning: deleted %s, the oldest of the earlier recordings with a crash; "
		    "rename any that you want to keep",
		    victim->path);
	forget(rotation, victim - rotation->files.at);
}

int rotation__archive(struct rotation *rotation, enum file_worth worth)
{
	char *name __free = next_name(rotation);

	if (rename(rotation->path, name))
		return errno == ENOENT ?
			       0 :
			       fail(-errno, "cannot rotate %s to %s: %m", rotation->path, name);
	say_verbose("rotated to %s", name);
	if (!rotation->rule.max_files)
		return 0;
	forget_missing(rotation);
	adopt(rotation, name, worth);
	while (rotation->files.nr >= rotation->rule.max_files)
		delete_one(rotation);
	return 0;
}
