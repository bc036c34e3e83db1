/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libdw opens a .dwo file by itself, has no way to be handed one, and in the sandbox can open
 * nothing. So this program has its own open() and realpath(), which libdw then calls. They
 * differ from libc's only for libdw's two questions, and only while a supplier is lent.
 */
#ifndef SEGVMON_CODE_SPLIT_DWARF_H
#define SEGVMON_CODE_SPLIT_DWARF_H

#include "code/supplier.h"

/* Until the next call, this thread's .dwo files are those of @module. Both may be NULL. */
void split_dwarf__lend(const struct supplier *supplier, const struct module *module);

#endif
