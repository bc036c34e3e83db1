/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads an ELF file's build id. The recorder does this as root on files of any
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

/* Returns false if @fd is no ELF file. One without a build id leaves @id empty. */
bool build_id__read(int fd, struct build_id *id);
bool build_id__equal(const struct build_id *a, const struct build_id *b);
struct build_id_text build_id__text(const struct build_id *id);

#endif
