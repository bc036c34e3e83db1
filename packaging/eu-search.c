// SPDX-License-Identifier: GPL-2.0-only
/*
 * The archives of elfutils 0.192 call these, and lack them. Its tree is a root and then a lock,
 * which segvmon does not need, since no two threads share an ELF file.
 */
#include <search.h>
#include <stddef.h>

typedef int compare_fn(const void *, const void *);
typedef void free_fn(void *);

/* Weak, so that an elfutils which has its own keeps them. */
#define FALLBACK(declaration)              \
	__attribute__((weak)) declaration; \
	declaration

FALLBACK(void *eu_tsearch(const void *key, void **root, compare_fn *compare))
{
	return tsearch(key, root, compare);
}

FALLBACK(void *eu_tfind(const void *key, void **root, compare_fn *compare))
{
	return tfind(key, root, compare);
}

FALLBACK(void *eu_tdelete(const void *key, void **root, compare_fn *compare))
{
	return tdelete(key, root, compare);
}

FALLBACK(void eu_tdestroy(void **root, free_fn *free_node))
{
	tdestroy(*root, free_node);
	*root = NULL;
}

FALLBACK(void eu_search_tree_init(void **root))
{
	*root = NULL;
}

FALLBACK(void eu_search_tree_fini(void **root, free_fn *free_node))
{
	eu_tdestroy(root, free_node);
}
