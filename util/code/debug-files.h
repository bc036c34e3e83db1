/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a binary's symbols and DWARF are: in itself, in a debug file, and in the file that dwz
 * shares among several. Each is opened on first use. Call these in the binary's quarantine.
 */
#ifndef SEGVMON_CODE_DEBUG_FILES_H
#define SEGVMON_CODE_DEBUG_FILES_H

#include <elfutils/libdw.h>
#include "code/supplier.h"
#include "code/inflate.h"

enum lack {
	LACKS_NOTHING,
	LACKS_BINARY,
	LACKS_SYMBOLS, /* and DWARF */
	LACKS_DWARF,
	LACKS_SHARED_FILE,
	LACKS_UNPACKER, /* its DWARF is compressed in a way that libdw cannot read */
	LACKS_SOUND_DWARF,
};

/* What a binary is short of, and how the search for that went. */
struct shortage {
	enum lack lack;
	struct found_file search; /* which has no descriptor */
	const char *link; /* the name under which the file is wanted, or NULL */
};

struct debug_file {
	struct found_file file;
	Elf *elf;
	Dwarf *dwarf;
};

struct debug_files {
	const struct supplier *supplier;
	const struct module *module;
	const struct found_file *binary_file;
	Elf *binary;
	struct debug_file separate, shared;
	Dwarf *dwarf;
	struct inflated inflated;
	struct buffer padded; /* stands in for a shared file that has only strings */
	struct shortage shortage; /* complete after debug_files__dwarf() */
	bool sought_separate, sought_dwarf;
};

/* All the arguments must outlive it. */
void debug_files__init(struct debug_files *files, const struct supplier *supplier,
		       const struct module *module, const struct found_file *file, Elf *binary);
/* Leave out the first if libdw has died on these files. */
void debug_files__release(struct debug_files *files);
void debug_files__exit(struct debug_files *files);

/* The debug file. NULL if there is none, or the binary has DWARF of its own. */
Elf *debug_files__separate(struct debug_files *files);
/* NULL unless all of it can be read. */
Dwarf *debug_files__dwarf(struct debug_files *files);

#endif
