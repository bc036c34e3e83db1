/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells by a file's first bytes whether it is a recording, and if not, what it is. */
#ifndef SEGVMON_STORE_SNIFF_H
#define SEGVMON_STORE_SNIFF_H

#include "base/types.h"

bool is_recording(const void *start, size_t size);
/* For a kind of file that gets mistaken for a recording, words to follow its name; else NULL. */
const char *describe_other_file(const u8 *start, size_t size);
/*
 * Whether a file that was found in a directory should be handed to the reader, which
 * will complain if it cannot read it. Warns of a file about which it cannot tell.
 */
bool belongs_to_input(int fd, const char *path);

#endif
