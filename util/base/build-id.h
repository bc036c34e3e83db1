/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads an ELF file's build id and other notes. This is done as root on files of any
 * origin, so it is a few bounded reads and not a library.
 */
#ifndef SEGVMON_BASE_BUILD_ID_H
#define SEGVMON_BASE_BUILD_ID_H

#include "base/types.h"

#define BUILD_ID_MAX 31

struct build_id {
	u8 size; /* 0 if there is none */
	u8 bytes[BUILD_ID_MAX];
};

struct build_id_text {
	char s[2 * BUILD_ID_MAX + 1];
};

struct elf_note {
	const char *owner; /* the caller sets these two */
	u32 type;
	const void *value; /* in the room */
	size_t size;
	u8 room[4 * KiB];
};

/* DWARF 5's .debug_sup, which a shared file has, and so has each file that needs it. */
struct supplement {
	bool is_shared_file;
	const char *name; /* of the shared file */
	struct build_id id; /* a checksum, which the shared file has in place of a build id */
};

/* Returns whether the ELF file has such a note. */
bool elf_note__read(struct elf_note *note, int fd);
/* The same for the @size bytes of notes that the caller has put in its room. */
bool elf_note__find(struct elf_note *wanted, size_t size, u64 align);
bool supplement__parse(struct supplement *supplement, const void *section, size_t size);

/* Returns false if @fd is no ELF file. One without a build id leaves @id empty. */
bool build_id__read(int fd, struct build_id *id);
struct build_id build_id__of(const void *bytes, size_t size);
/* Of as many pairs of hex digits as @text begins with. */
struct build_id build_id__parse(const char *text);
bool build_id__equal(const struct build_id *a, const struct build_id *b);
struct build_id_text build_id__text(const struct build_id *id);

#endif
