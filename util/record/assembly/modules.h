/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives a crash its modules, from its mappings and from what its process was seen to load. */
#ifndef SEGVMON_RECORD_ASSEMBLY_MODULES_H
#define SEGVMON_RECORD_ASSEMBLY_MODULES_H

#include "record/assembly/process.h"
#include "record/helper/moved-text.h"

struct needed_binary {
	struct binary *binary;
	struct module_info info; /* with no range if its code may only have been moved */
};

/* The caller sets the first three. */
struct module_lister {
	struct binaries *binaries;
	const struct watched_process *process;
	struct snapshot *snapshot;
	VEC(struct needed_binary) needed;
	VEC(struct binary *) pinned;
	bool has_asked;
};

void module_lister__exit(struct module_lister *m);
/* Returns false while some of their files are being read. Then call it again later. */
bool module_lister__list(struct module_lister *m);
void module_lister__add_moved(struct module_lister *m, const struct moved_code *moved);

#endif
