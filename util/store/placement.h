/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The name of a recording: gives it to a new file, makes way without destroying an earlier crash,
 * and tells what others have done to it.
 */
#ifndef SEGVMON_STORE_PLACEMENT_H
#define SEGVMON_STORE_PLACEMENT_H

#include "store/rotation.h"

struct placement {
	struct rotation rotation; /* of FILE, if it has a rule */
	struct rotation older; /* of FILE.old, if not */
	enum file_worth old_worth;
};

enum whereabouts {
	FILE_IN_PLACE,
	FILE_MOVED,
	FILE_DELETED,
};

void placement__init(struct placement *placement, const char *path,
		     const struct rotation_rule *rule);
void placement__exit(struct placement *placement);
/*
 * Renames @temporary, after moving aside any file that has the name and is of that @worth.
 * Returns 0, or logs the error and returns a negative errno.
 */
int placement__install(struct placement *placement, const char *temporary, enum file_worth worth);
/* Of the open file @fd. If it was moved, *@name is for the caller to free. @name may be NULL. */
enum whereabouts placement__locate(const struct placement *placement, int fd, char **name);
/* Whether another recorder is writing to the file that has the name. */
bool placement__is_taken(const struct placement *placement);

#endif
