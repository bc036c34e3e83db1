/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of this folder share. */
#ifndef SEGVMON_RUNTIMES_PHP_PHP_H
#define SEGVMON_RUNTIMES_PHP_PHP_H

#include "runtimes/php/zend.h"
#include "runtimes/script.h"

#define MAX_PHP_STRING 4096

/* NULL if it is not known. */
const struct php_layout *php_layout__of(u32 version);
/* The mark in the executor's globals of that thread, if it has frames; or 0. */
u64 php__find_globals(const struct script_source *from);

/* These two are as in struct interpreter. */
void php__describe(struct object_map *map, const struct pthread_layout *pthread);
void php__read(struct script *script, const struct script_source *from);

#endif
