/* SPDX-License-Identifier: GPL-2.0-only */
/* Symbol names as their authors wrote them. */
#ifndef SEGVMON_CODE_DEMANGLE_H
#define SEGVMON_CODE_DEMANGLE_H

/* C++ or Rust, without parameters, version or a suffix like .cold. For the caller to free. */
char *demangle(const char *symbol);
/* The same with its ABI tags, which identities have. NULL if it has none, or @symbol is NULL. */
char *demangle_if_tagged(const char *symbol);
/* A type as a type_info names it, with any such tags. */
char *demangle_type(const char *mangled);
/* Takes every "[abi:cxx11]" and its like out of @name, and returns that. Takes NULL. */
char *drop_abi_tags(char *name);

#endif
