/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A signature uses the names that the binary had as it ran, and its reader may have only a
 * stripped copy. So a crash carries the few entries of .symtab that its stacks point into.
 */
#ifndef SEGVMON_RECORD_HELPER_NOTED_SYMBOLS_H
#define SEGVMON_RECORD_HELPER_NOTED_SYMBOLS_H

#include "base/strings.h"
#include "model/snapshot.h"

struct symbol_noter {
	struct snapshot *snapshot;
	struct strings *names;
	VEC(u64) places; /* what may be code on the stacks, sorted */
	u64 bytes_left; /* to read of symbol tables */
};

/* The names go to @names, which must outlive their use by @snapshot. */
void symbol_noter__init(struct symbol_noter *noter, struct snapshot *snapshot,
			struct strings *names);
void symbol_noter__exit(struct symbol_noter *noter);
/* Whether a stack may lead into the module. It takes no file. */
bool symbol_noter__wants(const struct symbol_noter *noter, const struct module_info *module);
/* Notes the symbols of one module, whose file is open as @fd, or is not if that is -1. */
void symbol_noter__add(struct symbol_noter *noter, const struct module_info *module, int fd);

#endif
