/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads an ELF core file, the kernel's or gdb's. It is untrusted, so this is for the sandbox. */
#ifndef SEGVMON_SOURCE_CORE_H
#define SEGVMON_SOURCE_CORE_H

#include <elf.h>

#include "source/dump.h"

struct mapped_file {
	u64 start, end, offset;
	char *path; /* in the note */
};

/* It starts as zeros, but for the dump's descriptor. */
struct core {
	struct dump dump;
	VEC(Elf64_Phdr) loads;
	struct buffer file_note;
	VEC(struct mapped_file) files;
	struct buffer auxv;
	bool is_of_debugger;
	u64 utc; /* when it was written, or 0 */
};

/*
 * Fills in all of @snapshot but its memory, and the extents of the dump. The snapshot points into
 * @core. Whether or not it fails, call snapshot__exit() and core__exit().
 */
int core__read(struct core *core, struct snapshot *snapshot, const char **why);
void core__exit(struct core *core);

/* For the files that share that work. */
u64 core__auxiliary(const struct core *core, u64 type);
void core__list_mappings(struct core *core, struct snapshot *snapshot);
void core__find_arguments(struct core *core, const struct space *space);

#endif
