// SPDX-License-Identifier: GPL-2.0-only
#include "store/rotation.h"
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

/* YYYYMMDDhhmmss and hundredths, as perf has it, but in UTC. */
#define STAMP_DIGITS 16
#define STAMP_UNIT   (NSEC_PER_SEC / 100)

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
		vec__push(&rotation->files,
			  (struct archived_file){ xstrdup(found.gl_pathv[i]), true });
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

static void delete_one(struct rotation *rotation)
{
	size_t victim = 0;

	while (rotation->rule.spare_rare && victim < rotation->files.nr &&
	       rotation->files.at[victim].has_rare_crash)
		victim++;
	if (victim == rotation->files.nr)
		victim = 0;
	if (unlink(rotation->files.at[victim].path) && errno != ENOENT)
		say("warning: cannot delete %s: %m", rotation->files.at[victim].path);
	free(rotation->files.at[victim].path);
	vec__remove(&rotation->files, victim);
}

int rotation__archive(struct rotation *rotation, bool has_rare_crash)
{
	char *name __free = next_name(rotation);

	if (rename(rotation->path, name))
		return fail(-errno, "cannot rotate %s to %s: %m", rotation->path, name);
	say_verbose("rotated to %s", name);
	if (!rotation->rule.max_files)
		return 0;
	vec__push(&rotation->files, (struct archived_file){ xstrdup(name), has_rare_crash });
	while (rotation->files.nr >= rotation->rule.max_files)
		delete_one(rotation);
	return 0;
}
