/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The links .build-id/ab/cdef…, by which perf finds the cache's entries. @root is the
 * cache's directory, and @entry the name of an entry, which starts with its build id.
 */
#ifndef SEGVMON_STORE_CACHE_LINKS_H
#define SEGVMON_STORE_CACHE_LINKS_H

/* The first file to claim a build id keeps it. */
void cache_links__add(int root, const char *entry);
/* Leaves a link that leads to another file. */
void cache_links__remove(int root, const char *entry);
/* Removes those that lead to an entry that is gone. Leaves perf's own. */
void cache_links__remove_dangling(int root);

#endif
