/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives a crash its modules, from its mappings and from what its process was seen to load. */
#ifndef SEGVMON_SESSION_BUNDLE_MODULES_H
#define SEGVMON_SESSION_BUNDLE_MODULES_H

#include "files/moved-text.h"
#include "session/process.h"

struct needed_binary {
	struct binary *binary;
	struct module_info info; /* with no range if its code may only have been moved */
};

/* The caller sets the first three. */
struct bundle_modules {
	struct binaries *binaries;
	const struct process *process;
	struct crash *crash;
	VEC(struct needed_binary) needed;
	VEC(struct binary *) pinned;
	bool has_asked;
};

void bundle_modules__exit(struct bundle_modules *m);
/* Returns false while some of their files are being read. Then call it again later. */
bool bundle_modules__list(struct bundle_modules *m);
void bundle_modules__add_moved(struct bundle_modules *m, const struct moved_code *moved);

#endif
